/** @import { Input, Place, Pointer, PointerAction } from "../stream/wire.js" */

/** Turns mice, pens and fingers on a canvas into inputs. */
export class Pointers {
  #canvas;
  #locate;
  #send;
  /** @type {Map<number, Pointer>} The last event of each pointer that is down. */
  #held = new Map();
  /** @type {Map<number, Pointer>} Each pointer's newest move, until the next animation frame. */
  #moves = new Map();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(event: MouseEvent) => Place} locate
   * @param {(input: Input) => boolean} send Returns whether the input was taken.
   * @param {AbortSignal} signal
   */
  constructor(canvas, locate, send, signal) {
    this.#canvas = canvas;
    this.#locate = locate;
    this.#send = send;
    canvas.addEventListener("pointerdown", (event) => this.#down(event), { signal });
    canvas.addEventListener("pointermove", (event) => this.#move(event), { signal });
    canvas.addEventListener("pointerup", (event) => this.#up(event), { signal });
    canvas.addEventListener("pointercancel", (event) => this.#cancel(event.pointerId), { signal });
    canvas.addEventListener("lostpointercapture", (event) => this.#cancel(event.pointerId), {
      signal,
    });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
  }

  releaseAll() {
    for (const id of this.#held.keys()) this.#cancel(id);
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const pointer = this.#describe(event, "POINTER_ACTION_DOWN", event.button);
    if (!this.#sendInOrder(pointer)) return;
    this.#held.set(event.pointerId, pointer);
    if (event.isTrusted) this.#canvas.setPointerCapture(event.pointerId); // throws for a made-up ID
  }

  /** @param {PointerEvent} event */
  #move(event) {
    // A move's own button is -1, so it carries the one that it went down with.
    const held = this.#held.get(event.pointerId);
    const pointer = this.#describe(event, "POINTER_ACTION_MOVE", held?.button ?? 0);
    if (held) this.#held.set(event.pointerId, pointer);
    if (this.#moves.size === 0) requestAnimationFrame(() => this.#sendMoves());
    this.#moves.set(event.pointerId, pointer);
  }

  /** @param {PointerEvent} event */
  #up(event) {
    const held = this.#held.get(event.pointerId);
    if (!held) return;
    this.#held.delete(event.pointerId);
    this.#sendInOrder(this.#describe(event, "POINTER_ACTION_UP", held.button));
  }

  /**
   * A cancel event has no place of its own, so the pointer is lost where it last was.
   * @param {number} id
   */
  #cancel(id) {
    const held = this.#held.get(id);
    if (!held) return;
    this.#held.delete(id);
    this.#sendInOrder({ ...held, action: "POINTER_ACTION_CANCEL" });
  }

  /**
   * @param {PointerEvent} event
   * @param {PointerAction} action
   * @param {number} button
   * @returns {Pointer}
   */
  #describe(event, action, button) {
    return { ...this.#locate(event), action, pointer: event.pointerId, button };
  }

  /** @param {Pointer} pointer */
  #sendInOrder(pointer) {
    this.#sendMoves();
    return this.#send({ pointer });
  }

  #sendMoves() {
    for (const pointer of this.#moves.values()) this.#send({ pointer });
    this.#moves.clear();
  }
}
