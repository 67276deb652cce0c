/** @import { Input } from "../stream/wire.js" */

const BROWSER_KEYS = /^(Tab|F\d+|Browser\w+|Media\w+|AudioVolume\w+)$/;
const MODIFIER_KEYS = /^(Control|Alt|Meta|Shift)(Left|Right)$/;

/** Turns keys into inputs while a canvas has the focus, so other controls keep theirs. */
export class Keys {
  #send;
  /** @type {Set<string>} */
  #held = new Set();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(input: Input) => boolean} send Returns whether the input was taken.
   * @param {AbortSignal} signal
   */
  constructor(canvas, send, signal) {
    this.#send = send;
    canvas.addEventListener("keydown", (event) => this.#down(event), { signal });
    canvas.addEventListener("keyup", (event) => this.#up(event), { signal });
    canvas.addEventListener("blur", () => this.releaseAll(), { signal });
  }

  releaseAll() {
    for (const code of this.#held) this.#release(code);
  }

  /** @param {KeyboardEvent} event */
  #down(event) {
    const { code } = event;
    if (!code || BROWSER_KEYS.test(code)) return; // on-screen keyboards give no code
    if (!MODIFIER_KEYS.test(code)) {
      if (event.ctrlKey || event.altKey || event.metaKey) return;
      event.preventDefault();
    }
    if (event.repeat || this.#held.has(code)) return;
    if (this.#send({ key: { code, down: true } })) this.#held.add(code);
  }

  /** @param {KeyboardEvent} event */
  #up({ code, key }) {
    // macOS reports no release of any other key while Command is down.
    if (key === "Meta") this.releaseAll();
    else this.#release(code);
  }

  /** @param {string} code */
  #release(code) {
    if (this.#held.delete(code)) this.#send({ key: { code, down: false } });
  }
}
