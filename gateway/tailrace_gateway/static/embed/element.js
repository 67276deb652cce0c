// <tailrace-player>, for the gateway's pages and for anyone's. docs/guide/browser.md is its manual.

/** @import { State } from "../player/state.js" */
/** @import { Event as GameEvent, Session } from "../stream/messages.d.ts" */
/** @import { Settings } from "./settings.js" */
import { Player } from "../player/player.js";
import { endedBy } from "../player/state.js";
import { CallError, untilAnswered } from "../stream/calls.js";
import { randomId } from "../stream/wire.js";
import { checkName, customEvent } from "./checks.js";
import { findSeat, keepSeat } from "./seats.js";
import { SETTINGS, readSettings } from "./settings.js";
import { Shell } from "./shell.js";
import { Tracking } from "./tracking.js";

/** @typedef {{player: Player, session: Session, settings: Settings}} Playing */

/** @type {WeakMap<PlayerElement, Playing>} Kept off the element, whose every name is public. */
const playing = new WeakMap();

/** @param {PlayerElement} element */
export function playerOf(element) {
  return playing.get(element)?.player ?? null;
}

/** @param {PlayerElement} element */
export function sessionOf(element) {
  return playerOf(element)?.session ?? playing.get(element)?.session ?? null;
}

/** @type {WeakMap<PlayerElement, Shell>} */
const shells = new WeakMap();

/** @param {PlayerElement} element */
export function shellOf(element) {
  return /** @type {Shell} */ (shells.get(element));
}

export class PlayerElement extends HTMLElement {
  static observedAttributes = [...SETTINGS, "debug", "token", "muted"];

  #shell = new Shell(this, () => this.#takeSeat());
  #tracking = new Tracking(this);
  /** @type {State} */
  #state = { name: "connecting", cause: "" };
  #announced = "";
  /** @type {{attributes: string, stop: AbortController} | null} */
  #run = null;

  constructor() {
    super();
    shells.set(this, this.#shell);
  }

  get state() {
    return this.#state.name;
  }

  get cause() {
    return this.#state.cause;
  }

  get sessionId() {
    return sessionOf(this)?.id ?? null;
  }

  /** The seat, or 0 for a spectator. Null until the session has answered. */
  get seat() {
    return playerOf(this)?.seat ?? null;
  }

  get muted() {
    return this.#shell.sound.muted;
  }

  set muted(muted) {
    this.#shell.sound.set({ muted: Boolean(muted) });
  }

  /** From 0 to 1. */
  get volume() {
    return this.#shell.sound.volume;
  }

  set volume(volume) {
    if (typeof volume !== "number" || !(volume >= 0 && volume <= 1)) {
      throw new RangeError(`volume must be a number from 0 to 1, not ${volume}`);
    }
    this.#shell.sound.set({ volume });
  }

  /**
   * Reaches the scripts' on_event. Returns whether it was taken.
   * @param {string} name
   * @param {unknown} data
   */
  send(name, data = null) {
    const custom = customEvent(name, data);
    return playerOf(this)?.send({ custom }) ?? false;
  }

  /**
   * Presses a button of the scene. Returns whether it was taken.
   * @param {string} name
   */
  press(name) {
    const press = { element: checkName(name) };
    playerOf(this)?.measure(); // it may be of an element that has only just been tracked
    return playerOf(this)?.send({ press }) ?? false;
  }

  /**
   * Has an element of the page stand for the scene's of that name. Null ends that.
   * @param {string} name
   * @param {Element | null} element
   */
  track(name, element) {
    this.#tracking.track(name, element);
  }

  /** @param {FocusOptions} [options] */
  focus(options) {
    this.#shell.canvas.focus(options);
  }

  connectedCallback() {
    this.#settleSoon();
  }

  disconnectedCallback() {
    this.#settleSoon();
  }

  /** @param {string} name */
  attributeChangedCallback(name) {
    if (name === "muted") this.muted = this.hasAttribute("muted");
    if (name === "token" && !playerOf(this)?.renew() && this.state === "refused") {
      this.#stop("leaving");
    }
    this.#settleSoon();
  }

  /** Later, so that setting several attributes or moving the element starts nothing twice. */
  #settleSoon() {
    queueMicrotask(() => this.#settle());
  }

  #settle() {
    const attributes = JSON.stringify(SETTINGS.map((name) => this.getAttribute(name)));
    const player = playerOf(this);
    if (this.isConnected && this.#run?.attributes === attributes) {
      if (player) player.debug = this.hasAttribute("debug");
      return;
    }
    this.#stop("leaving");
    if (!this.isConnected) return;
    this.#run = { attributes, stop: new AbortController() };
    this.#start(this.#run.stop.signal);
  }

