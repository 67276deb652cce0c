// The player's toolbar, which is put away during play, and the invitation.

/** @import { PlayerElement } from "../embed/element.js" */
/** @import { Session } from "../stream/messages.d.ts" */
import { sessionOf, shellOf } from "../embed/element.js";
import { GATEWAY, TICKET } from "./access.js";
import { sessionPath } from "./address.js";
import { changeSession, createTicket, readRecording } from "./api.js";
import { find, setText } from "./dom.js";

const INVITATION_MS = 12_000;
const TOAST_MS = 2500;
const TOAST_TO_READ_MS = 10_000;
const DOWNLOAD_START_MS = 60_000; // no event says when a browser has finished with a blob's URL

let toastTimer = 0;
let invitationTimer = 0;

/** @param {PlayerElement} element */
export function attachToolbar(element) {
  const top = find("#top", HTMLElement);
  const pause = find("#pause", HTMLButtonElement);
  const debug = find("#debug", HTMLButtonElement);

  /**
   * @param {string} selector
   * @param {(session: Session) => Promise<void>} action
   */
  const onPress = (selector, action) => {
    find(selector, HTMLButtonElement).addEventListener("click", () => {
      const session = sessionOf(element);
      if (session) action(session).catch((error) => toast(error.message, TOAST_TO_READ_MS));
    });
  };
  onPress("#copy", copyLink);
  onPress("#invite", (session) => copyLink(session).then(closeToolbar));
  onPress("#save", saveRecording);
  onPress("#pause", (session) => changeSession(session.id, isPaused(session) ? "resume" : "pause"));
  onPress("#full", toggleFullScreen);
  find("#full", HTMLElement).hidden = !document.fullscreenEnabled;
  debug.addEventListener("click", () => {
    debug.ariaPressed = String(element.toggleAttribute("debug"));
  });

  element.addEventListener("statechange", () => {
    const session = sessionOf(element);
    if (session === null) return;
    top.hidden = false;
    if (element.state === "playing") invitationTimer ||= setTimeout(closeInvitation, INVITATION_MS);
    setText("#scene-name", session.scene.name);
    const isShared = element.hasAttribute("shared");
    setText("#seat", isShared ? "Shared screen" : seatInWords(element.seat, session));
    const mayPause =
      (element.seat || (isShared && !TICKET)) && !(TICKET && session.scene.players > 1);
    pause.hidden = session.mode === "MODE_STEPPED" || !mayPause;
    pause.ariaLabel = pause.title = isPaused(session) ? "Resume" : "Pause";
    pause.classList.toggle("resumes", isPaused(session));
  });

  // The grip stands on the element's own button for full screen, which this page hides.
  const [grip, { buttons, chrome }] = [find("#grip", HTMLElement), shellOf(element)];
  buttons.firstElementChild?.removeAttribute("hidden");
  buttons.addEventListener("placed", () => {
    for (const name of ["--x", "--y"]) {
      grip.style.setProperty(name, buttons.style.getPropertyValue(name));
    }
  });
  chrome.add(find("#invitation", HTMLElement), { edge: "bottom", margin: 12 });
  grip.addEventListener("click", () => {
    if (top.classList.contains("open")) closeToolbar();
    else top.classList.add("open");
  });
  // After a click the keys belong to the game again. A press by keyboard has a `detail` of 0.
  top.addEventListener("click", (event) => {
    const selects = event.target instanceof Element && event.target.closest("p");
    if (event.detail > 0 && !selects) element.focus();
  });
  element.addEventListener("pointerdown", closeToolbar, { capture: true });
  element.addEventListener("keydown", (event) => event.key === "Tab" || closeToolbar());
}

/**
 * Shows the link to a new session, until play begins.
 * @param {Session} session
 */
export async function invite(session) {
  const link = await linkTo(session).catch(() => null);
  if (link === null) return;
  const verb = session.scene.players > 1 ? "play" : "watch";
  setText("#invitation-title", `Invite others to ${verb}`);
  setText("#invitation-link", link);
  find("#invitation", HTMLElement).hidden = false;
}

function closeInvitation() {
  clearTimeout(invitationTimer);
  find("#invitation", HTMLElement).hidden = true;
}

function closeToolbar() {
  closeInvitation();
  find("#top", HTMLElement).classList.remove("open");
}

/** @param {Session} session */
function isPaused({ status }) {
  return status === "STATUS_PAUSED";
}

/**
 * It never holds this page's own token. Whoever came by a ticket passes that on.
 * @param {Session} session
 */
async function linkTo({ id }) {
  const ticket = TICKET || (GATEWAY.token && (await createTicket(id)));
  return location.origin + sessionPath(id) + (ticket && `#ticket=${ticket}`);
}

/** Of the whole page, so that the toolbar comes along. */
async function toggleFullScreen() {
  if (document.fullscreenElement) await document.exitFullscreen();
  else await document.documentElement.requestFullscreen();
  closeToolbar();
}

/**
 * @param {number | null} seat
 * @param {Session} session
 */
function seatInWords(seat, { mode }) {
  if (seat === null) return "";
  const role = seat === 0 ? "Spectating" : `Player ${seat}`;
  return mode === "MODE_STEPPED" ? `${role} · stepped` : role;
}

/** @param {Session} session */
async function copyLink(session) {
  const link = await linkTo(session);
  try {
    await navigator.clipboard.writeText(link);
    toast("Link copied", TOAST_MS);
  } catch {
    // Outside a secure context there is no clipboard, so the link is left ready to copy by hand.
    toast(link, TOAST_TO_READ_MS);
    getSelection()?.selectAllChildren(find("#toast", HTMLElement));
  }
}

/** @param {Session} session */
async function saveRecording({ id, scene }) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await readRecording(id));
  link.download = `${scene.name}.trec`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_START_MS);
}

/**
 * @param {string} text
 * @param {number} durationMs
 */
function toast(text, durationMs) {
  setText("#toast", text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText("#toast", ""), durationMs);
}
