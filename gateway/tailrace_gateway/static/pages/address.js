// The pages' public addresses.

/** @import { Scene } from "../stream/messages.d.ts" */

const OPTIONS = [
  "player",
  "spectate",
  "controller",
  "shared",
  "codec",
  "pixels",
  "min-pixel-ratio",
];

/**
 * Reads /play/SCENE, /live/SCENE or /session/ID. Its options are the player element's attributes.
 * @param {Location} location
 */
export function readAddress({ pathname, search }) {
  const [, way, name] = pathname.split("/");
  return {
    way: /** @type {"play" | "live" | "session"} */ (way),
    name: decodeURIComponent(name),
    options: [...new URLSearchParams(search)].filter(([key]) => OPTIONS.includes(key)),
  };
}

/** @param {Scene} scene */
export function playPath({ name, revision }) {
  const isDotSegment = name === "." || name === ".."; // which no escaping keeps in a path
  return `/play/${isDotSegment ? revision : encodeURIComponent(name)}`;
}

/** @param {string} sessionId */
export function sessionPath(sessionId) {
  return `/session/${encodeURIComponent(sessionId)}`;
}
