/** @import { Gateway } from "./calls.js" */
/** @import { Event as GameEvent, Input, JoinResponse, Session, Viewport } from "./messages.d.ts" */
/** @import { Welcome } from "./messages.d.ts" */
/** @import { Codec, Failure, Update } from "./wire.js" */
import { Backoff } from "./backoff.js";
import { isToken } from "./calls.js";
import { Outbox } from "./outbox.js";
import { Socket } from "./socket.js";
import { ENCODINGS, randomId } from "./wire.js";

/**
 * @typedef {object} Seat
 * @property {string} sessionId
 * @property {number} player 0 is any free seat.
 * @property {boolean} spectate
 * @property {string} [viewerId] Of a viewer to resume, who had that seat.
 * @property {string} [name]
 * @property {string} [user]
 * @property {string} [userKey]
 *
 * @typedef {{gateway: Gateway, codec: Codec, debug: boolean, pixels?: number,
 *   minPixelRatio?: number}} Stream
 *
 * @typedef {object} LinkListener
 * @property {(resumed: boolean) => void} welcomed A new stream of frames follows. Unless the viewer
 *   has resumed, earlier sequence numbers and viewport versions no longer mean anything.
 * @property {(update: Update) => void} update
 * @property {(event: GameEvent) => void} event Each comes once, in order.
 * @property {() => void} changed One of the link's public fields did.
 */

/** A viewer's place in a session, kept across broken sockets and lost servers. */
export class Link {
  /** @type {"connecting" | "open" | "lost" | "ended"} */
  phase = "connecting";
  /** @type {Failure | null} Why it was lost, or has ended. */
  failure = null;
  /** @type {Session | null} */
  session = null;
  /** @type {number | null} The seat, or 0 for a spectator. Null until the first welcome. */
  player = null;
  /** Whether the token would let a spectator take a seat. */
  mayPlay = false;

  #seat;
  #stream;
  #listener;
  #viewport;
  /** @type {Map<number, Viewport>} Those that frames may yet be drawn for, by version. */
  #viewports = new Map();
  /** @type {Viewport | null} The last that the session was given. */
  #viewportGiven = null;
  /** @type {Outbox | null} */
  #outbox = null;
  /** @type {Socket | null} */
  #socket = null;
  #backoff = new Backoff();
  #retry = 0;
  /** @type {string | undefined} The number of the event after which a resumed stream starts. */
  #lastEvent;
  /** @type {string | undefined} The run of the session that gave that number. */
  #runId;
  /** The token that the socket's streams last by. */
  #token = "";

  /**
   * @param {Seat} seat
   * @param {Viewport} viewport
   * @param {Stream} stream
   * @param {LinkListener} listener
   */
  constructor(seat, viewport, stream, listener) {
    this.viewerId = seat.viewerId ?? randomId();
    this.#seat = seat;
    this.#viewport = viewport;
    this.#stream = stream;
    this.#listener = listener;
    this.#connect();
  }

  /**
   * Delivers a player's input exactly once. Returns its sequence number, or null if it is dropped.
   * @param {Input} input
   */
  send(input) {
    return this.player && this.phase !== "ended" ? this.#post(input) : null;
  }

  /** @param {Viewport} viewport */
  resize(viewport) {
    this.#viewport = viewport;
    if (this.phase === "open") this.#giveViewport();
  }

  /**
   * The viewport of a version. Ask in the order of the frames.
   * @param {number} wanted
   */
  viewportOf(wanted) {
    for (const version of this.#viewports.keys()) {
      if (version < wanted) this.#viewports.delete(version);
    }
    return this.#viewports.get(wanted) ?? this.#viewport;
  }

