// Further seats for the people at one machine. Each has a link of its own, with no video.

/** @import { Mixer } from "../audio/mixer.js" */
/** @import { Seat, Stream } from "../stream/link.js" */
/** @import { HudElement, Input, Viewport } from "../stream/messages.d.ts" */
/** @import { Update } from "../stream/wire.js" */
import { Link } from "../stream/link.js";
import { isMotion } from "../stream/outbox.js";

const EARLY_INPUTS_MAX = 64;

/**
 * @typedef {number | "desk"} Source A gamepad's index, or the keyboard and the mouse.
 * @typedef {{source: Source, player: number, viewerId: string}} KeptSeat
 *
 * @typedef {object} Screen What the seats share.
 * @property {Seat} seat The page's own.
 * @property {Stream} stream
 * @property {Mixer} mixer
 * @property {() => Viewport} viewport
 * @property {() => {width: number, height: number}} shownSize Of the frame that pointers are on.
 * @property {(input: Input) => boolean} admits
 * @property {() => void} valuesChanged
 */

/** One person's seat. It takes inputs at once, and keeps them until it has been welcomed. */
class LocalSeat {
  /** @type {Map<string, HudElement>} By key, the controls with this player's own values. */
  values = new Map();
  link;
  #screen;
  #mixer;
  #listening = new AbortController();
  /** @type {Input[]} */
  #early = [];
  #dealtWith = 0;

  /**
   * @param {Screen} screen
   * @param {Seat} seat
   * @param {() => void} refused There is no seat for it, or no longer.
   */
  constructor(screen, seat, refused) {
    const { signal } = this.#listening;
    this.#screen = screen;
    this.#mixer = screen.mixer.companion(signal);
    this.link = new Link(seat, { ...screen.viewport(), shared: true }, screen.stream, {
      welcomed: () => {
        this.#mixer.reset();
        this.#dealtWith = 0;
      },
      update: (update) => this.#show(update),
      event: () => {},
      changed: () => {
        const { phase, player, session } = this.link;
        this.#mixer.running = phase === "open" && session?.status === "STATUS_RUNNING";
        if (phase === "ended" || player === 0) refused();
        else if (player) for (const input of this.#early.splice(0)) this.send(input);
      },
    });
    const acknowledge = () => document.hidden || this.link.acknowledge(this.#dealtWith);
    document.addEventListener("visibilitychange", acknowledge, { signal });
  }

  /** @param {Input} input */
  send(input) {
    if (this.link.player === null) {
      const isSpare = isMotion(input) && this.#early.length >= EARLY_INPUTS_MAX;
      if (isSpare || this.#early.length >= 4 * EARLY_INPUTS_MAX) return false;
      this.#early.push(input);
      return true;
    }
    return this.#screen.admits(input) && this.link.send(this.#aimed(input)) !== null;
  }

  /** @param {"leaving" | "unloading"} intent */
  close(intent) {
    this.link.close(intent);
    this.#listening.abort();
    this.values.clear();
  }

  /**
   * The frame that was aimed at came by another link, which numbers its viewports differently.
   * @param {Input} input
   * @returns {Input}
   */
  #aimed(input) {
    const seen = "pointer" in input ? input.pointer.seen : "wheel" in input && input.wheel.seen;
    if (!seen) return input;
    const own = { ...seen, viewportVersion: this.link.versionOf(this.#screen.shownSize()) };
    if ("pointer" in input) return { pointer: { ...input.pointer, seen: own } };
    return "wheel" in input ? { wheel: { ...input.wheel, seen: own } } : input;
  }

  /** @param {Update} update */
  #show({ number, hud, audio }) {
    this.#dealtWith = Math.max(this.#dealtWith, number);
    if (!document.hidden && number) this.link.acknowledge(number);
    if (audio && this.link.session) this.#mixer.take(audio, this.link.session.scene.tickHz);
    if (!hud) return;
    this.link.viewportOf(Number(hud.viewportVersion)); // which forgets the older ones
    this.values = new Map(hud.elements.map((element) => [element.key, element]));
    this.#screen.valuesChanged();
  }
}

export class LocalSeats {
  #screen;
  /** @type {Map<Source, LocalSeat>} */
  #seats = new Map();

  /**
   * @param {Screen} screen
   * @param {KeptSeat[]} kept From before a reload.
   */
  constructor(screen, kept) {
    this.#screen = screen;
    for (const { source, player, viewerId } of kept) this.#open(source, { player, viewerId });
  }

  get sources() {
    return [...this.#seats.keys()];
  }

  /** @returns {KeptSeat[]} */
  get kept() {
    return [...this.#seats].flatMap(([source, { link }]) =>
      link.player ? [{ source, player: link.player, viewerId: link.viewerId }] : [],
    );
  }

  /** @param {Source} source */
  get(source) {
    return this.#seats.get(source);
  }

  /**
   * Its seat, which is asked for if it has none.
   * @param {Source} source
   */
  take(source) {
    return this.#seats.get(source) ?? this.#open(source, { player: 0 });
  }

  /** @param {Source} source */
  free(source) {
    if (!this.#seats.has(source)) return;
    this.#seats.get(source)?.close("leaving");
    this.#seats.delete(source);
    this.#screen.valuesChanged();
  }

  /** @param {Viewport} viewport */
  resize(viewport) {
    for (const { link } of this.#seats.values()) link.resize({ ...viewport, shared: true });
  }

  renew() {
    for (const { link } of this.#seats.values()) link.renew();
  }

  /** @param {"leaving" | "unloading"} intent */
  close(intent) {
    for (const seat of this.#seats.values()) seat.close(intent);
    this.#seats.clear();
  }

  /**
   * @param {Source} source
   * @param {{player: number, viewerId?: string}} place
   */
  #open(source, place) {
    const { sessionId, name, user, userKey } = this.#screen.seat;
    // A gamepad is a user of its own, who is known again by its place among the gamepads.
    const who = source === "desk" ? { name, user, userKey } : { userKey: `${userKey} ${source}` };
    const wanted = { sessionId, spectate: false, ...who, ...place };
    const seat = new LocalSeat(this.#screen, wanted, () => this.free(source));
    this.#seats.set(source, seat);
    return seat;
  }
}

/**
 * Whether someone means to play by this. A mouse that is nudged does not, nor does Alt and Tab.
 * @param {Input} input
 */
export function isDeliberate(input) {
  if ("pointer" in input) return input.pointer.action === "POINTER_ACTION_DOWN";
  if ("key" in input) return input.key.down && !/^(Control|Alt|Meta|Shift)/.test(input.key.code);
  return "stick" in input ? isMotion(input) : !("wheel" in input);
}
