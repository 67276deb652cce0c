/** @import { Decoder } from "../stream/decoders.js" */
/** @import { Seat } from "../stream/link.js" */
/** @import { Codec, Custom, Frame, Input } from "../stream/wire.js" */
import { Hud } from "../hud/hud.js";
import { bestCodec, openDecoder } from "../stream/decoders.js";
import { Link } from "../stream/link.js";
import { Keys } from "./keys.js";
import { Meter } from "./meter.js";
import { Picture } from "./picture.js";
import { Pointers } from "./pointers.js";
import { stateOf } from "./state.js";
import { FRAME_PIXELS_DEFAULT, followViewport, measureViewport } from "./viewport.js";

const IDLE_MOVES_MAX = 1000;
const FRAME_OVERDUE_MS = 2500; // the slowest scene ticks once a second

/**
 * Plays a session on a canvas, and knows nothing of the page around it. It fires "change" when its
 * state, seat or session may have changed, and "emit" with each event that a script emits.
 */
export class Player extends EventTarget {
  #link;
  #picture;
  #pointers;
  #keys;
  #hud;
  #codec;
  #meter = new Meter();
  #listening = new AbortController();
  /** @type {Decoder | null} */
  #decoder = null;
  /** @type {Frame | null} The last of the stream since the last welcome. */
  #frame = null;
  #overdue = false;
  #idleMoves = 0;
  #overdueTimer = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Seat} seat
   * @param {{codec?: Codec, framePixels?: number}} options
   */
  constructor(canvas, seat, { codec, framePixels = FRAME_PIXELS_DEFAULT }) {
    super();
    const { signal } = this.#listening;
    const viewport = () => measureViewport(canvas, framePixels);
    const send = (/** @type {Input} */ input) => this.#send(input);

    this.#codec = codec === "jpeg" ? codec : bestCodec();
    this.#picture = new Picture(canvas);
    this.#pointers = new Pointers(canvas, (event) => this.#picture.locate(event), send, signal);
    this.#keys = new Keys(/** @type {HTMLElement} */ (canvas.parentElement), send, signal);
    const host = document.createElement("div");
    host.className = "hud-host";
    canvas.after(host);
    signal.addEventListener("abort", () => host.remove());
    this.#hud = new Hud(host, { send, gateway: new URL("../../", import.meta.url), signal });
    this.#link = new Link(seat, viewport(), this.#codec, {
      welcomed: (resumed) => this.#startStream(resumed),
      frame: (frame) => this.#decoder?.decode(frame),
      event: (event) => this.dispatchEvent(new CustomEvent("emit", { detail: event })),
      changed: () => this.#changed(),
    });
    followViewport(canvas, () => this.#link.resize(viewport()), signal);
    window.addEventListener("blur", () => this.#releaseAll(), { signal });
    document.addEventListener("visibilitychange", () => this.#visibilityChanged(), { signal });
  }

  get state() {
    return stateOf(this.#link, { started: this.#frame !== null, overdue: this.#overdue });
  }

  get session() {
    return this.#link.session;
  }

  /** The seat, or 0 for a spectator. Null until the session has answered. */
  get seat() {
    return this.#link.player;
  }

  get codec() {
    return this.#codec;
  }

  get figures() {
    const size = this.#frame && { width: this.#frame.width, height: this.#frame.height };
    return { ...this.#meter.read(), size };
  }

  /** Whether the picture is the debug view. */
  get debug() {
    return this.#link.debug;
  }

  set debug(debug) {
    this.#link.debug = debug;
  }

  /**
   * Sends an event to the scripts. Returns whether it was taken.
   * @param {Custom} custom
   */
  sendEvent(custom) {
    return this.#send({ custom });
  }

  /** Frees the seat, and lets go of the canvas. */
  leave() {
    this.#link.leave();
    this.#listening.abort();
    this.#decoder?.close();
    clearTimeout(this.#overdueTimer);
  }

  /** @param {Input} input */
  #send(input) {
    const ticking = this.session?.status === "STATUS_RUNNING";
    // Inputs pile up while no tick takes them, and a mouse left wandering would reach the limit.
    if ("pointer" in input && input.pointer?.action === "POINTER_ACTION_MOVE") {
      this.#idleMoves = ticking ? 0 : this.#idleMoves + 1;
      if (this.#idleMoves > IDLE_MOVES_MAX) return false;
    }
    const sequence = this.#link.send(input);
    if (sequence !== null && ticking) this.#meter.sent(sequence);
    return sequence !== null;
  }

  /** @param {boolean} resumed */
  #startStream(resumed) {
    if (!resumed) this.#picture.forget();
    this.#meter.forgetInputs();
    this.#frame = null;
    this.#overdue = false;
    this.#decoder?.close();
    this.#decoder = openDecoder(this.#codec, {
      decoded: (image, frame) => this.#show(image, frame),
      failed: (error) => this.#fallBack(error),
    });
  }

  /**
   * @param {CanvasImageSource} image
   * @param {Frame} frame
   */
  #show(image, frame) {
    // A hidden page holds its acknowledgement back, so that no worker draws for it.
    if (!document.hidden) this.#link.acknowledge(frame);
    this.#picture.show(image, frame, this.#link.viewportOf(frame));
    if (frame.hud) this.#hud.show(frame.hud);
    this.#meter.shown(frame);

    const endsWait = this.#frame === null || this.#overdue;
    if (frame.tick !== this.#frame?.tick) this.#idleMoves = 0;
    this.#frame = frame;
    this.#overdue = false;
    if (endsWait) this.#changed();
    else this.#expectFrame();
  }

  /** @param {Error} error */
  #fallBack(error) {
    // With this error a browser takes back the decoder of an idle page. Nothing is wrong with it.
    if (error.name !== "QuotaExceededError") {
      console.warn(`Tailrace: carrying on with JPEG, since ${this.#codec} failed:`, error);
      this.#codec = "jpeg";
    }
    this.#link.restart(this.#codec);
  }

  #visibilityChanged() {
    if (document.hidden) this.#releaseAll();
    else if (this.#frame) this.#link.acknowledge(this.#frame);
    this.#changed();
  }

  #releaseAll() {
    this.#pointers.releaseAll();
    this.#keys.releaseAll();
    this.#hud.releaseAll();
  }

  #changed() {
    this.#hud.live = Boolean(this.seat);
    this.#expectFrame();
    this.#announce();
  }

  #expectFrame() {
    clearTimeout(this.#overdueTimer);
    const due = this.#frame === null || this.session?.status === "STATUS_RUNNING";
    if (!due || document.hidden) {
      this.#overdue = false;
      return;
    }
    this.#overdueTimer = setTimeout(() => {
      this.#overdue = true;
      this.#announce();
    }, FRAME_OVERDUE_MS);
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }
}
