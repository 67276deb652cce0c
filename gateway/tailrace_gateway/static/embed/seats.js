// Finding a session and a seat in it, which after a reload are the ones from before.

/** @import { KeptSeat } from "../player/local-seats.js" */
/** @import { Seat } from "../stream/link.js" */
/** @import { Session } from "../stream/messages.d.ts" */
/** @import { Settings } from "./settings.js" */
import { CallError, enterScene, getSession, joinOrCreate } from "../stream/calls.js";

const STORAGE_KEY = "tailrace.seats";
const KEPT_MAX = 32;

/**
 * @typedef {{scene: string, live: boolean, sessionId: string, player: number, viewerId: string,
 *   others?: KeptSeat[]}} Kept `others` are the seats of this machine's gamepads and keyboard.
 *   `player` is 0 for a spectator, who returns only to the session.
 */

/**
 * Call as the page unloads. No sooner, or a duplicated tab would take the seat from this one.
 * @param {Kept} seat
 */
export function keepSeat(seat) {
  store([...stored(), seat].slice(-KEPT_MAX));
}

/**
 * @param {Settings} settings
 * @param {string} request The same for each attempt.
 * @returns {Promise<{session: Session, seat: Seat, others?: KeptSeat[]}>}
 */
export async function findSeat(settings, request) {
  const { gateway, scene, live, player, spectate, params } = settings;
  const wasHere = (/** @type {Kept} */ seat) =>
    seat.scene === scene && seat.live === live && (!player || seat.player === player);
  const earlier = (live && isReloaded() && stored().reverse().find(wasHere)?.sessionId) || "";
  if (!settings.session && !live && (!spectate || settings.role === "shared") && isReloaded()) {
    const kept = claim((seat) => wasHere(seat) && spectate === !seat.player);
    const session = kept && (await getSession(gateway, kept.sessionId).catch(unlessClosed));
    if (kept && session && !isOver(session)) return resumed(session, kept);
  }
  if (settings.match && !settings.session) {
    const { session, player } = await joinOrCreate(gateway, { scene, params, request });
    return { session, seat: { sessionId: session.id, player, spectate: false } };
  }
  const session = await (settings.session
    ? getSession(gateway, settings.session)
    : enterScene(gateway, live ? "live" : "play", { scene, params, request }, earlier));
  const fits = (/** @type {Kept} */ seat) =>
    seat.sessionId === session.id && (spectate ? !seat.player : !player || seat.player === player);
  const kept = claim(fits);
  if (kept && (kept.player || settings.role === "shared")) return resumed(session, kept);
  return { session, seat: { sessionId: session.id, player, spectate } };
}

/**
 * @param {Session} session
 * @param {Kept} kept
 */
function resumed(session, { sessionId, player, viewerId, others }) {
  const seat = player ? { player, viewerId, spectate: false } : { player, spectate: true };
  return { session, seat: { sessionId, ...seat }, others };
}

/** @param {Session} session */
function isOver({ status }) {
  return status === "STATUS_FAILED" || status === "STATUS_FINISHED";
}

/** @param {unknown} error */
function unlessClosed(error) {
  if (error instanceof CallError && error.code === "NOT_FOUND") return null;
  throw error;
}

function isReloaded() {
  const [entry] = performance.getEntriesByType("navigation");
  return entry instanceof PerformanceNavigationTiming && entry.type !== "navigate";
}

/** @param {(seat: Kept) => boolean} fits */
function claim(fits) {
  const seats = stored();
  const claimed = seats.find(fits);
  if (claimed) store(seats.filter((seat) => seat !== claimed));
  return claimed;
}

// A page that is denied storage throws on any use of it. It then only loses its seat on a reload.

/** @returns {Kept[]} */
function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
  } catch {
    return [];
  }
}

/** @param {Kept[]} seats */
function store(seats) {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(seats));
  } catch {}
}
