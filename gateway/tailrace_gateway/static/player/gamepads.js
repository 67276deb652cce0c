/** @import { Actor } from "../hud/control.js" */
/** @import { Menu } from "../hud/menu.js" */
/** @import { LocalSeats } from "./local-seats.js" */
/** @import { Pad } from "./pad-reader.js" */
import { PadReader, pressedOn } from "./pad-reader.js";

// After a reload a browser hides gamepads until one is pressed, so their seats wait this long.
const UNSEEN_MS = 60_000;

/**
 * @typedef {object} Seating
 * @property {Actor | null} own The page's own seat. A shared screen has none.
 * @property {LocalSeats} others
 * @property {() => boolean} hasRoom Whether another gamepad could take a seat now.
 */

/**
 * Gives gamepads their seats, and reads them while the stage has the focus. The first that is
 * pressed plays the page's own seat. Each other takes one of its own, or with none free joins in.
 */
export class Gamepads {
  #stage;
  #seating;
  #menu;
  #signal;
  #polling = false;
  /** @type {Map<Actor, PadReader>} */
  #readers = new Map();
  /** @type {Set<number>} By index, those that play the page's own seat. */
  #atOwnSeat = new Set();
  /** @type {Map<number, boolean>} By index, whether each had a button down at the last look. */
  #seen = new Map();

  /**
   * @param {HTMLElement} stage
   * @param {Seating} seating
   * @param {Menu} menu
   * @param {AbortSignal} signal
   */
  constructor(stage, seating, menu, signal) {
    this.#stage = stage;
    this.#seating = seating;
    this.#menu = menu;
    this.#signal = signal;
    const wake = () => {
      if (!this.#polling) this.#poll();
    };
    window.addEventListener("gamepadconnected", wake, { signal });
    window.addEventListener("gamepaddisconnected", () => this.#look(), { signal });
    queueMicrotask(wake);
    const timer = setTimeout(() => {
      for (const source of seating.others.sources) {
        if (source !== "desk" && !this.#seen.has(source)) seating.others.free(source);
      }
    }, UNSEEN_MS);
    signal.addEventListener("abort", () => clearTimeout(timer));
  }

  releaseAll() {
    for (const reader of this.#readers.values()) reader.read([]);
  }

  #poll() {
    this.#polling = this.#look();
    if (this.#polling) requestAnimationFrame(() => this.#poll());
  }

  /** Returns whether any is connected. */
  #look() {
    const pads = this.#signal.aborted ? [] : standardPads();
    for (const index of this.#seen.keys()) {
      if (pads.some((pad) => pad.index === index)) continue;
      this.#seen.delete(index);
      this.#atOwnSeat.delete(index);
      this.#seating.others.free(index);
    }
    const hasFocus = document.hasFocus() && !document.hidden;
    const isActive = hasFocus && this.#stage.matches(":focus-within");
    for (const pad of pads) {
      const isPressed = pressedOn([pad]).length > 0;
      if (isActive && isPressed && !this.#seen.get(pad.index)) this.#seat(pad);
      this.#seen.set(pad.index, isPressed);
    }

    const actors = pads.map((pad) => (isActive ? this.#actorOf(pad) : null));
    for (const actor of actors) if (actor) this.#readerOf(actor);
    for (const [actor, reader] of this.#readers) {
      reader.read(pads.filter((_, index) => actors[index] === actor));
      if (!actors.includes(actor)) this.#readers.delete(actor);
    }
    return pads.length > 0;
  }

  /** @param {Pad} pad One of whose buttons has just gone down. */
  #seat(pad) {
    const { own, others, hasRoom } = this.#seating;
    if (others.get(pad.index) || this.#atOwnSeat.has(pad.index)) return;
    if (own && (this.#atOwnSeat.size === 0 || !hasRoom())) this.#atOwnSeat.add(pad.index);
    else if (hasRoom()) this.#readerOf(others.take(pad.index)).spend(pad);
  }

  /**
   * Before any is pressed, a stick alone plays the page's own seat.
   * @param {Pad} pad
   */
  #actorOf({ index }) {
    const { own, others, hasRoom } = this.#seating;
    const playsOwn = this.#atOwnSeat.size === 0 || this.#atOwnSeat.has(index) || !hasRoom();
    return others.get(index) ?? (playsOwn ? own : null);
  }

  /** @param {Actor} actor */
  #readerOf(actor) {
    const reader = this.#readers.get(actor) ?? new PadReader(actor, this.#menu);
    this.#readers.set(actor, reader);
    return reader;
  }
}

/** @returns {Pad[]} */
function standardPads() {
  try {
    return navigator.getGamepads().flatMap((pad, index) => {
      const isUsable = pad?.connected && pad.mapping === "standard";
      return isUsable ? [{ index, buttons: pad.buttons, axes: pad.axes }] : [];
    });
  } catch {
    return []; // the page is not a secure context, or its frame is not allowed gamepads
  }
}
