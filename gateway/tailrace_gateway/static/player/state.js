/** @import { Link } from "../stream/link.js" */
/** @import { Failure } from "../stream/wire.js" */

/**
 * @typedef {"connecting" | "playing" | "paused" | "lost" | "stalled" | "waiting"
 *   | "finished" | "failed" | "closed" | "refused"} StateName
 * @typedef {{name: StateName, cause: string}} State `cause` is the server's own words, if any.
 */

/**
 * What to tell the viewer. Of several things that are true, it is the one that must end first.
 * @param {Link} link
 * @param {{started: boolean, noWorker: boolean}} frames Of the stream since the last welcome.
 * @returns {State}
 */
export function stateOf({ phase, failure, session }, frames) {
  if (session?.status === "STATUS_FAILED") return { name: "failed", cause: session.cause };
  if (failure && phase === "ended") return endedBy(failure);
  if (failure) return { name: "lost", cause: failure.message };
  if (session?.status === "STATUS_STALLED") return { name: "stalled", cause: session.cause };
  if (phase === "open" && frames.noWorker) return { name: "waiting", cause: "" };
  if (phase !== "open" || !frames.started) return { name: "connecting", cause: "" };
  if (session?.status === "STATUS_FINISHED") return { name: "finished", cause: "" };
  return { name: session?.status === "STATUS_PAUSED" ? "paused" : "playing", cause: "" };
}

/**
 * @param {Failure} failure
 * @returns {State}
 */
export function endedBy({ code, message }) {
  if (code === "ABORTED") return { name: "failed", cause: message };
  if (code === "NOT_FOUND") return { name: "closed", cause: "" };
  return { name: "refused", cause: message };
}