  /**
   * The newest version whose viewport has this size, or else the newest of all.
   * @param {{width: number, height: number}} size
   */
  versionOf({ width, height }) {
    const all = [...this.#viewports].reverse();
    return (all.find(([, it]) => it.width === width && it.height === height) ?? all[0])?.[0] ?? 0;
  }

  /** @param {number} number Of an update of the stream that followed the last welcome. */
  acknowledge(number) {
    if (this.phase === "open") this.#socket?.send("watch", { acknowledged: number });
  }

  get stream() {
    return this.#stream;
  }

  /**
   * Starts the frames afresh. A new socket keeps the old stream's frames apart from the new one's.
   * @param {Partial<Stream>} changes
   */
  restart(changes) {
    this.#stream = { ...this.#stream, ...changes };
    if (this.phase !== "open") return;
    this.#socket?.close("returning");
    this.#connect();
    this.#enter("connecting", null);
  }

  /**
   * Hands the open streams the gateway's present token, or comes back with it if the last one had
   * expired. Returns false if the link has ended for another cause.
   */
  renew() {
    const { token } = this.#stream.gateway;
    if (token && token !== this.#token) {
      if (this.phase === "open") {
        this.#token = token;
        this.#socket?.send("join", { renewal: { token } });
        this.#socket?.send("watch", { renewal: { token } });
      } else if (this.phase === "ended" && this.failure?.code === "UNAUTHENTICATED") {
        if (!isToken(token)) return false;
        this.#connect();
        this.#enter("connecting", null);
      }
    }
    return this.phase !== "ended";
  }

  /** @param {"leaving" | "unloading"} intent */
  close(intent) {
    clearTimeout(this.#retry);
    this.#socket?.close(intent);
    this.phase = "ended";
  }

  #connect() {
    let offered = this.#viewport;
    this.#token = this.#stream.gateway.token;
    this.#socket = new Socket(this.#stream.gateway, {
      opened: () => {
        offered = this.#viewport;
        const hello = { ...this.#seat, viewerId: this.viewerId, viewport: offered };
        const place = { lastEvent: this.#lastEvent, runId: this.#runId };
        this.#socket?.send("join", { hello: { ...hello, ...place } });
      },
      response: (response) => this.#receive(response, offered),
      update: (update) => {
        this.#backoff.reset(); // not at the welcome, since Watch alone may keep failing
        this.#listener.update(update);
      },
      ended: (failure) => this.#recover(failure),
    });
  }

  /**
   * @param {JoinResponse} response
   * @param {Viewport} offered The viewport in the hello.
   */
  #receive({ welcome, runId, acknowledged, session, event }, offered) {
    if (welcome) this.#runId = runId;
    if (welcome) this.#welcome(welcome, offered);
    if (acknowledged) this.#outbox?.acknowledge(Number(acknowledged));
    if (event) {
      this.#lastEvent = event.number;
      this.#listener.event(event);
    }
    if (session) {
      this.session = session;
      this.#listener.changed();
    }
  }

  /**
   * @param {Welcome} welcome
   * @param {Viewport} offered
   */
  #welcome(welcome, offered) {
    const sequence = Number(welcome.sequence);
    // The session may know this viewer from a hello whose welcome never arrived.
    let outbox = this.#outbox;
    if (outbox === null || !welcome.resumed || sequence < outbox.acknowledged) {
      // Some inputs may have been applied before the seat timed out, and none may apply twice.
      outbox = new Outbox(sequence);
      this.#viewports = new Map([[0, offered]]);
      this.#viewportGiven = welcome.resumed ? null : offered;
    }
    const resumed = outbox === this.#outbox;
    this.#outbox = outbox;
    this.#lastEvent = welcome.lastEvent;
    this.player = welcome.player;
    this.mayPlay = welcome.mayPlay;
    this.#seat = { ...this.#seat, player: welcome.player, spectate: welcome.player === 0 };

    outbox.acknowledge(sequence);
    for (const input of outbox.waiting) this.#socket?.send("join", { input });
    const { codec, debug, pixels, minPixelRatio } = this.#stream;
    this.#socket?.send("watch", {
      start: {
        sessionId: this.#seat.sessionId,
        view: { viewer: { viewerId: this.viewerId }, debug, hud: "HUD_MODE_CLIENT" },
        encoding: ENCODINGS[codec],
        adaptive: true,
        sparseAcknowledgements: true,
        movingPixelsMax: pixels,
        minPixelRatio,
        artSize: true,
        audio: true,
      },
    });
    this.#listener.welcomed(resumed);
    this.#enter("open", null);
    this.renew();
    this.#giveViewport();
  }

  /** @param {Failure} failure */
  #recover(failure) {
    // After a long outage someone else may have the seat, and another is better than none.
    const wasSeated = this.player !== null || this.#seat.viewerId !== undefined;
    const displaced = failure.code === "ALREADY_EXISTS" && wasSeated;
    if (displaced) this.#seat = { ...this.#seat, player: 0 };
    const { token } = this.#stream.gateway;
    const renewed = failure.code === "UNAUTHENTICATED" && token !== this.#token && isToken(token);
    if (failure.code === "UNAVAILABLE" || displaced || renewed) {
      this.#retry = setTimeout(() => this.#connect(), this.#backoff.nextMs());
      this.#enter("lost", failure);
    } else {
      this.#enter("ended", failure);
    }
  }

  #giveViewport() {
    if (JSON.stringify(this.#viewport) === JSON.stringify(this.#viewportGiven)) return;
    const version = this.#post({ resize: this.#viewport });
    if (version === null) return;
    this.#viewports.set(version, this.#viewport);
    this.#viewportGiven = this.#viewport;
  }

  /** @param {Input} input */
  #post(input) {
    const numbered = this.#outbox?.add(input);
    if (!numbered) return null;
    if (this.phase === "open") this.#socket?.send("join", { input: numbered });
    return numbered.sequence;
  }

  /**
   * @param {Link["phase"]} phase
   * @param {Failure | null} failure
   */
  #enter(phase, failure) {
    this.phase = phase;
    this.failure = failure;
    this.#listener.changed();
  }
}
