/** @import { Input } from "./messages.d.ts" */

// Bounds on what an outage may pile up. All of it is sent at once afterwards, and a session reads
// at most 2000 inputs a second.
const MOVES_DROPPED_PAST = 512;
const PRESSES_DROPPED_PAST = 1024;

/** Numbers a viewer's inputs, and keeps each until the session has acknowledged it. */
export class Outbox {
  /** @type {{sequence: number, input: Input}[]} */
  waiting = [];
  acknowledged;

  /** @param {number} acknowledged The number before the first input's. */
  constructor(acknowledged) {
    this.acknowledged = acknowledged;
  }

  /**
   * Returns the numbered input, or null if there is no room for it.
   * @param {Input} input
   */
  add(input) {
    if (this.waiting.length >= roomFor(input)) return null;
    const numbered = { sequence: this.acknowledged + this.waiting.length + 1, input };
    this.waiting.push(numbered);
    return numbered;
  }

  /** @param {number} sequence */
  acknowledge(sequence) {
    this.waiting.splice(0, sequence - this.acknowledged);
    this.acknowledged = Math.max(this.acknowledged, sequence);
  }
}

/**
 * A release always has room, or its key would stick. Each follows a press, so they are bounded too.
 * @param {Input} input
 */
function roomFor(input) {
  if ("custom" in input || "press" in input || "slide" in input) return PRESSES_DROPPED_PAST;
  if ("text" in input) return input.text.submit ? PRESSES_DROPPED_PAST : MOVES_DROPPED_PAST;
  if ("key" in input && input.key.down) return PRESSES_DROPPED_PAST;
  if ("pointer" in input && input.pointer.action === "POINTER_ACTION_DOWN") {
    return PRESSES_DROPPED_PAST;
  }
  return isMotion(input) ? MOVES_DROPPED_PAST : Infinity;
}

/**
 * Whether it is one of those that come in floods, and of which any can be spared.
 * @param {Input} input
 */
export function isMotion(input) {
  if ("pointer" in input) return input.pointer.action === "POINTER_ACTION_MOVE";
  return "wheel" in input || ("stick" in input && (input.stick.x !== 0 || input.stick.y !== 0));
}
