/** @import { Gateway } from "../stream/calls.js" */
/** @import { Hud as HudMessage, HudElement } from "../stream/messages.d.ts" */
/** @import { Actor } from "./control.js" */
import { ElementView } from "./element.js";
import { extentsOf } from "./extents.js";
import { Files } from "./files.js";
import { List } from "./list.js";
import { Menu } from "./menu.js";
import { SHEET } from "./stylesheet.js";
import { clipOccludedControls } from "./occlusion.js";

/** A session's screens as elements of the page, over the picture. */
export class Hud {
  menu = new Menu();
  #host;
  #shadow;
  #files;
  #controlHost;
  #view = document.createElement("div");
  /** @type {Map<string, ElementView>} By key, from back to front. */
  #elements = new Map();
  /** @type {Omit<HudMessage, "tick" | "viewportVersion">} */
  #screens = { width: 0, height: 0, modal: false, elements: [], places: [] };
  #hostSize = { width: 0, height: 0 };
  #live = true;
  /** @type {HTMLElement[]} */
  #followers = [];
  /** The name of the control that had the focus when a modal screen covered it. */
  #opener = "";

  /**
   * @param {HTMLElement} host Empty, positioned, and exactly over the canvas, which is its sibling.
   * @param {object} options
   * @param {Actor} options.actor
   * @param {Gateway} options.gateway Where the session's images and fonts come from.
   * @param {string} options.sessionId
   * @param {AbortSignal} options.signal
   */
  constructor(host, { actor, gateway, sessionId, signal }) {
    this.#host = host;
    this.#files = new Files(gateway, sessionId, signal);
    this.#controlHost = { actor, files: this.#files, focusGame: () => this.#focusGame() };
    this.#shadow = host.shadowRoot ?? host.attachShadow({ mode: "open" });
    this.#shadow.adoptedStyleSheets = [SHEET];
    const frame = document.createElement("div");
    frame.className = "window";
    this.#view.className = "view";
    frame.append(this.#view);
    this.#shadow.replaceChildren(frame);

    const sizes = new ResizeObserver(([{ contentRect }]) => {
      this.#hostSize = contentRect;
      this.#stretch();
    });
    sizes.observe(host);
    signal.addEventListener("abort", () => {
      this.releaseAll();
      sizes.disconnect();
      frame.remove();
    });
    this.#followPixelRatio(signal);
  }

  /** @param {HudMessage} message With every element in order. */
  show(message) {
    const before = this.#screens;
    this.#screens = message;
    this.#stretch();
    if (message.elements !== before.elements || message.modal !== before.modal) this.#update();
    // This comes in the same task as its frame, so the two are painted together.
    const snapped = (/** @type {number} */ px) =>
      Math.round(px * devicePixelRatio) / devicePixelRatio;
    for (const [index, { style }] of this.#followers.entries()) {
      const [x, y] = message.places.slice(2 * index, 2 * index + 2).map(snapped);
      style.translate = `${x}px ${y}px`;
    }
  }

  /** @param {boolean} live False for a spectator, whose controls do nothing. */
  set live(live) {
    if (live === this.#live) return;
    this.#live = live;
    this.#update();
  }

  /** Where it has something to see or to reach. */
  get extents() {
    return extentsOf(this.#screens);
  }

  /** Call when an actor's values have changed. */
  refresh() {
    this.#update();
  }

  /** Lets go of every stick and key that is held. */
  releaseAll() {
    for (const view of this.#elements.values()) view.control?.release();
  }

  #update() {
    const old = this.#elements;
    const focused = [...old.values()].find((view) =>
      view.node.contains(this.#shadow.activeElement),
    );
    this.#elements = new Map();
    for (const described of this.#screens.elements) {
      let view = old.get(described.key);
      if (view?.described.kind === described.kind) old.delete(described.key);
      else view = new ElementView(described, this.#files, this.#controlHost);
      this.#elements.set(described.key, view);
      const zoom = this.#elements.get(described.parent)?.scale ?? 1;
      view.update(withOwnValue(described, view.control?.actor), this.#live, zoom);
    }
    for (const view of old.values()) {
      view.control?.release();
      view.usable = false;
      view.node.remove();
    }

    // A node that is moved loses its focus and its pointer, so those in place are left alone.
    const views = [...this.#elements.values()];
    /** @type {Map<Node, ChildNode | null>} */
    const nexts = new Map();
    for (const { node, described } of views) {
      const parent = this.#elements.get(described.parent);
      const box = parent?.control instanceof List ? parent.control.content : parent?.node;
      const into = box ?? this.#view;
      const next = nexts.has(into) ? (nexts.get(into) ?? null) : into.firstChild;
      if (node !== next) into.insertBefore(node, next);
      nexts.set(into, node.nextSibling);
    }
    for (const { control } of views) {
      if (!(control instanceof List)) continue;
      control.follow();
      control.markRows();
    }
    this.#followers = views.flatMap((it) => (it.described.kind === "follower" ? [it.node] : []));
    clipOccludedControls(views);
    this.menu.update(this.#screens.modal ? views : []);
    if (focused && !focused.usable) this.#refocus(focused, views);
  }

  /**
   * Only a modal screen is handed the focus unasked. Elsewhere a button would take Space from
   * a game that has just begun.
   * @param {ElementView} lost It had the focus, and has gone or is of no use now.
   * @param {ElementView[]} views
   */
  #refocus(lost, views) {
    const usable = views.filter((view) => view.usable);
    const named = (/** @type {string} */ name) =>
      name ? usable.find((view) => view.described.name === name) : undefined;
    const { name, covered } = lost.described;
    const heir =
      named(name) ?? named(this.#opener) ?? (this.#screens.modal ? usable[0] : undefined);
    if (!this.#screens.modal) this.#opener = "";
    else if (covered) this.#opener ||= name;
    if (heir) heir.control?.focus();
    else this.#focusGame();
  }

  #focusGame() {
    this.#host.parentNode?.querySelector("canvas")?.focus({ preventScroll: true });
  }

  /** Until the server has laid out for a new size, the old picture is stretched over it. */
  #stretch() {
    const { width, height } = this.#screens;
    const [x, y] = [this.#hostSize.width / width, this.#hostSize.height / height];
    const matches = Math.abs(x - 1) * width < 0.1 && Math.abs(y - 1) * height < 0.1;
    this.#view.style.transform = matches || !(x > 0 && width > 0) ? "" : `scale(${x}, ${y})`;
  }

  /**
   * Images and borders are made for the screen's own pixels, which zooming changes.
   * @param {AbortSignal} signal
   */
  #followPixelRatio(signal) {
    const changed = () => {
      this.#update();
      this.#followPixelRatio(signal);
    };
    const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    query.addEventListener("change", changed, { once: true, signal });
  }
}

/**
 * On a shared screen, a control shows the value of the player who last used it.
 * @param {HudElement} described
 * @param {Actor | undefined} actor
 * @returns {HudElement}
 */
function withOwnValue(described, actor) {
  const own = actor?.values?.get(described.key);
  if (own?.width !== described.width || own.height !== described.height) return described;
  if (own.range?.max !== described.range?.max) return described; // a list with other rows
  return { ...described, parts: own.parts, text: own.text, range: own.range, field: own.field };
}
