/** @import { Frame } from "../stream/wire.js" */

const SPAN_MS = 1000;
const LATENCIES_KEPT = 31; // half a second of a drag
const INPUTS_TIMED_MAX = 256;

/** Measures the stream: its rates over the last second, and its latency over the last inputs. */
export class Meter {
  /** @type {{atMs: number, bytes: number}[]} */
  #frames = [];
  /** @type {{atMs: number, sequence: number}[]} Those that no frame has reflected yet. */
  #inputs = [];
  /** @type {number[]} */
  #latenciesMs = [];

  /** @param {number} sequence */
  sent(sequence) {
    if (this.#inputs.length < INPUTS_TIMED_MAX) {
      this.#inputs.push({ atMs: performance.now(), sequence });
    }
  }

  /** @param {Frame} frame */
  shown(frame) {
    const nowMs = performance.now();
    this.#frames.push({ atMs: nowMs, bytes: frame.data.length });
    this.#expire(nowMs);
    while (this.#inputs.length > 0 && this.#inputs[0].sequence <= frame.inputSequence) {
      this.#latenciesMs.push(nowMs - this.#inputs[0].atMs);
      this.#inputs.shift();
    }
    this.#latenciesMs.splice(0, this.#latenciesMs.length - LATENCIES_KEPT);
  }

  /** Inputs that waited out a pause or an outage say nothing about the stream. */
  forgetInputs() {
    this.#inputs = [];
  }

  read() {
    this.#expire(performance.now());
    const bytes = this.#frames.reduce((sum, frame) => sum + frame.bytes, 0);
    const sorted = [...this.#latenciesMs].sort((a, b) => a - b);
    return {
      framesPerS: (this.#frames.length * 1000) / SPAN_MS,
      bitsPerS: (bytes * 8 * 1000) / SPAN_MS,
      latencyMs: sorted.length > 0 ? sorted[sorted.length >> 1] : null,
    };
  }

  /** @param {number} nowMs */
  #expire(nowMs) {
    while (this.#frames.length > 0 && this.#frames[0].atMs < nowMs - SPAN_MS) this.#frames.shift();
  }
}
