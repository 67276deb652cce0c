/** @import { ControlHost } from "./control.js" */
/** @import { ElementView } from "./element.js" */
/** @import { HudRange, ScreenRect } from "../stream/messages.d.ts" */
import { Control } from "./control.js";
import { Field } from "./field.js";
import { List } from "./list.js";

const PRESSING_KEYS = ["Enter", " "];
const SLIDER_STEPS = 20; // for the arrows, on a slider with no step of its own
const SLIDER_PAGES = 5;
const SLIDER_PATIENCE_MS = 1000; // then a value that the server has not taken is given up

class Button extends Control {
  /** The click that follows is that of a pointer, which has been dealt with. */
  #wasPointed = false;

  /**
   * A second finger makes no click, so clicks are only for keyboards and screen readers.
   * @param {ElementView} view
   * @param {ControlHost} controlHost
   */
  constructor(view, controlHost) {
    super(view, controlHost);
    view.node.addEventListener("pointerdown", () => (this.#wasPointed = true));
    view.node.onclick = ({ detail }) => {
      if (detail === 0 || !this.#wasPointed) this.activate();
      this.#wasPointed = false;
    };
  }

  /** @type {Control["dragged"]} */
  dragged(x, y) {
    this.view.node.classList.toggle("held", this.#covers(x, y));
  }

  /** @type {Control["lifted"]} */
  lifted(x, y) {
    if (this.#covers(x, y)) this.activate();
  }

  /** @type {Control["keyed"]} */
  keyed(event, _down) {
    const presses = PRESSING_KEYS.includes(event.key);
    if (presses && event.repeat) event.preventDefault();
    return presses;
  }

  activate() {
    if (this.view.usable) this.send({ press: { element: this.view.described.name } });
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #covers(x, y) {
    const { width, height } = this.view.described;
    return x >= 0 && y >= 0 && x <= width && y <= height;
  }
}

/** A screen reader's click is a tap. */
class Key extends Button {
  #isDown = false;

  dragged() {
    this.#hold(true);
  }

  lifted() {}

  /** @type {Control["keyed"]} */
  keyed(event, down) {
    if (!PRESSING_KEYS.includes(event.key)) return false;
    event.preventDefault();
    if (!event.repeat) this.#hold(down);
    return true;
  }

  release() {
    super.release();
    this.#hold(false);
  }

  activate() {
    this.#hold(true);
    this.#hold(false);
  }

  /** @param {boolean} down */
  #hold(down) {
    if (down === this.#isDown) return;
    this.#isDown = this.send({ key: { code: this.view.described.code, down } }) && down;
    this.view.node.classList.toggle("held", this.#isDown);
  }
}

class Slider extends Control {
  /** @type {number | null} What the player has asked for, until the server agrees. */
  #asked = null;
  #patience = 0;

  /** @type {Control["dragged"]} */
  dragged(x) {
    const { min, max } = this.#range;
    const travel = /** @type {ScreenRect} */ (this.view.described.travel);
    if (travel.width > 0) this.#ask(min + ((x - travel.x) / travel.width) * (max - min));
  }

  /** @type {Control["keyed"]} */
  keyed(event, down) {
    const { min, max, step } = this.#range;
    const small = step || (max - min) / SLIDER_STEPS;
    const large = Math.max(small, (max - min) / SLIDER_PAGES);
    /** @type {Record<string, number | undefined>} */
    const changes = {
      ArrowRight: small,
      ArrowUp: small,
      ArrowLeft: -small,
      ArrowDown: -small,
      PageUp: large,
      PageDown: -large,
      End: Infinity,
      Home: -Infinity,
    };
    const change = changes[event.key];
    if (change === undefined || !down) return false;
    event.preventDefault();
    this.#ask(this.#value + change);
    return true;
  }

  /** @type {Control["steered"]} */
  steered(right) {
    const { min, max, step } = this.#range;
    if (right) this.#ask(this.#value + right * (step || (max - min) / SLIDER_STEPS));
    return right !== 0;
  }

  release() {
    super.release();
    if (this.#asked !== null) this.#wait();
  }

  refresh() {
    const { value, min, max } = this.#range;
    const travel = /** @type {ScreenRect} */ (this.view.described.travel);
    if (!this.isDragged && Math.abs(this.#value - value) < 1e-9 * (max - min)) this.#asked = null;
    this.shiftKnob(((this.#value - value) / (max - min)) * travel.width, 0);
    this.view.node.setAttribute("aria-valuenow", `${this.#value}`);
  }

  get #range() {
    return /** @type {HudRange} */ (this.view.described.range);
  }

  get #value() {
    return this.#asked ?? this.#range.value;
  }

  /** @param {number} wanted */
  #ask(wanted) {
    const { min, max, step } = this.#range;
    const within = (/** @type {number} */ value) => Math.min(Math.max(value, min), max);
    const stepped = step ? min + Math.round((within(wanted) - min) / step) * step : wanted;
    const value = within(Number(within(stepped).toFixed(12)));
    if (value === this.#value) return;
    if (!this.send({ slide: { element: this.view.described.name, value } })) return;
    this.#asked = value;
    this.refresh();
    this.#wait();
  }

  #wait() {
    clearTimeout(this.#patience);
    this.#patience = setTimeout(() => {
      if (!this.isDragged) this.#asked = null;
      this.refresh();
    }, SLIDER_PATIENCE_MS);
  }
}

class Stick extends Control {
  #tilt = { x: 0, y: 0 };
  /** @type {Set<string>} */
  #arrows = new Set();

  /** @type {Control["dragged"]} */
  dragged(x, y) {
    const travel = /** @type {ScreenRect} */ (this.view.described.travel);
    if (!(travel.width > 0 && travel.height > 0)) return;
    this.#lean((2 * (x - travel.x)) / travel.width - 1, 1 - (2 * (y - travel.y)) / travel.height);
  }

  /** @type {Control["keyed"]} */
  keyed(event, down) {
    if (!event.key.startsWith("Arrow")) return false;
    event.preventDefault();
    if (down) this.#arrows.add(event.key);
    else if (!this.#arrows.delete(event.key)) return false;
    const held = (/** @type {string} */ way) => Number(this.#arrows.has(`Arrow${way}`));
    this.#lean(held("Right") - held("Left"), held("Up") - held("Down"));
    return true;
  }

  release() {
    super.release();
    this.#arrows.clear();
    this.#lean(0, 0);
  }

  refresh() {
    const travel = /** @type {ScreenRect} */ (this.view.described.travel);
    this.shiftKnob((this.#tilt.x * travel.width) / 2, (-this.#tilt.y * travel.height) / 2);
  }

  /**
   * @param {number} right
   * @param {number} up
   */
  #lean(right, up) {
    const length = Math.max(Math.hypot(right, up), 1);
    const [x, y] = [right / length, up / length];
    if (x === this.#tilt.x && y === this.#tilt.y) return;
    this.#tilt = { x, y };
    this.send({ stick: { name: this.view.described.name, x, y } });
    this.refresh();
  }
}

/** @type {Map<string, typeof Control>} By the kind of element. */
export const CONTROLS = new Map(
  Object.entries({
    button: Button,
    key: Key,
    slider: Slider,
    stick: Stick,
    input: Field,
    list: List,
  }),
);
