// The calls that only the gateway's own pages make. Its api.py is the other end.

/** @import { Scene, Session } from "../stream/wire.js" */
import { GATEWAY, callGateway } from "../stream/calls.js";

/** @returns {Promise<Scene[]>} */
export async function listScenes() {
  return (await (await call("GET", "/api/scenes")).json()).scenes;
}

/** @returns {Promise<Session[]>} */
export async function listSessions() {
  return (await (await call("GET", "/api/sessions")).json()).sessions;
}

/** @typedef {{session: string, error: string}} Build As in builds.py. */

/**
 * @param {string} scene
 * @returns {Promise<Build | null>} Null unless `tailrace up --watch` watches the scene.
 */
export async function getBuild(scene) {
  return (await call("GET", `/api/build?${new URLSearchParams({ scene })}`)).json();
}

/**
 * @param {string} sessionId
 * @param {"pause" | "resume" | "close"} verb
 */
export async function changeSession(sessionId, verb) {
  await call("POST", `${sessionUrl(sessionId)}/${verb}`);
}

/** @param {string} sessionId */
export async function readRecording(sessionId) {
  return (await call("GET", `${sessionUrl(sessionId)}/recording`)).blob();
}

/** @param {Session} session */
export function thumbnailUrl({ id, tick }) {
  return `${sessionUrl(id)}/thumbnail?tick=${tick}`; // a new address is what makes an image reload
}

/** @param {string} sessionId */
function sessionUrl(sessionId) {
  return `/api/sessions/${encodeURIComponent(sessionId)}`;
}

/**
 * @param {"GET" | "POST"} method
 * @param {string} url
 */
function call(method, url) {
  return callGateway(GATEWAY, method, url);
}
