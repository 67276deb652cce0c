// The player's page: a <tailrace-player> for the session that the address names, and a toolbar.

/** @import { Build } from "./api.js" */
import { PlayerElement, playerOf, sessionOf } from "../embed/element.js";
import { getSession, untilAnswered } from "../stream/calls.js";
import { GATEWAY, TICKET } from "./access.js";
import { playPath, readAddress, sessionPath } from "./address.js";
import { getBuild } from "./api.js";
import { addErrorPanel, followBuilds } from "./builds.js";
import { find } from "./dom.js";
import { attachOverlay } from "./overlay.js";
import { followProgress } from "./progress.js";
import { attachToolbar, invite } from "./toolbar.js";

const { way, name, options, params } = readAddress(location);
const element = new PlayerElement();

/** Keeps the page's address, title and dataset in step with the player. */
function reflect() {
  const { dataset } = document.body;
  const [session, player] = [sessionOf(element), playerOf(element)];
  dataset.state = element.state;
  if (player) dataset.codec = player.codec;
  if (element.seat !== null) dataset.player = String(element.seat);
  if (session === null || session.id === dataset.session) return;

  dataset.session = session.id;
  document.title = `${session.scene.name} · Tailrace`;
  const restart = find("#restart", HTMLAnchorElement);
  const staysPut = way === "live" || way === "match";
  restart.href = (staysPut ? location.pathname : playPath(session.scene)) + location.search;
  restart.hidden = Boolean(TICKET);
  if (way === "play") {
    history.replaceState(null, "", sessionPath(session.id) + location.search);
    // A shared screen and a controller are invited to by the scene's own code.
    if (!element.matches("[shared], [controller]")) invite(session);
  }
}

/** The console's way to a game's scripts: `tailrace.send(name, data)`, and "tailrace" events. */
function attachEvents() {
  Object.assign(window, { tailrace: { send: element.send.bind(element) } });
  element.addEventListener("emit", (event) => {
    const { detail } = /** @type {CustomEvent} */ (event);
    window.dispatchEvent(new CustomEvent("tailrace", { detail }));
  });
}

/**
 * Under `tailrace up --watch`, moves to the session of each good save, and shows each bad one.
 * The picture stays until the next session has its own.
 * @param {Build} build
 */
function followSaves(build) {
  const showError = addErrorPanel();
  let moved = false;
  const show = () => {
    const failed =
      element.state === "failed" || (element.state === "refused" && !element.sessionId);
    showError(build.error || (failed ? element.cause : ""));
    element.classList.toggle("quiet", failed || (moved && element.state === "connecting"));
  };
  element.addEventListener("statechange", show);
  if (build.error && build.session) element.setAttribute("session", build.session);

  return followBuilds(name, async (latest) => {
    if (latest.session && latest.session !== build.session) {
      const { id, scene } = await getSession(GATEWAY, latest.session);
      // Windows keep their roles, whichever of them gets there first.
      const seat = element.seat ?? Number(element.getAttribute("player"));
      const hasRole = element.hasAttribute("shared") || element.hasAttribute("controller");
      if (element.seat === 0 && !hasRole) element.toggleAttribute("spectate", true);
      if (seat && seat <= scene.players) element.setAttribute("player", String(seat));
      else element.removeAttribute("player");
      element.setAttribute("session", id);
      moved = true;
    }
    build = latest;
    show();
  });
}

element.setAttribute(way === "session" ? "session" : "scene", name);
element.toggleAttribute("live", way === "live");
element.toggleAttribute("match", way === "match");
if (params) element.setAttribute("params", params);
if (GATEWAY.token) element.setAttribute("token", GATEWAY.token);
window.addEventListener("hashchange", () => element.setAttribute("token", GATEWAY.token));
for (const [key, value] of options) element.setAttribute(key, value);
element.append(find("#actions", HTMLTemplateElement).content);
element.addEventListener("statechange", reflect);
attachToolbar(element);
// A ticket opens its session, and nothing else.
for (const root of TICKET ? [document, element] : []) {
  for (const item of root.querySelectorAll('a[href="/"], #save, #debug')) {
    item.toggleAttribute("hidden", true);
  }
}
attachOverlay(element);
attachEvents();

const lost = () => (document.body.dataset.state = "lost");
// If that is refused, so is the player, which says why.
const build = way === "live" && (await untilAnswered(() => getBuild(name), lost).catch(() => null));
const following = build && followSaves(build);
document.body.prepend(element);
element.focus();
await Promise.all([following, followProgress(element, way === "session" ? "the session" : name)]);
