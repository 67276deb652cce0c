/** @import { Hud as HudMessage, HudElement } from "./messages.d.ts" */

/**
 * The whole HUD of one stream, put together from the changes that the server sends. An unchanged
 * element stays the same object.
 */
export class HudState {
  /** @type {Map<string, HudElement>} By key, from back to front. */
  #elements = new Map();
  /** @type {HudElement[]} The same array for as long as only the followers' places change. */
  #listed = [];

  /**
   * @param {HudMessage} changes
   * @returns {HudMessage}
   */
  apply({ elements, order, ...rest }) {
    const known = this.#elements;
    for (const element of elements) known.set(element.key, element);
    if (order) {
      this.#elements = new Map();
      for (const key of order.keys) {
        const element = known.get(key);
        if (element) this.#elements.set(key, element);
      }
    }
    if (order || elements.length > 0) this.#listed = [...this.#elements.values()];
    return { ...rest, elements: this.#listed };
  }
}
