// The gateway's calls. Its api.py is the other end.

/** @import { Scene, Session } from "../stream/wire.js" */

/** A failed call. `code` names a gRPC status. */
export class CallError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @returns {Promise<Scene[]>} */
export async function listScenes() {
  return (await (await call("GET", "/api/scenes")).json()).scenes;
}

/** @returns {Promise<Session[]>} */
export async function listSessions() {
  return (await (await call("GET", "/api/sessions")).json()).sessions;
}

/**
 * @param {"play" | "live"} way "play" starts a session, and "live" does only if there is none.
 * @param {string} scene
 * @param {string} request The same for each attempt at one call.
 * @returns {Promise<Session>}
 */
export async function enterScene(way, scene, request) {
  return (await call("POST", `/api/${way}?${new URLSearchParams({ scene, request })}`)).json();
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
 * @returns {Promise<Session>}
 */
export async function getSession(sessionId) {
  return (await call("GET", sessionUrl(sessionId))).json();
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
async function call(method, url) {
  const response = await fetch(url, { method }).catch(() => {
    throw new CallError("UNAVAILABLE", "The gateway does not answer.");
  });
  if (response.ok) return response;
  if (response.headers.get("content-type") === "application/json") {
    const { code, message } = await response.json();
    throw new CallError(code, message);
  }
  // A proxy whose gateway is away answers 502 to 504.
  const code = response.status >= 502 ? "UNAVAILABLE" : "UNKNOWN";
  throw new CallError(code, `The gateway answered ${response.status} ${response.statusText}.`);
}
