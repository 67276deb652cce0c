// Tells a spectator that they are one, and offers them a seat.

const TOLD_MS = 6000;

export const SPECTATING_STYLE = new CSSStyleSheet();
SPECTATING_STYLE.replaceSync(`
[part="spectating"] {
  position: absolute;
  bottom: calc(52px + env(safe-area-inset-bottom));
  left: 50%;
  display: flex;
  align-items: center;
  gap: 12px;
  box-sizing: border-box;
  width: max-content;
  max-width: calc(100% - 24px);
  min-height: 36px;
  padding: 4px 18px;
  border: 1px solid rgb(170 205 235 / 0.14);
  border-radius: 28px;
  background: rgb(10 18 27 / 0.93);
  color: #e8f0f6;
  font: 14px/1.3 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
  translate: -50%;
  pointer-events: none;
}

[part="spectating"] button {
  flex: none;
  height: 44px;
  margin-right: -14px;
  padding: 0 18px;
  border: 0;
  border-radius: 22px;
  background: #5fd4f4;
  color: #080f16;
  font: inherit;
  font-weight: 600;
  cursor: pointer;
  pointer-events: auto;
}
`);

/**
 * @typedef {object} Watching
 * @property {boolean} byChoice The page asked for no seat.
 * @property {boolean} mayPlay Its token would allow one.
 * @property {boolean} isLocked
 * @property {number} freeSeats
 */

/** One who came to play is told for as long as they wait. One who came to watch is left in peace. */
export class Spectating {
  #note;
  #words = document.createElement("span");
  #button = document.createElement("button");
  /** @type {Watching | null} */
  #last = null;
  #timer = 0;

  /**
   * @param {HTMLElement} note
   * @param {() => void} takeSeat
   */
  constructor(note, takeSeat) {
    this.#note = note;
    this.#words.role = "status";
    this.#button.textContent = "Take a seat";
    this.#button.addEventListener("click", takeSeat);
    note.append(this.#words, this.#button);
    note.hidden = true;
  }

  /** @param {Watching | null} watching Null for a player, and while there is no picture. */
  show(watching) {
    const last = this.#last;
    this.#last = watching;
    if (watching === null) {
      this.#note.hidden = true;
      return;
    }
    const { byChoice, mayPlay, isLocked, freeSeats } = watching;
    const hasFreed = mayPlay && last !== null && freeSeats > last.freeSeats;
    if (byChoice && last !== null && !hasFreed && (freeSeats || this.#button.hidden)) return;

    const isOffered = mayPlay && freeSeats > 0 && (hasFreed || !byChoice);
    const waiting = isLocked ? "The game has begun." : "Every seat is taken.";
    const cause = isOffered ? "A seat is free." : byChoice || !mayPlay ? "" : waiting;
    this.#words.textContent = `You are watching. ${cause}`.trim();
    this.#button.hidden = !isOffered;
    this.#note.hidden = false;
    clearTimeout(this.#timer);
    if (byChoice || !mayPlay) {
      this.#timer = setTimeout(() => (this.#note.hidden = true), TOLD_MS * (isOffered ? 3 : 1));
    }
  }
}
