/** @import { ControlHost } from "./control.js" */
/** @import { ElementView } from "./element.js" */
/** @import { HudList, HudRange } from "../stream/messages.d.ts" */
import { Control } from "./control.js";

const REPORT_MS = 100;
const PATIENCE_MS = 700; // until then, the server's value may be from before the last report

/** Rows that the browser scrolls by itself. It tells the session how far. */
export class List extends Control {
  /** The rows' nodes go in this. */
  content = document.createElement("div");
  #window = document.createElement("div");
  /** The row that keys and gamepads are on. */
  #current = 0;
  /** @type {number | null} The server's value, as last followed. */
  #followed = null;
  /** Where this put the window, or where it last saw it. */
  #top = 0;
  #rowPx = 0;
  #report = 0;
  #patience = 0;

  /**
   * @param {ElementView} view
   * @param {ControlHost} controlHost
   */
  constructor(view, controlHost) {
    super(view, controlHost, { isDraggable: false });
    this.#window.className = "scroller";
    this.#window.tabIndex = -1;
    this.content.className = "rows";
    this.#window.append(this.content);
    view.node.append(this.#window);
    this.#window.addEventListener("scroll", () => this.#scrolled());
    view.node.addEventListener("wheel", (event) => event.stopPropagation(), { passive: true });
    view.node.addEventListener("mousedown", (event) => {
      event.preventDefault(); // it would take the keys
      controlHost.focusGame();
    });
    view.node.addEventListener("click", ({ target }) => {
      const index = [...this.content.children].findIndex((row) => row === target);
      if (index < 0) return;
      this.#current = index;
      this.activate();
    });
  }

  activate() {
    if (!this.view.usable || !this.#list.pressable || this.#current >= this.#count) return;
    this.send({ press: { element: this.view.described.name, row: this.#current } });
  }

  /** @type {Control["keyed"]} */
  keyed(event, down) {
    const page = Math.max(Math.floor(this.#list.rect.height / this.#list.pitch), 1);
    /** @type {Record<string, number | undefined>} */
    const steps = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: this.#count,
      Home: -this.#count,
    };
    const step = steps[event.key];
    const presses = this.#list.pressable && (event.key === "Enter" || event.key === " ");
    if (!down || !(step || presses)) return false;
    event.preventDefault();
    if (step) this.steered(0, step);
    else if (!event.repeat) this.activate();
    return true;
  }

  /** @type {Control["steered"]} */
  steered(_right, down) {
    const [window, before] = [this.#window, this.#window.scrollTop];
    if (!this.#list.pressable) {
      window.scrollTop += down * this.#rowPx;
      return Math.abs(window.scrollTop - before) >= 1;
    }
    const was = this.#current;
    this.#current = Math.max(Math.min(was + down, this.#count - 1), 0);
    const top = this.#current * this.#rowPx;
    if (down)
      window.scrollTop = Math.min(Math.max(before, top + this.#rowPx - window.clientHeight), top);
    this.markRows();
    return this.#current !== was;
  }

  refresh() {
    const { rect, pitch, pressable } = this.#list;
    const { scale, usable, node } = this.view;
    Object.assign(this.#window.style, {
      left: `${rect.x * scale}px`,
      top: `${rect.y * scale}px`,
      width: `${rect.width * scale}px`,
      height: `${rect.height * scale}px`,
    });
    if (this.#rowPx !== pitch * scale) this.#followed = null;
    this.#rowPx = pitch * scale;
    this.content.style.height = `${rect.height * scale + this.#range.max * this.#rowPx}px`;
    node.classList.toggle("pressable", pressable && usable);
    this.follow();
  }

  /** Takes up the server's value if that has changed, once the node is in the page. */
  follow() {
    const { value } = this.#range;
    if (!this.#patience && value !== this.#followed && this.#window.isConnected) {
      this.#followed = value;
      const top = value * this.#rowPx;
      if (Math.abs(top - this.#window.scrollTop) >= 1) this.#window.scrollTop = top;
      this.#top = this.#window.scrollTop;
      this.#keepCurrentInView();
    }
    this.#moveBar();
  }

  /** Call when its rows have changed. */
  markRows() {
    const { pressable } = this.#list;
    this.#current = Math.max(Math.min(this.#current, this.#count - 1), 0);
    for (const [index, row] of [...this.content.children].entries()) {
      row.role = pressable ? "option" : "listitem";
      row.ariaSelected = pressable ? String(index === this.#current) : null;
    }
    const current = pressable ? this.content.children[this.#current] : null;
    Object.assign(this.view.node, { ariaActiveDescendantElement: current ?? null });
  }

  get #list() {
    return /** @type {HudList} */ (this.view.described.list);
  }

  get #range() {
    return /** @type {HudRange} */ (this.view.described.range);
  }

  get #count() {
    return this.content.childElementCount;
  }

  #scrolled() {
    this.#moveBar();
    if (this.#window.scrollTop === this.#top) return;
    this.#top = this.#window.scrollTop;
    this.#keepCurrentInView();
    this.#report ||= setTimeout(() => {
      this.#report = 0;
      const value = this.#top / this.#rowPx;
      const slide = { element: this.view.described.name, value };
      // A script may put it back just where it was, which would not look like a change.
      if (this.view.usable && this.send({ slide })) this.#followed = null;
    }, REPORT_MS);
    clearTimeout(this.#patience);
    this.#patience = setTimeout(() => {
      this.#patience = 0;
      this.follow();
    }, PATIENCE_MS);
  }

  #keepCurrentInView() {
    const first = Math.round(this.#top / this.#rowPx);
    const last = Math.round((this.#top + this.#window.clientHeight) / this.#rowPx) - 1;
    this.#current = Math.max(Math.min(this.#current, last), first);
    this.markRows();
  }

  #moveBar() {
    const [{ value, max }, { travel }] = [this.#range, this.view.described];
    const ahead = max ? (this.#window.scrollTop / this.#rowPx - value) / max : 0;
    this.shiftKnob(0, ahead * (travel?.height ?? 0));
  }
}
