/** @import { Frame, Place, SeenFrame, Viewport } from "../stream/wire.js" */

/** The frame on screen: drawing it, and finding a point in it. */
export class Picture {
  #canvas;
  #context;
  /** @type {{seen: SeenFrame, viewport: Viewport} | null} */
  #shown = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const context = canvas.getContext("2d", { alpha: false });
    if (context === null) throw new Error("the canvas is in use for something else");
    this.#canvas = canvas;
    this.#context = context;
  }

  /**
   * Draws at once. Waiting for an animation frame would only add latency.
   * @param {CanvasImageSource} image
   * @param {Frame} frame
   * @param {Viewport} viewport The one that the frame was drawn for.
   */
  show(image, { width, height, tick, viewportVersion }, viewport) {
    if (this.#canvas.width !== width) this.#canvas.width = width;
    if (this.#canvas.height !== height) this.#canvas.height = height;
    this.#context.drawImage(image, 0, 0, width, height, 0, 0, width, height);
    this.#shown = { seen: { tick, viewportVersion }, viewport };
  }

  /** The session no longer knows the frame on screen. */
  forget() {
    this.#shown = null;
  }

  /**
   * Where an event is in the viewport of the frame on screen. During a resize that is not the
   * canvas's own size, since the old frame is stretched over it.
   * @param {MouseEvent} event
   * @returns {Place}
   */
  locate({ clientX, clientY }) {
    const box = this.#canvas.getBoundingClientRect();
    const { width, height } = this.#shown?.viewport ?? box;
    return {
      x: ((clientX - box.left) * width) / (box.width || 1),
      y: ((clientY - box.top) * height) / (box.height || 1),
      seen: this.#shown?.seen,
    };
  }
}
