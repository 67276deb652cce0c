// The player's toolbar, which fades while nobody reaches for it.

/** @import { Player } from "../player/player.js" */
/** @import { Session } from "../stream/wire.js" */
import { sessionPath } from "./address.js";
import { changeSession, readRecording } from "./api.js";
import { find, setText } from "./dom.js";
import { attachEvents } from "./events.js";

const IDLE_MS = 3000;
const TOAST_MS = 2500;
const TOAST_TO_READ_MS = 10_000;
const REACH_PX = 32; // how far below the faded toolbar a tap still brings it back
const DOWNLOAD_START_MS = 60_000; // no event says when a browser has finished with a blob's URL

let toastTimer = 0;

/**
 * @param {Player} player
 * @param {Session} session
 * @param {HTMLCanvasElement} canvas
 */
export function attachToolbar(player, session, canvas) {
  const toolbar = find("#toolbar", HTMLElement);
  const pause = find("#pause", HTMLButtonElement);
  const debug = find("#debug", HTMLButtonElement);
  const isPaused = () => player.session?.status === "STATUS_PAUSED";

  setText("#scene-name", session.scene.name);
  onPress("#copy", () => copyLink(session));
  onPress("#save", () => saveRecording(session));
  onPress("#pause", () => changeSession(session.id, isPaused() ? "resume" : "pause"));
  debug.addEventListener("click", () => {
    player.debug = !player.debug;
    debug.ariaPressed = String(player.debug);
  });
  player.addEventListener("change", () => {
    setText("#seat", seatInWords(player.seat, session));
    pause.hidden = session.mode === "MODE_STEPPED" || !player.seat;
    pause.ariaLabel = pause.title = isPaused() ? "Resume" : "Pause";
    pause.classList.toggle("resumes", isPaused());
  });
  // After a click the keys belong to the game again. A press by keyboard has a `detail` of 0.
  toolbar.addEventListener("click", (event) => event.detail > 0 && canvas.focus());
  fadeWhenIdle(toolbar, player);
  attachEvents(player);
  toolbar.hidden = false;
}

/**
 * @param {HTMLElement} toolbar
 * @param {Player} player
 */
function fadeWhenIdle(toolbar, player) {
  let timer = 0;
  const wake = () => {
    toolbar.classList.remove("idle");
    clearTimeout(timer);
    timer = setTimeout(() => toolbar.classList.add("idle"), IDLE_MS);
  };
  // Play does not wake it: neither a drag, nor a tap elsewhere.
  window.addEventListener("pointermove", (event) => event.buttons === 0 && wake());
  window.addEventListener("click", (event) => {
    if (event.clientY < toolbar.getBoundingClientRect().bottom + REACH_PX) wake();
  });
  player.addEventListener("change", wake);
}

/**
 * @param {string} selector
 * @param {() => Promise<void>} action
 */
function onPress(selector, action) {
  find(selector, HTMLButtonElement).addEventListener("click", () => {
    action().catch((error) => toast(error.message, TOAST_TO_READ_MS));
  });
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
async function copyLink({ id }) {
  const link = location.origin + sessionPath(id);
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
