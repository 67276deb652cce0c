// The page's way to a game's scripts: `tailrace.send(name, data)`, and "tailrace" events.

/** @import { Player } from "../player/player.js" */
/** @import { GameEvent } from "../stream/wire.js" */

// A session ends the stream of a viewer that breaks its limits, so they are checked here first.
const NAME_LENGTH_MAX = 128;
const DATA_BYTES_MAX = 4096;
const DATA_DEPTH_MAX = 64;

/** @param {Player} player */
export function attachEvents(player) {
  /**
   * @param {string} name
   * @param {unknown} data
   */
  const send = (name, data = null) => {
    if (typeof name !== "string" || !name || [...name].length > NAME_LENGTH_MAX) {
      throw new RangeError(`an event's name has 1 to ${NAME_LENGTH_MAX} characters`);
    }
    const dataJson = JSON.stringify(data) ?? "null";
    if (new Blob([dataJson]).size > DATA_BYTES_MAX) {
      throw new RangeError(`an event's data has at most ${DATA_BYTES_MAX} bytes of JSON`);
    }
    if (depthOf(JSON.parse(dataJson)) > DATA_DEPTH_MAX) {
      throw new RangeError(`an event's data has at most ${DATA_DEPTH_MAX} levels`);
    }
    return player.sendEvent({ name, dataJson });
  };
  Object.assign(window, { tailrace: { send } });

  player.addEventListener("emit", (event) => {
    const { name, dataJson, tick } = /** @type {CustomEvent<GameEvent>} */ (event).detail;
    const detail = { name, data: JSON.parse(dataJson || "null"), tick: Number(tick) };
    window.dispatchEvent(new CustomEvent("tailrace", { detail }));
  });
}

/**
 * @param {unknown} value
 * @returns {number}
 */
function depthOf(value) {
  const inner = typeof value === "object" && value !== null ? Object.values(value) : [];
  return 1 + Math.max(0, ...inner.map(depthOf));
}
