// Says the player's state in words.

/** @import { State, StateName } from "../player/state.js" */
import { find, setText } from "./dom.js";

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
  failed: { form: "card", title: "This session has failed" },
  closed: {
    form: "card",
    title: "This session is closed",
    advice: "Someone closed it, or it expired while nobody was watching.",
  },
  refused: { form: "card", title: "Cannot join" },
};

/**
 * @param {State} state
 * @param {boolean} quietly Leaves the picture clear.
 */
export function showState({ name, cause }, quietly = false) {
  const { form, title, advice = "" } = NOTICES[name];
  document.body.dataset.state = name;
  find("#notice", HTMLElement).dataset.form = quietly ? "none" : form;
  setText("#notice-title", title);
  setText("#notice-advice", advice);
  setText("#notice-cause", cause);
}

/** @param {string} url Where a card's "Start again" leads. */
export function offerRestart(url) {
  const link = find("#restart", HTMLAnchorElement);
  link.href = url;
  link.hidden = false;
}
