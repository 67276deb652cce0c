// The pages' public addresses.

/** @import { Codec, Scene } from "../stream/wire.js" */

const FRAME_PIXELS_MIN = 1000;

/**
 * Reads /play/SCENE, /live/SCENE or /session/ID. Throws, in words for the viewer, if it is wrong.
 * @param {Location} location
 */
export function readAddress({ pathname, search }) {
  const [, way, name] = pathname.split("/");
  const query = new URLSearchParams(search);
  return {
    way: /** @type {"play" | "live" | "session"} */ (way),
    name: decodeURIComponent(name),
    player: wholeNumber(query, "player", 1) ?? 0,
    spectate: query.has("spectate"),
    codec: codec(query.get("codec")),
    framePixels: wholeNumber(query, "pixels", FRAME_PIXELS_MIN),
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

/**
 * @param {URLSearchParams} query
 * @param {string} key
 * @param {number} least
 */
function wholeNumber(query, key, least) {
  const text = query.get(key);
  if (text === null) return undefined;
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`?${key} must be a whole number from ${least}, not "${text}"`);
}

/**
 * @param {string | null} text
 * @returns {Codec | undefined}
 */
function codec(text) {
  if (text === null) return undefined;
  if (text === "h264" || text === "jpeg") return text;
  throw new Error(`?codec must be h264 or jpeg, not "${text}"`);
}
