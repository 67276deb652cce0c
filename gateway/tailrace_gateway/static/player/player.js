/** @import { Seat, Stream } from "../stream/link.js" */
/** @import { Decoded } from "../stream/playback.js" */
/** @import { Hud as HudMessage, Input, Viewport } from "../stream/messages.d.ts" */
/** @import { Frame, Update } from "../stream/wire.js" */
/** @import { KeptSeat } from "./local-seats.js" */
import { Mixer } from "../audio/mixer.js";
import { Hud } from "../hud/hud.js";
import { callGateway } from "../stream/calls.js";
import { Link } from "../stream/link.js";
import { isMotion } from "../stream/outbox.js";
import { Playback } from "../stream/playback.js";
import { ENCODINGS } from "../stream/wire.js";
import { Gamepads } from "./gamepads.js";
import { Keys } from "./keys.js";
import { LocalSeats, isDeliberate } from "./local-seats.js";
import { Meter } from "./meter.js";
import { Picture } from "./picture.js";
import { Plane } from "./plane.js";
import { Pointers } from "./pointers.js";
import { followSoftKeyboard } from "./soft-keyboard.js";
import { stateOf } from "./state.js";
import { TiltPacer } from "./tilt-pacer.js";
import { Touch, followViewport, measureViewport } from "./viewport.js";
import { keepAwake } from "./wake-lock.js";
import { followWheel } from "./wheel.js";

const IDLE_MOVES_MAX = 1000;
const RECT_STEPS_PER_PX = 16; // so that rounding in a transform does not pass for a move

/**
 * @typedef {"player" | "controller" | "shared"} Role A controller has a seat and no video. A shared
 *   screen has video and no seat, but for those that its gamepads and its keyboard take.
 */

/**
 * @typedef {object} Surface
 * @property {HTMLElement} stage Positioned, and filled by the canvas.
 * @property {HTMLCanvasElement} canvas
 * @property {() => Map<string, Element>} elements The page's own, by name.
 */

/**
 * Plays a session on a canvas, and knows nothing of the page around it. It fires "change" when its
 * state, seat or session may have changed, "hud" when that has, and "emit" with each event that a
 * script emits.
 */
export class Player extends EventTarget {
  #surface;
  #link;
  #role;
  #others;
  #pacer = new TiltPacer((input) => this.#post(input));
  #plane;
  #picture;
  #touch;
  #hud;
  /** @type {{releaseAll(): void}[]} */
  #controls;
  #meter = new Meter();
  #listening = new AbortController();
  /** @type {Playback | null} */
  #playback = null;
  /** @type {Frame | null} The last of the stream since the last welcome. */
  #frame = null;
  #hasStarted = false;
  #dealtWith = 0;
  #noWorker = false;
  #idleMoves = 0;

