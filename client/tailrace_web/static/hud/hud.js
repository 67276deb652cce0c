/** @import { Input } from "../stream/wire.js" */

/** A session's screens as elements of the page, over the picture. */
export class Hud {
  /**
   * @param {HTMLElement} host Empty, positioned, and exactly over the canvas.
   * @param {{send: (input: Input) => boolean, gateway: URL, signal: AbortSignal}} options `send`
   *   returns whether the input was taken, and `gateway` is the address that files come from.
   */
  constructor(host, options) {}

  /** @param {object} message The JSON form of tailrace.v1.Hud. */
  show(message) {}

  /** @param {boolean} live False for a spectator, whose controls do nothing. */
  set live(live) {}

  /** Lets go of every stick and key that is held. */
  releaseAll() {}
}
