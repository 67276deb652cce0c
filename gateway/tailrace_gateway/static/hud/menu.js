/** @import { Actor } from "./control.js" */
/** @import { ElementView } from "./element.js" */

const KINDS = ["button", "slider", "input", "list"];
const SIDEWAYS_COST = 4; // a control that is off to the side counts as this much further away

/** The controls of the topmost modal screen, and the focus that gamepads move among them. */
export class Menu {
  /** @type {ElementView[]} */
  #views = [];
  /** @type {ElementView | undefined} It is not the page's focus, which the keyboard has. */
  #focused;

  get isOpen() {
    return this.#views.length > 0;
  }

  /** @param {ElementView[]} views Those of a modal screen and over it, or none. */
  update(views) {
    this.#views = views.filter(takesFocus);
    const lost = this.#focused;
    if (lost && !this.#views.includes(lost)) {
      this.#focus(this.#views.find((view) => view.described.name === lost.described.name));
    }
  }

  showFocus() {
    if (!this.#focused) this.#focus(this.#views[0]);
  }

  /**
   * @param {number} right
   * @param {number} down
   * @param {Actor} actor
   */
  move(right, down, actor) {
    const from = this.#focused;
    if (!from?.control) return;
    const before = from.control.actor;
    from.control.actor = actor;
    if (from.control.steered(right, down)) return;
    from.control.actor = before;
    const start = from.node.getBoundingClientRect();
    const costs = this.#views.map(({ node }) =>
      costOf(start, node.getBoundingClientRect(), right, down),
    );
    const least = Math.min(...costs);
    if (least < Infinity) this.#focus(this.#views[costs.indexOf(least)]);
  }

  /** @param {Actor} actor */
  press(actor) {
    const control = this.#focused?.control;
    if (!control) return;
    control.actor = actor;
    control.activate();
  }

  /** @param {ElementView | undefined} view */
  #focus(view) {
    this.#focused?.node.classList.remove("pad-focus");
    this.#focused = view;
    view?.node.classList.add("pad-focus");
  }
}

/**
 * A list that can be neither pressed nor scrolled is only a table.
 * @param {ElementView} view
 */
function takesFocus({ usable, described: { kind, list, range } }) {
  const isTable = kind === "list" && !list?.pressable && !range?.max;
  return usable && KINDS.includes(kind) && !isTable;
}

/**
 * How far one box is from another in a direction, or Infinity if it does not lie that way.
 * @param {DOMRect} from
 * @param {DOMRect} to
 * @param {number} right
 * @param {number} down
 */
function costOf(from, to, right, down) {
  const across = to.x + to.width / 2 - from.x - from.width / 2;
  const below = to.y + to.height / 2 - from.y - from.height / 2;
  const gapX = Math.abs(across) - (from.width + to.width) / 2;
  const gapY = Math.abs(below) - (from.height + to.height) / 2;
  const [gapAlong, gapAside] = right ? [gapX, gapY] : [gapY, gapX];
  if (across * right + below * down < 1 || gapAlong < Math.min(gapAside, -1)) return Infinity;
  const offCentre = Math.abs(right ? below : across) / 1000; // which only breaks a tie
  return gapAlong + SIDEWAYS_COST * Math.max(gapAside, 0) + offCentre;
}
