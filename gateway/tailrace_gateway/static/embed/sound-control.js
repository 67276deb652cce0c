// The player's mute button and volume, which a browser remembers for the site.

/** @import { Mixer } from "../audio/mixer.js" */

const STORED = "tailrace-sound";
const SLIDER_STAYS_MS = 4000;
const SVG = "http://www.w3.org/2000/svg";
const PATHS = {
  speaker: "M2.5 6v4h2.5l3.5 3V3L5 6z",
  on: "M11 5.8a3 3 0 0 1 0 4.4M12.8 3.8a5.8 5.8 0 0 1 0 8.4",
  off: "M11 6l4 4M15 6l-4 4",
};

export class SoundControl {
  #host;
  #box;
  #button = document.createElement("button");
  #slider = document.createElement("input");
  hint = document.createElement("span");
  #settings = { muted: false, volume: 1, ...remembered() };
  /** @type {Mixer | null} */
  #mixer = null;

  /**
   * @param {HTMLElement} host It fires "volumechange".
   * @param {HTMLElement} box
   */
  constructor(host, box) {
    this.#host = host;
    this.#box = box;
    const icon = this.#button.appendChild(document.createElementNS(SVG, "svg"));
    icon.setAttribute("viewBox", "0 0 17 16");
    for (const [name, d] of Object.entries(PATHS)) {
      const path = icon.appendChild(document.createElementNS(SVG, "path"));
      path.setAttribute("d", d);
      path.classList.add(name);
    }
    Object.assign(this.#slider, { type: "range", min: 0, max: 1, step: 0.05, ariaLabel: "Volume" });
    this.#button.ariaLabel = this.#button.title = "Mute";
    this.hint.role = "status";
    box.append(this.#button, this.#slider, this.hint);

    let unlocks = false; // the press that starts the sound must not also mute it
    this.#button.addEventListener("pointerdown", () => (unlocks = box.dataset.locked === "true"));
    this.#button.addEventListener("click", () => {
      this.#choose({ muted: !unlocks && !this.muted });
      unlocks = false;
    });
    this.#slider.addEventListener("input", () =>
      this.#choose({ muted: false, volume: this.#slider.valueAsNumber }),
    );
    // After a pointer has used it, the keys belong to the game again.
    let timer = 0;
    box.addEventListener("pointerup", () => {
      setTimeout(() => host.focus({ preventScroll: true }));
      box.classList.add("used"); // a finger cannot hover, so the slider stays for a while
      clearTimeout(timer);
      timer = setTimeout(() => box.classList.remove("used"), SLIDER_STAYS_MS);
    });
    this.#show();
  }

  get muted() {
    return this.#settings.muted;
  }

  get volume() {
    return this.#settings.volume;
  }

  /** @param {{muted?: boolean, volume?: number}} changes */
  set(changes) {
    const { muted, volume } = { ...this.#settings, ...changes };
    if (muted === this.muted && volume === this.volume) return;
    this.#settings = { muted, volume };
    this.#show();
    this.#host.dispatchEvent(new Event("volumechange"));
  }

  /**
   * @param {Mixer} mixer
   * @param {AbortSignal} signal
   */
  follow(mixer, signal) {
    const use = (/** @type {Mixer | null} */ it) => ((this.#mixer = it), this.#show());
    mixer.addEventListener("change", () => this.#show(), { signal });
    signal.addEventListener("abort", () => use(null));
    use(mixer);
  }

  /**
   * Only the player's own choice is remembered, and not what a page's script sets.
   * @param {{muted?: boolean, volume?: number}} changes
   */
  #choose(changes) {
    this.set(changes);
    try {
      localStorage.setItem(STORED, JSON.stringify(this.#settings));
    } catch {
      // A sandboxed frame has no storage.
    }
  }

  #show() {
    const isLocked = Boolean(this.#mixer?.isLocked) && !this.muted;
    const hint = isLocked ? "Click, tap or press a key for sound" : "";
    if (this.#mixer) this.#mixer.volume = this.muted ? 0 : this.volume;
    this.#box.hidden = !this.#mixer?.hasSound;
    this.#box.dataset.locked = String(isLocked);
    this.#button.ariaPressed = String(this.muted);
    this.#slider.valueAsNumber = this.muted ? 0 : this.volume;
    if (this.hint.textContent !== hint) this.hint.textContent = hint;
  }
}

function remembered() {
  try {
    const { muted, volume } = JSON.parse(localStorage.getItem(STORED) ?? "");
    return { muted: muted === true, volume: volume >= 0 && volume <= 1 ? Number(volume) : 1 };
  } catch {
    return {};
  }
}
