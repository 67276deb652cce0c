/** @import { HudElement, Input } from "../stream/messages.d.ts" */
/** @import { ElementView } from "./element.js" */
/** @import { Files } from "./files.js" */

/**
 * @typedef {object} Actor A seat that works controls.
 * @property {(input: Input) => boolean} send Returns whether the input was taken.
 * @property {Map<string, HudElement>} [values] By key, its own, if the HUD shows another's.
 *
 * @typedef {object} ControlHost
 * @property {Actor} actor The one that pointers and keys belong to.
 * @property {() => void} focusGame
 * @property {Files} files
 */

/** What all controls share: each follows one pointer, so that every finger can have its own. */
export class Control {
  /** @type {number | null} */
  #pointer = null;

  /**
   * @param {ElementView} view
   * @param {ControlHost} controlHost
   */
  constructor(view, { actor, focusGame }, { isDraggable = true } = {}) {
    this.view = view;
    /** The last to use it. */
    this.actor = actor;
    /** @type {HTMLElement} */
    const node = view.node;
    for (const type of ["pointerdown", "keydown", "click", "wheel", "input"]) {
      node.addEventListener(type, () => (this.actor = actor), { capture: true, passive: true });
    }
    node.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.altKey || event.metaKey) return;
      if (view.usable && this.keyed(event, true)) event.stopPropagation();
    });
    node.addEventListener("keyup", (event) => this.keyed(event, false));
    if (!isDraggable) return; // the browser's own field or scrolling has the pointers

    node.addEventListener("pointerdown", (event) => {
      if (!view.usable || event.button !== 0) return;
      focusGame(); // so that Space goes to the game, and does not press this again
      if (this.#pointer !== null) return;
      this.#pointer = event.pointerId;
      node.classList.add("held");
      this.dragged(...this.#locate(event));
      try {
        node.setPointerCapture(event.pointerId);
      } catch {
        // A screen reader's made-up pointer cannot be captured, and does not move.
      }
    });
    node.addEventListener("pointermove", (event) => {
      if (event.pointerId === this.#pointer) this.dragged(...this.#locate(event));
    });
    node.addEventListener("pointerup", (event) => {
      if (event.pointerId !== this.#pointer) return;
      this.lifted(...this.#locate(event));
      this.release();
    });
    const lost = (/** @type {PointerEvent} */ { pointerId, target }) => {
      if (pointerId === this.#pointer && target === node) this.release();
    };
    node.addEventListener("pointercancel", lost);
    node.addEventListener("lostpointercapture", lost);
    node.addEventListener("mousedown", (event) => event.preventDefault()); // it would take focus
    node.addEventListener("contextmenu", (event) => event.preventDefault());
    node.addEventListener("blur", () => this.#pointer === null && this.release());
  }

  get isDragged() {
    return this.#pointer !== null;
  }

  /** @param {Input} input */
  send(input) {
    return this.actor.send(input);
  }

  /** Gives it the keys. */
  focus() {
    this.view.node.focus({ preventScroll: true });
  }

  /** It has been pressed. */
  activate() {}

  /**
   * A gamepad pushes one way while this has its focus.
   * @param {number} _right
   * @param {number} _down
   * @returns {boolean} Whether the control uses that. Otherwise the focus moves on.
   */
  steered(_right, _down) {
    return false;
  }

  /** Lets go, as when a pointer is lost. */
  release() {
    this.#pointer = null;
    this.view.node.classList.remove("held");
  }

  /** The server has described the element anew. */
  refresh() {}

  /**
   * The pointer has gone down or moved, at a point of the element's own space.
   * @param {number} _x
   * @param {number} _y
   */
  dragged(_x, _y) {}

  /**
   * @param {number} _x
   * @param {number} _y
   */
  lifted(_x, _y) {}

  /**
   * @param {KeyboardEvent} _event
   * @param {boolean} _down
   * @returns {boolean} Whether the control uses this key, which the game then does not hear.
   */
  keyed(_event, _down) {
    return false;
  }

  /**
   * From where the server has the knob, in the element's own space.
   * @param {number} right
   * @param {number} down
   */
  shiftKnob(right, down) {
    const { node, scale } = this.view;
    node.style.setProperty("--knob-x", `${right * scale}px`);
    node.style.setProperty("--knob-y", `${down * scale}px`);
  }

  /**
   * Offsets undo every transform, the embedding page's too.
   * @param {PointerEvent} event
   * @returns {[number, number]}
   */
  #locate({ offsetX, offsetY }) {
    return [offsetX / this.view.scale, offsetY / this.view.scale];
  }
}
