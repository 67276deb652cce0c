// Lets the page's controls outlast the player that they were attached to.

/** @import { Player } from "../player/player.js" */

/**
 * `player` stands for whichever is the current one, and its listeners pass to each successor.
 * @param {Player} first
 */
export function succession(first) {
  let current = first;
  /** @type {Parameters<Player["addEventListener"]>[]} */
  const listeners = [];

  /** @type {Player["addEventListener"]} */
  const addEventListener = (...listener) => {
    listeners.push(listener);
    current.addEventListener(...listener);
  };
  const player = new Proxy(first, {
    get(_, key) {
      if (key === "addEventListener") return addEventListener;
      const value = Reflect.get(current, key);
      return typeof value === "function" ? value.bind(current) : value;
    },
    set: (_, key, value) => Reflect.set(current, key, value),
  });

  /** @param {() => Player} start Runs once the old player has let go of the canvas. */
  function replace(start) {
    for (const listener of listeners) current.removeEventListener(...listener);
    current.leave();
    current = start();
    for (const listener of listeners) current.addEventListener(...listener);
    current.dispatchEvent(new Event("change"));
  }
  return { player, replace };
}
