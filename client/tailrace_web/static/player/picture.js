/** @import { Frame, Place, SeenFrame, Viewport } from "../stream/wire.js" */
/** @import { Plane } from "./plane.js" */
import { videoFilter } from "./video-colors.js";
import { measureViewport } from "./viewport.js";

/** The frame on screen: drawing it, and finding a point in it. */
export class Picture {
  #canvas;
  #context;
  #plane;
  #signal;
  /** @type {string | null} Found when the first video is drawn. */
  #videoFilter = null;
  /** @type {{seen: SeenFrame, viewport: Viewport} | null} */
  #shown = null;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Plane} plane The canvas's.
   * @param {AbortSignal} signal
   */
  constructor(canvas, plane, signal) {
    const context = canvas.getContext("2d", { alpha: false });
    if (context === null) throw new Error("the canvas is in use for something else");
    this.#canvas = canvas;
    this.#context = context;
    this.#plane = plane;
    this.#signal = signal;
  }

  /**
   * Draws at once. Waiting for an animation frame would only add latency.
   * @param {ImageBitmap | VideoFrame} image
   * @param {Frame} frame
   */
  show(image, { width, height }) {
    if (this.#canvas.width !== width) this.#canvas.width = width;
    if (this.#canvas.height !== height) this.#canvas.height = height;
    this.#context.filter =
      image instanceof ImageBitmap
        ? "none"
        : (this.#videoFilter ??= videoFilter(this.#canvas, this.#signal));
    this.#context.drawImage(image, 0, 0, width, height, 0, 0, width, height);
  }

  /**
   * Notes what a frame or a HUD that is now on screen was made for. The later of the two counts.
   * @param {SeenFrame} seen
   * @param {(version: number) => Viewport} viewportOf
   */
  saw({ tick, viewportVersion }, viewportOf) {
    const before = this.#shown?.seen ?? { tick, viewportVersion };
    const seen = {
      tick: Math.max(tick, before.tick),
      viewportVersion: Math.max(viewportVersion, before.viewportVersion),
    };
    this.#shown = { seen, viewport: viewportOf(seen.viewportVersion) };
  }

  /** The session no longer knows the frame on screen. */
  forget() {
    this.#shown = null;
  }

  /** The size, in CSS pixels, that the frame on screen was drawn for. */
  get size() {
    return this.#shown?.viewport ?? measureViewport(this.#canvas);
  }

  /**
   * Where an event is in the viewport of the frame on screen. During a resize that is not the
   * canvas's own size, since the old frame is stretched over it.
   * @param {MouseEvent} event
   * @returns {Place}
   */
  locate(event) {
    return { ...this.#plane.locate(event, this.size), seen: this.#shown?.seen };
  }
}