  /** A spectator joins the same session anew, as a player. */
  #takeSeat() {
    const [session, attributes] = [this.sessionId, this.#run?.attributes];
    if (!session || !attributes) return;
    this.#stop("leaving");
    this.#run = { attributes, stop: new AbortController() };
    this.#start(this.#run.stop.signal, { session, player: 0, spectate: false });
    this.focus({ preventScroll: true });
  }

  /**
   * @param {AbortSignal} signal
   * @param {Partial<Settings>} instead Of what the attributes say.
   */
  async #start(signal, instead = {}) {
    window.addEventListener("pagehide", () => this.#unload(), { signal });
    this.#show({ name: "connecting", cause: "" });
    try {
      const [settings, request] = [{ ...readSettings(this), ...instead }, randomId()];
      const {
        session,
        seat,
        others = [],
      } = await untilAnswered(
        () => findSeat(settings, request),
        (error) => this.#show({ name: "lost", cause: error.message }),
        signal,
      );
      if (signal.aborted) return;
      Object.assign(seat, settings.identity);
      const { stage, canvas } = this.#shell;
      const { gateway, codec, pixels, minPixelRatio } = settings;
      const surface = { stage, canvas, elements: () => this.#tracking.elements() };
      const stream = { gateway, codec, pixels, minPixelRatio, debug: this.hasAttribute("debug") };
      const player = new Player(surface, seat, stream, { role: settings.role, others });
      playing.set(this, { player, session, settings });
      this.#follow(player, signal);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Error)) throw error;
      // For a scene, NOT_FOUND means a wrong name and not a session that has closed.
      const aboutSession =
        error instanceof CallError && (this.hasAttribute("session") || error.code === "ABORTED");
      this.#show(aboutSession ? endedBy(error) : { name: "refused", cause: error.message });
    }
  }

  /**
   * @param {Player} player
   * @param {AbortSignal} signal
   */
  #follow(player, signal) {
    const emit = (/** @type {Event} */ event) => {
      const { name, dataJson, tick } = /** @type {CustomEvent<GameEvent>} */ (event).detail;
      const detail = { name, data: JSON.parse(dataJson || "null"), tick: Number(tick) };
      this.dispatchEvent(new CustomEvent("emit", { detail }));
    };
    player.addEventListener("emit", emit, { signal });
    const avoid = () => this.#shell.chrome.avoid(() => (signal.aborted ? [] : player.extents));
    player.addEventListener("hud", avoid, { signal });
    this.#shell.sound.follow(player.mixer, signal);
    player.addEventListener("change", () => this.#show(player.state), { signal });
    /** @type {(name: string, byPointer: boolean) => void} */
    const pressed = (name, byPointer) => {
      if (this.press(name) && byPointer) this.focus({ preventScroll: true });
    };
    this.#tracking.follow({ moved: () => player.measure(), pressed }, signal);
    this.#show(player.state);
  }

  #unload() {
    const { player, session, settings } = playing.get(this) ?? {};
    if (
      player &&
      session &&
      settings &&
      (player.seat || settings.live || settings.role === "shared")
    ) {
      const [{ live }, { viewerId, otherSeats: others }] = [settings, player];
      const scene = settings.session && !live ? "" : settings.scene;
      keepSeat({ scene, live, sessionId: session.id, player: player.seat ?? 0, viewerId, others });
    }
    this.#stop("unloading");
    // The page may come back from the browser's cache.
    window.addEventListener("pageshow", () => this.#settle(), { once: true });
  }

  /** @param {"leaving" | "unloading"} intent */
  #stop(intent) {
    this.#run?.stop.abort();
    this.#run = null;
    playerOf(this)?.close(intent);
    playing.delete(this);
  }

  /** @param {State} state */
  #watching({ name }) {
    const { player, settings } = playing.get(this) ?? {};
    if (settings?.role === "shared") return null;
    if (!player?.session || player.seat !== 0 || !["playing", "paused"].includes(name)) return null;
    const { locked: isLocked, freeSeats } = player.session;
    return { byChoice: Boolean(settings?.spectate), mayPlay: player.mayPlay, isLocked, freeSeats };
  }

  /** @param {State} state */
  #show(state) {
    this.#state = state;
    this.#shell.show(state);
    this.#shell.spectating.show(this.#watching(state));
    const summary = JSON.stringify([state, this.sessionId, this.seat, playerOf(this)?.codec]);
    if (summary === this.#announced) return;
    this.#announced = summary;
    this.setAttribute("state", state.name);
    this.dispatchEvent(new Event("statechange"));
  }
}

// Two gateways' scripts may be on one page. The first serves for both.
if (!customElements.get("tailrace-player")) customElements.define("tailrace-player", PlayerElement);
