// The start page's cards.

/** @import { Scene, Session } from "../stream/messages.d.ts" */
/** @import { Pictured } from "./api.js" */
import { playPath, sessionPath } from "./address.js";
import { find, setText } from "./dom.js";
import { loadThumbnail } from "./thumbnails.js";

const STATUS_WORDS = {
  STATUS_UNSPECIFIED: "",
  STATUS_RUNNING: "Running",
  STATUS_IDLE: "Idle",
  STATUS_PAUSED: "Paused",
  STATUS_STALLED: "Stalled",
  STATUS_FAILED: "Failed",
  STATUS_FINISHED: "Finished",
};

/**
 * A list whose cards are updated in place, so that a refresh keeps the focus and the pictures.
 * @template Item
 */
export class CardList {
  #list;
  #template;
  #fill;
  /** @type {Map<string, HTMLElement>} */
  #cards = new Map();

  /**
   * @param {string} listSelector
   * @param {string} templateSelector
   * @param {(card: HTMLElement, item: Item) => void} fill
   */
  constructor(listSelector, templateSelector, fill) {
    this.#list = find(listSelector, HTMLElement);
    this.#template = find("li", HTMLElement, find(templateSelector, HTMLTemplateElement).content);
    this.#fill = fill;
  }

  /** @param {Map<string, Item>} items In order, each under a key that stays its own. */
  show(items) {
    for (const [key, card] of this.#cards) {
      if (items.has(key)) continue;
      card.remove();
      this.#cards.delete(key);
    }
    let next = this.#list.firstElementChild;
    for (const [key, item] of items) {
      const card = this.#cards.get(key) ?? document.importNode(this.#template, true);
      this.#cards.set(key, card);
      card.dataset.key = key;
      if (card === next) next = card.nextElementSibling;
      else this.#list.insertBefore(card, next);
      this.#fill(card, item);
    }
  }
}

/**
 * @param {HTMLElement} card
 * @param {Scene & Pictured} scene
 */
export function fillScene(card, scene) {
  find("a", HTMLAnchorElement, card).href = playPath(scene);
  const shared = find(".shared", HTMLAnchorElement, card);
  shared.href = `${playPath(scene)}?shared`;
  shared.hidden = !scene.hasControllers;
  setText(".name", scene.name, card);
  setText(".description", scene.description, card);
  setText(".facts", `${count(scene.players, "seat")} · ${scene.tickHz} Hz`, card);
  card.style.setProperty("--hue", String(hueOf(scene.name)));
  loadThumbnail(find("img", HTMLImageElement, card), scene.preview);
}

/**
 * @param {HTMLElement} card
 * @param {Session & Pictured} session
 */
export function fillSession(card, session) {
  const { scene, status, players, viewers } = session;
  const stepped = session.mode === "MODE_STEPPED" && status === "STATUS_IDLE";
  const facts = [`${players.length} of ${count(scene.players, "player")}`];
  if (viewers > players.length) facts.push(`${viewers - players.length} watching`);
  facts.push(`tick ${Number(session.tick).toLocaleString("en")}`);

  card.dataset.status = status;
  find("a", HTMLAnchorElement, card).href = sessionPath(session.id);
  find(".close", HTMLElement, card).ariaLabel = `Close this session of ${scene.name}`;
  setText(".name", scene.name, card);
  setText(".status", stepped ? "Stepped" : STATUS_WORDS[status], card);
  setText(".facts", facts.join(" · "), card);
  setText(".cause", session.cause, card);
  const image = find("img", HTMLImageElement, card);
  if (status !== "STATUS_FAILED") loadThumbnail(image, session.preview);
}

/**
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * Gives each scene's card a colour of its own, between green and violet.
 * @param {string} name
 */
function hueOf(name) {
  let hash = 7;
  for (const letter of name) hash = (hash * 31 + letter.charCodeAt(0)) % 9973;
  return 160 + (hash % 130);
}
