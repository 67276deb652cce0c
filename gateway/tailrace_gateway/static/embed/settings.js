// What the player element's attributes say.

/** @import { Role } from "../player/player.js" */
import { HOME } from "../stream/calls.js";
import { bestCodec } from "../stream/decoders.js";
import { keptName, userKey } from "./identity.js";

const PIXELS_MIN = 1000;
const PIXEL_RATIO_MAX = 16;

/** A change to any of these starts the player afresh. */
export const SETTINGS = [
  ...["scene", "live", "match", "params", "session", "gateway", "name", "user"],
  ...["player", "spectate", "controller", "shared", "codec", "pixels", "min-pixel-ratio"],
];

/** @typedef {ReturnType<typeof readSettings>} Settings */

/**
 * Throws, in words for the page's author, if an attribute is wrong.
 * @param {Element} element
 */
export function readSettings(element) {
  const codec = element.getAttribute("codec") ?? "h264";
  if (codec !== "h264" && codec !== "jpeg") {
    throw new Error(`codec must be h264 or jpeg, not "${codec}"`);
  }
  const [scene, session] = ["scene", "session"].map((name) => element.getAttribute(name) ?? "");
  if (!scene && !session) throw new Error("The player needs a scene or a session attribute.");
  const url = gatewayOf(element.getAttribute("gateway"));
  const roles = /** @type {const} */ (["controller", "shared"]);
  const ways = [...roles, "spectate"].filter((name) => element.hasAttribute(name));
  if (ways.length > 1) throw new Error(`${ways[0]} and ${ways[1]} cannot be used together.`);
  if (element.hasAttribute("match") && (ways[0] === "shared" || ways[0] === "spectate")) {
    throw new Error(`match finds a seat, so it cannot be used with ${ways[0]}.`);
  }
  if (ways[0] === "shared" && element.hasAttribute("player")) {
    throw new Error("shared and player cannot be used together.");
  }
  /** @type {Role} */
  const role = roles.find((name) => element.hasAttribute(name)) ?? "player";
  return {
    role,
    scene,
    session,
    live: element.hasAttribute("live"),
    match: element.hasAttribute("match"),
    params: element.getAttribute("params") ?? "",
    identity: {
      name: element.getAttribute("name") ?? keptName(),
      user: element.getAttribute("user") ?? "",
      userKey: userKey(url),
    },
    gateway: {
      url,
      // Read at each use, so that a page can renew it without leaving the seat.
      get token() {
        return element.getAttribute("token")?.trim() ?? "";
      },
    },
    player: wholeNumber(element, "player", 1) ?? 0,
    spectate: element.hasAttribute("spectate") || role === "shared",
    codec: codec === "jpeg" ? codec : bestCodec(),
    pixels: wholeNumber(element, "pixels", PIXELS_MIN),
    minPixelRatio: pixelRatio(element, "min-pixel-ratio"),
  };
}

/** @param {string | null} text */
function gatewayOf(text) {
  if (text === null) return HOME;
  if (!/^(https?:\/\/|\/)/.test(text)) {
    throw new Error(`gateway must be an address such as https://example.com, not "${text}"`);
  }
  return new URL(text.replace(/\/?$/, "/"), document.baseURI);
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {number} least
 */
function wholeNumber(element, name, least) {
  const text = element.getAttribute(name);
  if (text === null) return undefined;
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`${name} must be a whole number from ${least}, not "${text}"`);
}

/**
 * @param {Element} element
 * @param {string} name
 */
function pixelRatio(element, name) {
  const text = element.getAttribute(name);
  if (text === null) return undefined;
  if (Number(text) > 0 && Number(text) <= PIXEL_RATIO_MAX) return Number(text);
  throw new Error(`${name} must be above 0 and at most ${PIXEL_RATIO_MAX}, not "${text}"`);
}
