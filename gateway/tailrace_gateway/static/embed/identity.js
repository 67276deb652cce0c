// Who this browser's player is, from one visit to the next.

import { randomId } from "../stream/wire.js";

const NAME = "tailrace.name";
const KEY = "tailrace.key";

/** @type {Map<string, string>} What a page with no storage keeps instead, until it is left. */
const unstored = new Map();

/** The name that was last typed on the page for join codes, or empty. */
export function keptName() {
  return read(NAME);
}

/** @param {string} name */
export function keepName(name) {
  write(NAME, name);
}

/**
 * The secret whose hash is this browser's user. Each gateway has its own, so none can pass for the
 * player at another.
 * @param {URL} gateway
 */
export function userKey(gateway) {
  const item = `${KEY} ${gateway.origin}`;
  if (!read(item)) write(item, randomId());
  return read(item);
}

/** @param {string} item */
function read(item) {
  try {
    return localStorage.getItem(item) ?? unstored.get(item) ?? "";
  } catch {
    return unstored.get(item) ?? "";
  }
}

/**
 * @param {string} item
 * @param {string} text
 */
function write(item, text) {
  try {
    localStorage.setItem(item, text);
  } catch {
    unstored.set(item, text);
  }
}