  /**
   * @param {Surface} surface
   * @param {Seat} seat
   * @param {Stream} stream
   * @param {{role: Role, others: KeptSeat[]}} use
   */
  constructor(surface, seat, stream, { role, others }) {
    super();
    this.#role = role;
    const { stage, canvas } = (this.#surface = surface);
    const { signal } = this.#listening;
    const send = (/** @type {Input} */ input) => this.send(input);
    const measure = () => this.measure();

    const host = stage.appendChild(document.createElement("div"));
    host.className = "hud-host";
    signal.addEventListener("abort", () => host.remove());
    const desk = () => this.#others.get("desk");
    const actor = {
      send,
      get values() {
        return desk()?.values;
      },
    };
    this.#hud = new Hud(host, {
      actor,
      gateway: stream.gateway,
      sessionId: seat.sessionId,
      signal,
    });
    const query = new URLSearchParams({ session: seat.sessionId });
    this.mixer = new Mixer(async (id) => {
      const path = `api/clips/${encodeURIComponent(id)}?${query}`;
      return (await callGateway(stream.gateway, "GET", path, signal)).arrayBuffer();
    }, signal);
    this.#plane = new Plane(stage, signal);
    this.#picture = new Picture(canvas, this.#plane);
    this.#touch = new Touch(stage, measure, signal);
    const screen = {
      seat,
      stream: { ...stream, debug: false },
      mixer: this.mixer,
      viewport: () => this.#viewport(),
      shownSize: () => this.#picture.size,
      admits: (/** @type {Input} */ input) => this.#admits(input),
      valuesChanged: () => this.#hud.refresh(),
    };
    this.#others = new LocalSeats(screen, others);
    const own = role === "shared" ? null : actor;
    const seating = { own, others: this.#others, hasRoom: () => this.#hasRoom };
    this.#controls = [
      new Pointers(canvas, (event) => this.#picture.locate(event), send, signal),
      new Keys(stage, send, signal),
      new Gamepads(stage, seating, this.#hud.menu, signal),
      this.#hud,
    ];
    followWheel(stage, this.#picture, send, signal);
    this.#link = new Link(seat, this.#viewport(), stream, {
      welcomed: (resumed) => this.#startStream(resumed),
      update: (update) => this.#playback?.take(update),
      event: (event) => this.dispatchEvent(new CustomEvent("emit", { detail: event })),
      changed: () => this.#changed(),
    });
    followViewport(canvas, measure, signal);
    followSoftKeyboard(stage, () => this.#touch.isUsed, signal);
    stage.classList.toggle("controller", role === "controller");
    if (role !== "player") keepAwake(signal);
    window.addEventListener("blur", () => this.#releaseAll(), { signal });
    document.addEventListener("visibilitychange", () => this.#visibilityChanged(), { signal });
  }

  get state() {
    return stateOf(this.#link, { started: this.#hasStarted, noWorker: this.#noWorker });
  }

  get session() {
    return this.#link.session;
  }

  /** The seat, or 0 for a spectator. Null until the session has answered. */
  get seat() {
    return this.#link.player;
  }

  get mayPlay() {
    return this.#link.mayPlay;
  }

  get viewerId() {
    return this.#link.viewerId;
  }

  /** What of the view the HUD needs clear, with the page's own elements. */
  get extents() {
    return [...this.#hud.extents, ...Object.values(this.#viewport().elements)];
  }

  /** Those that this machine's gamepads and keyboard have taken. */
  get otherSeats() {
    return this.#others.kept;
  }

  get codec() {
    return this.#link.stream.codec;
  }

  get figures() {
    const size = this.#frame && { width: this.#frame.width, height: this.#frame.height };
    return { ...this.#meter.read(), size, isStill: this.#frame?.encoding === ENCODINGS.png };
  }

  /** @param {boolean} debug Whether the picture is the debug view. */
  set debug(debug) {
    if (debug !== this.#link.stream.debug) this.#link.restart({ debug });
  }

  /**
   * Returns whether the input was taken.
   * @param {Input} input
   */
  send(input) {
    if (this.#role === "controller") return this.#pacer.send(input);
    if (this.#role === "player") return this.#post(input);
    if (isDeliberate(input) && this.#hasRoom) this.#others.take("desk");
    return this.#others.get("desk")?.send(input) ?? false;
  }

  /** Call when the token has changed. Returns whether the player carries on with it. */
  renew() {
    this.#others.renew();
    return this.#link.renew();
  }

  /** Tells the session of the viewport, if that has changed. One that is not laid out has none. */
  measure() {
    if (this.#surface.canvas.getClientRects().length === 0) return;
    const viewport = this.#viewport();
    this.#link.resize(viewport);
    this.#others.resize(viewport);
  }

  /**
   * Lets go of the canvas, and frees the seat: at once, or unless a reloaded page comes for it.
   * @param {"leaving" | "unloading"} intent
   */
  close(intent) {
    this.#releaseAll();
    this.#link.close(this.seat ? intent : "leaving");
    this.#others.close(intent);
    this.#listening.abort();
    this.#playback?.close();
  }

  /** Whether someone else at this machine could take a seat. */
  get #hasRoom() {
    const { session, seat } = this;
    if (session === null || !(seat || this.#role === "shared")) return false;
    return session.players.length < session.scene.players;
  }

  /** @param {Input} input */
  #post(input) {
    const sequence = this.#admits(input) ? this.#link.send(input) : null;
    const isTimed = this.session?.status === "STATUS_RUNNING" && this.#role === "player";
    if (sequence !== null && isTimed) this.#meter.sent(sequence);
    return sequence !== null;
  }

  /**
   * Inputs pile up while no tick takes them, and a mouse left wandering would reach the limit.
   * @param {Input} input
   */
  #admits(input) {
    if (!isMotion(input)) return true;
    this.#idleMoves = this.session?.status === "STATUS_RUNNING" ? 0 : this.#idleMoves + 1;
    return this.#idleMoves <= IDLE_MOVES_MAX;
  }

  /** @returns {Viewport} */
  #viewport() {
    const viewport = measureViewport(this.#surface.canvas);
    const round = (/** @type {number} */ px) =>
      Math.round(px * RECT_STEPS_PER_PX) / RECT_STEPS_PER_PX;
    const elements = [...this.#surface.elements()].flatMap(([name, element]) => {
      const rect = this.#plane.rectOf(element, viewport);
      if (rect === null) return [];
      const [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(round);
      return [[name, { x, y, width, height }]];
    });
    const uses = { touch: this.#touch.isUsed, controller: this.#role === "controller" };
    return { ...viewport, ...uses, shared: false, elements: Object.fromEntries(elements) };
  }

  /** @param {boolean} resumed */
  #startStream(resumed) {
    if (!resumed) this.#picture.forget();
    this.mixer.reset();
    this.#meter.forgetInputs();
    this.#frame = null;
    this.#hasStarted = false;
    this.#dealtWith = 0;
    this.#noWorker = false;
    this.#playback?.close();
    this.#playback = new Playback({
      due: (update, decoded) => this.#show(update, decoded),
      failed: (error) => this.#fallBack(error),
    });
  }

  /**
   * @param {Update} update
   * @param {Decoded | null} decoded
   */
  #show({ number, hud, audio, noWorker }, decoded) {
    this.#dealtWith = Math.max(this.#dealtWith, number);
    // A hidden page holds its acknowledgement back, so that no worker draws for it.
    if (!document.hidden && number) this.#link.acknowledge(number);

    const wasWaiting = !this.#hasStarted || this.#noWorker;
    const isShown = Boolean(this.#role === "controller" ? hud : decoded);
    this.#hasStarted ||= isShown;
    if (decoded) {
      const { frame, image, bytes } = decoded;
      this.#picture.show(image, frame, this.#link.viewportOf(frame.viewportVersion));
      this.#picture.saw(frame, (version) => this.#link.viewportOf(version));
      this.#meter.shown(frame, bytes);
      if (frame.tick !== this.#frame?.tick) this.#idleMoves = 0;
      // A still comes long after its tick.
      if (frame.encoding !== ENCODINGS.png) this.mixer.saw(frame.tick);
      this.#frame = frame;
    }
    if (audio && this.session) this.mixer.take(audio, this.session.scene.tickHz);
    if (hud) this.#showHud(hud);
    if (noWorker || (isShown && wasWaiting)) {
      this.#noWorker = Boolean(noWorker);
      this.#changed();
    }
  }

  /** @param {HudMessage} message */
  #showHud(message) {
    const { stage, canvas } = this.#surface;
    const hadFocus = stage.matches(":focus-within");
    this.#hud.show(message);
    this.dispatchEvent(new Event("hud"));
    // The keys stay with the game when the control that had the focus goes.
    if (hadFocus && !stage.matches(":focus-within")) canvas.focus({ preventScroll: true });
    const seen = { tick: Number(message.tick), viewportVersion: Number(message.viewportVersion) };
    this.#picture.saw(seen, (version) => this.#link.viewportOf(version));
  }

  /** @param {Error} error */
  #fallBack(error) {
    // With this error a browser takes back the decoder of an idle page. Nothing is wrong with it.
    const isReclaimed = error.name === "QuotaExceededError";
    if (!isReclaimed) console.warn(`Tailrace: turning to JPEG, since ${this.codec} failed:`, error);
    this.#link.restart(isReclaimed ? {} : { codec: "jpeg" });
  }

  #visibilityChanged() {
    if (document.hidden) this.#releaseAll();
    else this.#link.acknowledge(this.#dealtWith);
  }

  #releaseAll() {
    for (const control of this.#controls) control.releaseAll();
  }

  #changed() {
    const { session, phase } = this.#link;
    this.mixer.running = phase === "open" && session?.status === "STATUS_RUNNING";
    if (session?.status === "STATUS_PAUSED") this.mixer.saw(Number(session.tick));
    const isShared = this.#role === "shared";
    this.#hud.live = Boolean(this.seat) || isShared;
    this.#surface.stage.classList.toggle("spectating", this.seat === 0 && !isShared);
    this.dispatchEvent(new Event("change"));
  }
}
