// The player's page: finds the session that the address names, and plays it.

/** @import { State } from "../player/state.js" */
/** @import { Session } from "../stream/wire.js" */
import { Player } from "../player/player.js";
import { endedBy } from "../player/state.js";
import { Backoff } from "../stream/backoff.js";
import { randomId } from "../stream/wire.js";
import { playPath, readAddress, sessionPath } from "./address.js";
import { CallError, enterScene, getBuild, getSession } from "./api.js";
import { addErrorPanel, followBuilds } from "./builds.js";
import { find, setText } from "./dom.js";
import { offerRestart, showState } from "./notice.js";
import { attachOverlay } from "./overlay.js";
import { succession } from "./succession.js";
import { attachToolbar } from "./toolbar.js";

/** @typedef {ReturnType<typeof readAddress>} Address */

/**
 * @template T
 * @param {() => Promise<T>} call
 */
async function untilAnswered(call) {
  const backoff = new Backoff();
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof CallError && error.code === "UNAVAILABLE")) throw error;
      showState({ name: "lost", cause: error.message });
      await new Promise((resolve) => setTimeout(resolve, backoff.nextMs()));
    }
  }
}

/** @param {Address} address */
function findSession({ way, name }) {
  const request = randomId();
  return untilAnswered(() =>
    way === "session" ? getSession(name) : enterScene(way, name, request),
  );
}

/**
 * Returns what moves the page to another session. The picture stays until that one has its own.
 * @param {Address} address
 * @param {Session} session
 * @param {(state: State) => void} show
 */
function play({ way, player: seat, spectate, codec, framePixels }, session, show) {
  if (way === "play") history.replaceState(null, "", sessionPath(session.id) + location.search);
  document.title = `${session.scene.name} · Tailrace`;
  document.body.dataset.session = session.id;
  offerRestart((way === "live" ? location.pathname : playPath(session.scene)) + location.search);

  const canvas = find("canvas", HTMLCanvasElement);
  const place = { sessionId: session.id, player: seat, spectate };
  const { player, replace } = succession(new Player(canvas, place, { codec, framePixels }));
  player.addEventListener("change", () => {
    document.body.dataset.codec = player.codec;
    if (player.seat !== null) document.body.dataset.player = String(player.seat);
    show(player.state);
  });
  attachToolbar(player, session, canvas);
  attachOverlay(player);
  canvas.focus();

  window.addEventListener("pagehide", () => player.leave());
  // A page that comes back from the browser's cache has left its session.
  window.addEventListener("pageshow", (event) => event.persisted && location.reload());

  return (/** @type {Session} */ next) => {
    Object.assign(session, next); // the toolbar holds this object
    document.body.dataset.session = next.id;
    setText("#scene-name", next.scene.name);
    // Windows keep their roles, whichever of them gets there first.
    const held = player.seat ?? place.player;
    place.spectate ||= player.seat === 0;
    place.player = held <= next.scene.players ? held : 0;
    const { debug } = player;
    replace(() => new Player(canvas, { ...place, sessionId: next.id }, { codec, framePixels }));
    player.debug = debug;
  };
}

/**
 * Plays a scene that `tailrace up --watch` watches, and moves to the session of each good save.
 * @param {Address} address
 * @param {import("./api.js").Build} build
 */
async function playBuilds(address, build) {
  const showError = addErrorPanel();
  let failure = "";
  let moved = false;
  /** @param {State} state */
  const show = (state) => {
    failure = state.name === "failed" ? state.cause : "";
    showError(build.error || failure);
    showState(state, state.name === "failed" || (moved && state.name === "connecting"));
  };

  /** @type {ReturnType<typeof play> | undefined} */
  let move;
  try {
    const lastGood = build.error && build.session;
    move = play(address, await (lastGood ? getSession(lastGood) : findSession(address)), show);
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    show({ name: "failed", cause: error.message });
  }
  await followBuilds(address.name, async (latest) => {
    const next = latest.session && latest.session !== build.session;
    const session = next ? await getSession(latest.session) : null;
    build = latest;
    if (session && move) {
      moved = true;
      move(session);
    } else if (session) {
      move = play(address, session, show);
    }
    showError(build.error || failure);
  });
}

/** @type {Address | undefined} */
let address;
try {
  address = readAddress(location);
  const { way, name } = address;
  const build = way === "live" ? await untilAnswered(() => getBuild(name)) : null;
  if (build) await playBuilds(address, build);
  else play(address, await findSession(address), showState);
} catch (error) {
  if (!(error instanceof Error)) throw error;
  // For a scene, NOT_FOUND means a wrong name and not a session that has closed.
  const aboutSession =
    error instanceof CallError && (address?.way === "session" || error.code === "ABORTED");
  showState(aboutSession ? endedBy(error) : { name: "refused", cause: error.message });
}
