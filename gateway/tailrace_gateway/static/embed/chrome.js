// Keeps the player's own buttons and notes off the scene's HUD.

/** @import { ScreenRect } from "../stream/messages.d.ts" */
import { measureViewport } from "../player/viewport.js";

const STEP_PX = 8;
const CLEARANCE_PX = 4;
const SETTLING_MS = 100; // a HUD may change in every frame

/**
 * @typedef {object} Wish
 * @property {"top" | "bottom"} edge It goes as near the middle of this edge as is free.
 * @property {number} [margin] From the safe area's edges.
 */

/**
 * Gives each of some boxes a free place along the edges, as its `--x` and `--y`. One stays where it
 * is until something comes under it. With no free place, it gets the class "crowded".
 */
export class Chrome {
  #canvas;
  /** @type {Map<HTMLElement, Wish & {place?: ScreenRect}>} Earlier ones choose first. */
  #boxes = new Map();
  /** @type {() => ScreenRect[]} */
  #extents = () => [];
  #sizes = new ResizeObserver(() => this.#arrange({ afresh: true }));
  #timer = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#sizes.observe(canvas);
  }

  /**
   * @param {HTMLElement} box Positioned from the player's top-left.
   * @param {Wish} wish
   */
  add(box, wish) {
    this.#boxes.set(box, { ...wish });
    this.#sizes.observe(box);
  }

  /**
   * Call when the HUD has changed.
   * @param {() => ScreenRect[]} extents
   */
  avoid(extents) {
    this.#extents = extents;
    if (this.#timer) return;
    this.#arrange({ afresh: false });
    this.#timer = setTimeout(() => {
      this.#timer = 0;
      this.#arrange({ afresh: false });
    }, SETTLING_MS);
  }

  /** @param {{afresh: boolean}} options */
  #arrange({ afresh }) {
    const taken = this.#extents();
    for (const [box, wish] of this.#boxes) {
      if (afresh || !wish.place || coverage(wish.place, taken) > 0) {
        const places = this.#placesFor(box, wish);
        const costs = places.map((place) => coverage(place, taken));
        const least = Math.min(...costs);
        wish.place = places[costs.indexOf(least)];
        if (!wish.place) continue;
        box.classList.toggle("crowded", least > 0);
        box.classList.toggle("at-right", wish.place.x > this.#canvas.clientWidth / 2);
        box.style.setProperty("--x", `${wish.place.x}px`);
        box.style.setProperty("--y", `${wish.place.y}px`);
        box.dispatchEvent(new Event("placed"));
      }
      taken.push(wish.place);
    }
  }

  /**
   * In order of preference: along its own edge, then the sides from there, then the far edge.
   * @param {HTMLElement} box
   * @param {Wish} wish
   * @returns {ScreenRect[]}
   */
  #placesFor({ offsetWidth: width, offsetHeight: height }, { edge, margin = 0 }) {
    if (!width || !height) return [];
    const view = measureViewport(this.#canvas);
    const [left, top] = [view.safeArea.left + margin, view.safeArea.top + margin];
    const right = Math.max(view.width - view.safeArea.right - margin - width, left);
    const bottom = Math.max(view.height - view.safeArea.bottom - margin - height, top);
    const middle = (left + right) / 2;
    const toRight = steps(middle, right);
    const xs = toRight.flatMap((x) => [x, 2 * middle - x]);
    const [near, far] = edge === "top" ? [top, bottom] : [bottom, top];
    const sides = steps(near, far).flatMap((y) => [right, left].map((x) => ({ x, y })));
    const [first, last] = [near, far].map((y) => xs.map((x) => ({ x, y })));
    return [...first, ...sides, ...last].map((corner) => ({ ...corner, width, height }));
  }
}

/**
 * @param {number} from
 * @param {number} to
 */
function steps(from, to) {
  const count = Math.max(Math.ceil(Math.abs(to - from) / STEP_PX), 1);
  return Array.from({ length: count + 1 }, (_, n) => Math.round(from + ((to - from) * n) / count));
}

/**
 * The area of some rectangles that a box hides, or comes too near.
 * @param {ScreenRect} box
 * @param {ScreenRect[]} rects
 */
function coverage(box, rects) {
  let area = 0;
  for (const { x, y, width, height } of rects) {
    const across = Math.min(x + width, box.x + box.width) - Math.max(x, box.x) + CLEARANCE_PX;
    const down = Math.min(y + height, box.y + box.height) - Math.max(y, box.y) + CLEARANCE_PX;
    if (across > 0 && down > 0) area += across * down;
  }
  return area;
}
