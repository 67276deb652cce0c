// The calls that a player makes to find its session. The gateway's api.py is the other end.

/** @import { Session } from "./messages.d.ts" */
import { Backoff } from "./backoff.js";

/** @typedef {{url: URL, readonly token: string}} Gateway The token may be a ticket, or empty. */

/** Of the gateway that this code came from, which need not be the page's own origin. */
export const HOME = new URL("../../", import.meta.url);

/**
 * Whether it can go in a header. An empty one can.
 * @param {string} text
 */
export function isToken(text) {
  return /^[\w.-]*$/.test(text);
}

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

/**
 * @typedef {object} Entrance
 * @property {string} scene
 * @property {string} params JSON, or empty.
 * @property {string} request The same for each attempt at one call.
 */

/**
 * @param {Gateway} gateway
 * @param {"play" | "live"} way "play" starts a session, and "live" does only if there is none.
 * @param {Entrance} entrance
 * @param {string} earlier For "live", the ID of a session to prefer, or empty.
 * @returns {Promise<Session>}
 */
export async function enterScene(gateway, way, entrance, earlier) {
  const query = new URLSearchParams({ ...entrance, in: earlier });
  return (await callGateway(gateway, "POST", `api/${way}?${query}`)).json();
}

/**
 * @param {Gateway} gateway
 * @param {Entrance} entrance
 * @returns {Promise<{session: Session, player: number}>} With the seat that is kept in it.
 */
export async function joinOrCreate(gateway, entrance) {
  const query = new URLSearchParams({ ...entrance });
  return (await callGateway(gateway, "POST", `api/match?${query}`)).json();
}

/**
 * @param {Gateway} gateway
 * @param {string} sessionId
 * @returns {Promise<Session>}
 */
export async function getSession(gateway, sessionId) {
  const path = `api/sessions/${encodeURIComponent(sessionId)}`;
  return (await callGateway(gateway, "GET", path)).json();
}

/**
 * @template T
 * @param {() => Promise<T>} call
 * @param {(error: CallError) => void} unanswered Hears of each failure that is worth another try.
 * @param {AbortSignal} [signal]
 */
export async function untilAnswered(call, unanswered, signal) {
  const backoff = new Backoff();
  for (;;) {
    signal?.throwIfAborted();
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof CallError && error.code === "UNAVAILABLE")) throw error;
      signal?.throwIfAborted();
      unanswered(error);
      await new Promise((resolve) => setTimeout(resolve, backoff.nextMs()));
    }
  }
}

/**
 * @param {Gateway} gateway
 * @param {"GET" | "POST"} method
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
export async function callGateway(gateway, method, path, signal) {
  const { url, token } = gateway;
  if (!isToken(token)) throw new CallError("UNAUTHENTICATED", "That is not a token.");
  const headers = new Headers(token ? { authorization: `Bearer ${token}` } : {});
  const response = await fetch(new URL(path, url), { method, headers, signal }).catch(() => {
    throw new CallError("UNAVAILABLE", `The gateway at ${url.host} does not answer.`);
  });
  if (response.ok) return response;
  if (response.headers.get("content-type") === "application/json") {
    const { code, message } = await response.json();
    throw new CallError(code, message);
  }
  // A proxy whose gateway is away answers 502 to 504.
  const code = response.status >= 502 ? "UNAVAILABLE" : "UNKNOWN";
  const words = response.status === 403 ? await response.text() : "";
  throw new CallError(code, words || `The gateway answered ${response.status}.`);
}
