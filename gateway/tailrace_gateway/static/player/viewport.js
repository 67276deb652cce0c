/** @import { Insets, Viewport } from "../stream/messages.d.ts" */

// The servers' limits, the second with room for each side to round up.
const FRAME_SIDE_MAX_PX = 8192;
const FRAME_PIXELS_MAX = 8190 * 4095;
const PIXEL_RATIO_MAX = 16;

/**
 * The viewport that fills a canvas. Its safe area is the canvas's `scroll-padding`: a property
 * that takes `env(safe-area-inset-*)` and does nothing else to a canvas.
 * @param {HTMLCanvasElement} canvas
 * @returns {Omit<Viewport, "touch" | "controller" | "shared" | "elements">}
 */
export function measureViewport(canvas) {
  const style = getComputedStyle(canvas);
  // Unlike the bounding box, these take no account of a transform.
  const width = Math.max(parseFloat(style.width) || 0, 1);
  const height = Math.max(parseFloat(style.height) || 0, 1);
  const wanted = Math.min(
    devicePixelRatio,
    PIXEL_RATIO_MAX,
    Math.sqrt(FRAME_PIXELS_MAX / (width * height)),
    FRAME_SIDE_MAX_PX / Math.max(width, height),
  );
  const pixelRatio = Math.max(wanted, 1 / Math.min(width, height)); // a pixel each way at least
  return { width, height, pixelRatio, safeArea: safeArea(style, width, height) };
}

/** Whether the screen is played by touch: its main pointer is a finger, or a finger was seen. */
export class Touch {
  #coarse = matchMedia("(pointer: coarse)");
  #seen = false;

  /**
   * @param {HTMLElement} stage
   * @param {() => void} changed
   * @param {AbortSignal} signal
   */
  constructor(stage, changed, signal) {
    const notice = (/** @type {PointerEvent} */ { pointerType }) => {
      if (pointerType !== "touch" || this.#seen) return;
      this.#seen = true;
      changed();
    };
    stage.addEventListener("pointerdown", notice, { signal });
    this.#coarse.addEventListener("change", changed, { signal });
  }

  get isUsed() {
    return this.#seen || this.#coarse.matches;
  }
}

/**
 * Calls back whenever a canvas's viewport may have changed.
 * @param {HTMLCanvasElement} canvas
 * @param {() => void} changed
 * @param {AbortSignal} signal
 */
export function followViewport(canvas, changed, signal) {
  const observer = new ResizeObserver(changed);
  observer.observe(canvas);
  signal.addEventListener("abort", () => observer.disconnect());
  // A half turn moves the notch to the other side, and leaves the size as it was.
  screen.orientation?.addEventListener("change", changed, { signal });

  // No event tells of a new pixel ratio, except that a query for the old one stops matching.
  const followPixelRatio = () => {
    const onChange = () => {
      followPixelRatio();
      changed();
    };
    const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    query.addEventListener("change", onChange, { once: true, signal });
  };
  followPixelRatio();
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {number} width
 * @param {number} height
 * @returns {Insets}
 */
function safeArea(style, width, height) {
  const [top, right, bottom, left] = ["top", "right", "bottom", "left"].map(
    (side) => parseFloat(style.getPropertyValue(`scroll-padding-${side}`)) || 0,
  );
  const leavesRoom = left + right < width && top + bottom < height; // or a session refuses it
  return leavesRoom ? { top, right, bottom, left } : { top: 0, right: 0, bottom: 0, left: 0 };
}
