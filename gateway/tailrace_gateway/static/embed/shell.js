// The inside of the player element: its stage, its notice, and its buttons for full screen and sound.

/** @import { State, StateName } from "../player/state.js" */
import { Chrome } from "./chrome.js";
import { SoundControl } from "./sound-control.js";
import { SPECTATING_STYLE, Spectating } from "./spectating.js";
import { STYLE } from "./style.js";

/**
 * A "chip" is for what passes by itself, and leaves the picture in view. A "card" is for an end.
 * @type {Record<StateName, {form: "none" | "chip" | "card", title: string, advice?: string}>}
 */
const NOTICES = {
  playing: { form: "none", title: "Playing" },
  connecting: { form: "chip", title: "Connecting" },
  paused: { form: "chip", title: "Paused" },
  lost: { form: "chip", title: "Connection lost. Reconnecting" },
  stalled: { form: "chip", title: "Waiting for storage or scripts" },
  waiting: { form: "chip", title: "Waiting for a render worker" },
  finished: { form: "none", title: "The match is over" },
  failed: { form: "card", title: "This session has failed" },
  closed: {
    form: "card",
    title: "This session is closed",
    advice: "Someone closed it, or it expired while nobody was watching.",
  },
  refused: { form: "card", title: "Cannot join" },
};

/** The parts of `<tailrace-player>` around the picture, and the notice that tells its state. */
export class Shell {
  #notice;
  #texts;

  /**
   * @param {HTMLElement} host
   * @param {() => void} takeSeat
   */
  constructor(host, takeSeat) {
    const root = host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [STYLE, SPECTATING_STYLE];
    this.stage = add(root, "div", { id: "stage" });
    this.canvas = add(this.stage, "canvas", {
      part: "picture",
      tabindex: "0",
      role: "application",
      "aria-label": "The scene. Keys go to the game, and Tab leads on.",
    });
    add(root, "slot", {});

    this.chrome = new Chrome(this.canvas);
    this.buttons = add(root, "div", { id: "buttons" });
    this.chrome.add(this.buttons, { edge: "top" });

    const name = "Full screen";
    const button = add(this.buttons, "button", {
      part: "fullscreen",
      "aria-label": name,
      title: name,
    });
    button.hidden = !document.fullscreenEnabled;
    button.addEventListener("click", async () => {
      await (host.matches(":fullscreen") ? document.exitFullscreen() : host.requestFullscreen());
      this.canvas.focus({ preventScroll: true });
    });

    this.sound = new SoundControl(host, add(this.buttons, "div", { part: "sound" }));
    this.chrome.add(this.sound.hint, { edge: "bottom", margin: 14 });

    this.spectating = new Spectating(add(root, "div", { part: "spectating" }), takeSeat);
    this.#notice = add(root, "section", { id: "notice", part: "notice" });
    const status = add(this.#notice, "div", { role: "status" });
    this.#texts = [
      add(status, "h2", { id: "notice-title" }),
      add(status, "p", { id: "notice-advice" }),
      add(status, "pre", { id: "notice-cause" }),
    ];
    add(this.#notice, "slot", { name: "actions" });
  }

  /** @param {State} state */
  show({ name, cause }) {
    const { form, title, advice = "" } = NOTICES[name];
    this.stage.dataset.state = this.#notice.dataset.state = name;
    this.stage.dataset.form = this.#notice.dataset.form = form;
    [title, advice, cause].forEach((text, index) => {
      // The same text is left alone, which keeps a selection and spares a screen reader the repeat.
      if (this.#texts[index].textContent !== text) this.#texts[index].textContent = text;
    });
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {ParentNode} parent
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 */
function add(parent, tag, attributes) {
  const element = parent.appendChild(document.createElement(tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
