/** @import { Failure, Frame, HudMessage, JoinResponse } from "./wire.js" */
import { parseFrame } from "./wire.js";

const SILENCE_MAX_MS = 8000; // the gateway says something every 2 s
// The gateway frees the seat after the first of these, and keeps it after the second.
const CLOSE_LEAVING = 1000;
const CLOSE_RETURNING = 4000;

/**
 * @typedef {object} SocketListener
 * @property {() => void} opened
 * @property {(response: JoinResponse) => void} response
 * @property {(frame: Frame) => void} frame
 * @property {(failure: Failure) => void} ended Called once at most, and not after `close`.
 */

/** One attempt at a connection to the gateway. */
export class Socket {
  #socket;
  #listener;
  #listening = new AbortController();
  #silence = 0;
  /** @type {HudMessage | undefined} It belongs to the next frame. */
  #hud;

  /** @param {SocketListener} listener */
  constructor(listener) {
    // Relative to this module and not to the page, which need not be the gateway's own.
    const url = new URL("../../api/stream", import.meta.url);
    url.protocol = url.protocol.replace("http", "ws");
    this.#listener = listener;
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = "arraybuffer";

    const options = { signal: this.#listening.signal };
    this.#socket.addEventListener("open", () => listener.opened(), options);
    this.#socket.addEventListener("message", (event) => this.#receive(event.data), options);
    this.#socket.addEventListener("close", () => this.#lose(), options);
    this.#expectMessage();
  }

  /**
   * @param {"join" | "watch"} stream
   * @param {object} request
   */
  send(stream, request) {
    if (this.#socket.readyState === WebSocket.OPEN) {
      this.#socket.send(`${stream} ${JSON.stringify(request)}`);
    }
  }

  /** @param {{leaving: boolean}} intent */
  close({ leaving }) {
    this.#listening.abort();
    clearTimeout(this.#silence);
    this.#socket.close(leaving ? CLOSE_LEAVING : CLOSE_RETURNING);
  }

  /** @param {string | ArrayBuffer} message */
  #receive(message) {
    this.#expectMessage();
    if (typeof message !== "string") {
      this.#listener.frame({ ...parseFrame(message), hud: this.#hud });
      this.#hud = undefined;
      return;
    }
    const space = message.indexOf(" ");
    const word = message.slice(0, space);
    const body = JSON.parse(message.slice(space));
    if (word === "join") this.#listener.response(body);
    if (word === "hud") this.#hud = body;
    if (word === "error") this.#end(body);
  }

  #expectMessage() {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.#lose(), SILENCE_MAX_MS);
  }

  #lose() {
    this.#end({ code: "UNAVAILABLE", message: "The gateway does not answer." });
  }

  /** @param {Failure} failure */
  #end(failure) {
    this.close({ leaving: false });
    this.#listener.ended(failure);
  }
}
