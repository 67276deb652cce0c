/** @import { Control, ControlHost } from "./control.js" */
/** @import { Files } from "./files.js" */
/** @import { HudElement } from "../stream/messages.d.ts" */
import { CONTROLS } from "./controls.js";
import { showPart } from "./parts.js";

const MATRIX_ENTRIES = /** @type {const} */ (["a", "b", "c", "d", "e", "f"]);
const ROLES = new Map([
  ["progress", "progressbar"],
  ["qr", "img"],
  ["slider", "slider"],
  ["stick", "application"],
]);

/**
 * One element's node. It is laid out in CSS pixels, with a transform only for what is left over,
 * because a browser rounds to pixels before it transforms.
 */
export class ElementView {
  node;
  described;
  /** CSS pixels to a unit of its own space, before the transform. */
  scale = 1;
  /** It takes input. */
  usable = false;
  /** @type {Control | undefined} */
  control;
  #files;
  #shown = "";
  #holes = "";
  /** @type {HTMLElement[]} */
  #parts = [];
  /** @type {HTMLElement | undefined} */
  #hit;
  #unseen = document.createElement("span");

  /**
   * @param {HudElement} described
   * @param {Files} files
   * @param {ControlHost} controlHost
   */
  constructor(described, files, controlHost) {
    const { kind } = described;
    this.described = described;
    this.#files = files;
    this.node = document.createElement(kind === "button" || kind === "key" ? "button" : "div");
    this.node.className = "element";
    this.node.dataset.kind = kind;
    this.#unseen.className = "unseen";
    this.#unseen.dir = "auto";
    const Kind = CONTROLS.get(kind);
    this.control = Kind && new Kind(this, controlHost);
  }

  /**
   * @param {HudElement} described
   * @param {boolean} live
   * @param {number} zoom CSS pixels to a unit of the space that it is placed in.
   */
  update(described, live, zoom) {
    const shown = `${live} ${zoom} ${devicePixelRatio}`;
    if (described === this.described && shown === this.#shown) return;
    this.#shown = shown;
    const { name, code } = this.described;
    this.usable = Boolean(this.control) && live && described.enabled;
    if (!this.usable || name !== described.name || code !== described.code) this.control?.release();
    this.described = described;
    this.#place(zoom);
    this.#paint();
    this.#explain();
    this.control?.refresh();
  }

  /**
   * Lets pointers through to the canvas wherever something in front blocks them.
   * @param {string[]} holes A clip-path for each such thing.
   */
  clip(holes) {
    if (holes.join() === this.#holes) return;
    this.#holes = holes.join();
    this.#hit?.remove();
    this.#hit = undefined;
    // Nested clips intersect, and only the innermost takes pointers.
    for (const hole of holes) {
      const around = document.createElement("span");
      around.className = "hit";
      around.style.clipPath = hole;
      if (this.#hit) around.append(this.#hit);
      this.#hit = around;
    }
    if (this.#hit) this.node.append(this.#hit);
    this.node.classList.toggle("occluded", holes.length > 0);
  }

  /** @param {number} zoom */
  #place(zoom) {
    const { toScreen, width, height, cornerRadius } = this.described;
    const [a, b, c, d, e, f] = MATRIX_ENTRIES.map((entry) => toScreen[entry] * zoom);
    const scale = (this.scale = Math.max(Math.hypot(a, b), Math.hypot(c, d)));
    const isPlain = b === 0 && c === 0 && a === d && a > 0;
    const { style } = this.node;
    style.left = isPlain ? `${e}px` : "0";
    style.top = isPlain ? `${f}px` : "0";
    style.transform = isPlain ? "" : `matrix(${[a, b, c, d].map((n) => n / scale)}, ${e}, ${f})`;
    style.width = `${width * scale}px`;
    style.height = `${height * scale}px`;
    style.borderRadius = `${cornerRadius * scale}px`;
  }

  #paint() {
    const { parts, text } = this.described;
    const old = this.#parts;
    this.#parts = parts.map((part, index) => showPart(part, old[index], this.scale, this.#files));
    for (const [index, node] of this.#parts.entries()) {
      if (index >= old.length) this.node.append(node);
      else if (node !== old[index]) old[index].replaceWith(node);
    }
    for (const node of old.slice(parts.length)) node.remove();

    // Words that are drawn in the frame are still there to be read out.
    this.#unseen.textContent = text;
    if (text && !this.described.field && !parts.some((part) => part.text))
      this.node.append(this.#unseen);
    else this.#unseen.remove();
  }

  #explain() {
    const { node, usable } = this;
    const { kind, name, text, label, code, covered, blocksPointer, field, list } = this.described;
    const range = list ? undefined : this.described.range;
    const isButton = node instanceof HTMLButtonElement;
    const listRole = list && (list.pressable ? "listbox" : "list");
    const role = listRole ?? ROLES.get(kind) ?? (label && !isButton && !field ? "img" : "");
    const attributes = {
      "data-name": name,
      role,
      "aria-label": field ? "" : label || (isButton || role ? text || name || code : ""),
      "aria-roledescription": kind === "stick" ? "stick" : "",
      "aria-valuemin": range?.min,
      "aria-valuemax": range?.max,
      "aria-valuenow": range?.value,
      "aria-disabled": this.control && !isButton && !usable ? "true" : "",
      tabindex: usable && !field ? 0 : "",
    };
    for (const [attribute, value = ""] of Object.entries(attributes)) {
      if (value === "") node.removeAttribute(attribute);
      else node.setAttribute(attribute, `${value}`);
    }
    if (isButton) node.disabled = !usable;
    node.inert = covered;
    // A spectator can still scroll a list, for themselves.
    const isWorked = usable || Boolean(list && this.described.enabled);
    node.classList.toggle("takes-pointers", isWorked && blocksPointer);
  }
}
