/** @import { ControlHost } from "./control.js" */
/** @import { ElementView } from "./element.js" */
/** @import { HudField } from "../stream/messages.d.ts" */
import { Control } from "./control.js";

const UNZOOMED_PX = 16; // iOS zooms the page to a field whose font is smaller
const COMPOSING_KEY = 229; // Safari ends a composition before the Enter that confirms it

/** A real text field. What is typed in it is newer than the server's, until a script sets it. */
export class Field extends Control {
  #input = document.createElement("input");
  #files;
  /** @type {number | null} */
  #revision = null;
  /** What the session has, or will once all that was sent arrives. */
  #sent = "";
  #isComposing = false;
  #hasTyped = false;

  /**
   * @param {ElementView} view
   * @param {ControlHost} controlHost
   */
  constructor(view, controlHost) {
    super(view, controlHost, { isDraggable: false });
    this.#files = controlHost.files;
    const input = view.node.appendChild(this.#input);
    Object.assign(input, { type: "text", dir: "auto", autocomplete: "off", spellcheck: false });
    input.addEventListener("compositionstart", () => (this.#isComposing = true));
    input.addEventListener("compositionend", () => {
      this.#isComposing = false;
      this.#edited();
    });
    input.addEventListener("input", () => this.#edited());
    input.addEventListener("keydown", (event) => {
      event.stopPropagation();
      if (event.isComposing || event.keyCode === COMPOSING_KEY) return;
      if (event.key === "Enter" && !event.repeat) this.#submit();
      // A phone has no Escape, so Enter closes its keyboard, but for a chat, which goes on.
      const hasKeys = !matchMedia("(pointer: coarse)").matches;
      const isDone = event.key === "Enter" && !hasKeys && !this.#field.clearOnSubmit;
      if (isDone || event.key === "Escape") controlHost.focusGame();
    });
    view.node.addEventListener("mousedown", (event) => {
      if (event.target === input) return;
      event.preventDefault(); // it is on the padding
      this.focus();
    });
  }

  focus() {
    this.#input.focus({ preventScroll: true });
  }

  activate() {
    if (this.#input.matches(":focus")) this.#submit();
    else this.focus();
  }

  refresh() {
    const { scale, usable, described } = this.view;
    const { rect, placeholder, revision, fontIds, fontSize, color, align } = this.#field;
    const input = this.#input;
    const shrink = Math.min((fontSize * scale) / UNZOOMED_PX, 1);
    Object.assign(input.style, {
      left: `${rect.x * scale}px`,
      top: `${rect.y * scale}px`,
      width: `${(rect.width * scale) / shrink}px`,
      height: `${(rect.height * scale) / shrink}px`,
      scale: `${shrink}`,
      fontSize: `${(fontSize * scale) / shrink}px`,
      fontFamily: this.#files.family(...fontIds),
      color,
      textAlign: align,
    });
    input.placeholder = placeholder;
    input.ariaLabel = described.label || placeholder || described.name;
    input.enterKeyHint = this.#field.clearOnSubmit ? "send" : "done";
    input.disabled = !usable;
    if (revision !== this.#revision || !usable) {
      if (input.value !== described.text) input.value = described.text;
      // What was typed meanwhile may yet reach the session, and would then differ from this.
      if (this.#hasTyped && usable && this.#sent !== described.text) this.#send(false);
      this.#sent = described.text;
      this.#hasTyped = false;
    }
    this.#revision = revision;
  }

  get #field() {
    return /** @type {HudField} */ (this.view.described.field);
  }

  /** As the session will have it. */
  get #text() {
    return [...oneLine(this.#input.value)].slice(0, this.#field.maxLength).join("");
  }

  /** Android's keyboards compose every word, so a composition is sent as it goes, but left alone. */
  #edited() {
    const input = this.#input;
    if (!this.#isComposing && input.value !== this.#text) {
      // What is over the limit goes from before the caret, as that is what was just put in.
      const caret = input.selectionEnd ?? input.value.length;
      const after = [...oneLine(input.value.slice(caret))].slice(0, this.#field.maxLength);
      const room = this.#field.maxLength - after.length;
      const before = [...oneLine(input.value.slice(0, caret))].slice(0, room).join("");
      input.value = before + after.join("");
      input.setSelectionRange(before.length, before.length);
    }
    this.#hasTyped = true;
    if (this.#text !== this.#sent) this.#send(false);
  }

  #submit() {
    if (!this.#send(true)) return;
    this.#hasTyped = this.#field.clearOnSubmit;
    if (this.#field.clearOnSubmit) this.#input.value = this.#sent = "";
  }

  /** @param {boolean} submit */
  #send(submit) {
    const text = this.#text;
    const taken = this.send({ text: { element: this.view.described.name, text, submit } });
    if (taken) this.#sent = text;
    return taken;
  }
}

/**
 * As `one_line` on the server. A message with half a surrogate pair would be refused.
 * @param {string} text
 */
function oneLine(text) {
  return text
    .replace(/\r\n|[\t\n\v\f\r\x85\u2028\u2029]/g, " ")
    .replace(/\p{Cc}/gu, "")
    .replace(/\p{Cs}/gu, "\ufffd");
}
