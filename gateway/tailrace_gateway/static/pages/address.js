// The pages' public addresses.

/** @import { Scene } from "../stream/messages.d.ts" */

const PARAM = "param.";
const OPTIONS = [
  "player",
  "spectate",
  "controller",
  "shared",
  "codec",
  "pixels",
  "min-pixel-ratio",
  "name",
  "user",
];

/**
 * Reads /play/SCENE, /live/SCENE, /match/SCENE or /session/ID. Its options are the player
 * element's attributes.
 * @param {Location} location
 */
export function readAddress({ pathname, search }) {
  const [, way, ...parts] = pathname.split("/");
  const given = [...new URLSearchParams(search)];
  const params = given.flatMap(([key, value]) =>
    key.startsWith(PARAM) ? [[key.slice(PARAM.length), value]] : [],
  );
  return {
    way: /** @type {"play" | "live" | "match" | "session"} */ (way),
    name: decodeURIComponent(parts.join("/")),
    options: given.filter(([key]) => OPTIONS.includes(key)),
    params: params.length ? JSON.stringify(Object.fromEntries(params)) : "",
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
