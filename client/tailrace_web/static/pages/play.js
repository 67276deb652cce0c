// The player's page: finds the session that the address names, and plays it.

/** @import { Session } from "../stream/wire.js" */
import { Player } from "../player/player.js";
import { endedBy } from "../player/state.js";
import { Backoff } from "../stream/backoff.js";
import { randomId } from "../stream/wire.js";
import { playPath, readAddress, sessionPath } from "./address.js";
import { CallError, enterScene, getSession } from "./api.js";
import { find } from "./dom.js";
import { offerRestart, showState } from "./notice.js";
import { attachOverlay } from "./overlay.js";
import { attachToolbar } from "./toolbar.js";

/** @typedef {ReturnType<typeof readAddress>} Address */

/**
 * @param {Address} address
 * @returns {Promise<Session>}
 */
async function findSession({ way, name }) {
  const request = randomId();
  const backoff = new Backoff();
  for (;;) {
    try {
      return await (way === "session" ? getSession(name) : enterScene(way, name, request));
    } catch (error) {
      if (!(error instanceof CallError && error.code === "UNAVAILABLE")) throw error;
      showState({ name: "lost", cause: error.message });
      await new Promise((resolve) => setTimeout(resolve, backoff.nextMs()));
    }
  }
}

/**
 * @param {Address} address
 * @param {Session} session
 */
function play({ way, player: seat, spectate, codec, framePixels }, session) {
  if (way === "play") history.replaceState(null, "", sessionPath(session.id) + location.search);
  document.title = `${session.scene.name} · Tailrace`;
  document.body.dataset.session = session.id;
  offerRestart((way === "live" ? location.pathname : playPath(session.scene)) + location.search);

  const canvas = find("canvas", HTMLCanvasElement);
  const place = { sessionId: session.id, player: seat, spectate };
  const player = new Player(canvas, place, { codec, framePixels });
  player.addEventListener("change", () => {
    document.body.dataset.codec = player.codec;
    if (player.seat !== null) document.body.dataset.player = String(player.seat);
    showState(player.state);
  });
  attachToolbar(player, session, canvas);
  attachOverlay(player);
  canvas.focus();

  window.addEventListener("pagehide", () => player.leave());
  // A page that comes back from the browser's cache has left its session.
  window.addEventListener("pageshow", (event) => event.persisted && location.reload());
}

/** @type {Address | undefined} */
let address;
try {
  address = readAddress(location);
  play(address, await findSession(address));
} catch (error) {
  if (!(error instanceof Error)) throw error;
  // For a scene, NOT_FOUND means a wrong name and not a session that has closed.
  const aboutSession =
    error instanceof CallError && (address?.way === "session" || error.code === "ABORTED");
  showState(aboutSession ? endedBy(error) : { name: "refused", cause: error.message });
}
