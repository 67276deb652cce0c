/** @import { Input, Stick } from "../stream/messages.d.ts" */

// A thumb on glass gives a new point 60 to 120 times a second, and each input is stored and
// acknowledged. benchmarks/controllers.py reads these three.
const PERIOD_MS = 66;
const FLICK = 0.3; // a change of tilt that is sent at once
const TREMOR = 0.04; // a smaller one waits for the thumb to move on

/** Thins out a controller's stick inputs. A touch, a flick and a release are never held back. */
export class TiltPacer {
  #send;
  /** @type {Map<string, {sent: Stick, sentAtMs: number, timer: number}>} By the stick's name. */
  #sticks = new Map();
  /** @type {Map<string, Stick>} */
  #waiting = new Map();

  /** @param {(input: Input) => boolean} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {Input} input */
  send(input) {
    if (!("stick" in input) || input.stick.name.startsWith("gamepad.")) {
      // A shot goes where the stick points now.
      for (const name of this.#waiting.keys()) this.#flush(name);
      return this.#send(input);
    }
    const { name, x, y } = input.stick;
    const last = this.#sticks.get(name);
    this.#waiting.set(name, input.stick);
    const change = last ? Math.hypot(x - last.sent.x, y - last.sent.y) : Infinity;
    if (!last || change >= FLICK || !(x || y)) return this.#flush(name);
    if (change >= TREMOR && !last.timer) {
      const waitMs = last.sentAtMs + PERIOD_MS - performance.now();
      if (waitMs <= 0) return this.#flush(name);
      last.timer = setTimeout(() => this.#flush(name), waitMs);
    }
    return true;
  }

  /** @param {string} name */
  #flush(name) {
    const stick = this.#waiting.get(name);
    clearTimeout(this.#sticks.get(name)?.timer);
    this.#waiting.delete(name);
    this.#sticks.delete(name);
    if (!stick || !this.#send({ stick })) return false;
    if (stick.x || stick.y) {
      this.#sticks.set(name, { sent: stick, sentAtMs: performance.now(), timer: 0 });
    }
    return true;
  }
}
