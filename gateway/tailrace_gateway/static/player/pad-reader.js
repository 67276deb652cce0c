/** @import { Actor } from "../hud/control.js" */
/** @import { Menu } from "../hud/menu.js" */

/** @typedef {Pick<Gamepad, "index" | "buttons" | "axes">} Pad */

// In the order of the web's standard mapping.
const BUTTONS = "South East West North L1 R1 L2 R2 Select Start L3 R3 Up Down Left Right Home"
  .split(" ")
  .map((name) => `Gamepad${name}`);
const STICKS = ["gamepad.left", "gamepad.right"];
const DEAD_ZONE = 0.15; // a worn stick rests this far from the middle
const TILT_STEPS = 100; // finer than this is a sensor's noise
const AT_REST = { x: 0, y: 0 };

/** @type {Record<string, [number, number] | undefined>} Right and down. */
const WAYS = {
  GamepadUp: [0, -1],
  GamepadDown: [0, 1],
  GamepadLeft: [-1, 0],
  GamepadRight: [1, 0],
};
const PRESS = "GamepadSouth";
// A stick steers a menu from the first tilt, and stops below the second, so that it cannot flutter.
const [STEERING_TILT, STEERED_TILT] = [0.55, 0.35];
const [FIRST_REPEAT_MS, REPEAT_MS] = [400, 120];

/** Turns the gamepads of one seat into keys and sticks, or while a menu is open into its moves. */
export class PadReader {
  #actor;
  #menu;
  /** @type {Set<string>} What the game has as down. */
  #held = new Set();
  /** @type {Set<string>} Buttons that have had their effect, and have none until pressed again. */
  #spent = new Set();
  #tilts = STICKS.map(() => AT_REST);
  #wasInMenu = false;
  #way = "";
  #repeatAtMs = Infinity;

  /**
   * @param {Actor} actor
   * @param {Menu} menu
   */
  constructor(actor, menu) {
    this.#actor = actor;
    this.#menu = menu;
    this.#wasInMenu = menu.isOpen;
  }

  /**
   * What is down now has no other effect, as it took the seat.
   * @param {Pad} pad
   */
  spend(pad) {
    this.#spent = new Set(pressedOn([pad]));
    this.#way = this.#wayOf([...this.#spent], AT_REST);
  }

  /** @param {Pad[]} pads */
  read(pads) {
    const pressed = pressedOn(pads);
    const tilts = STICKS.map((_, index) => {
      const each = pads.map(({ axes }) => tiltOf(axes[2 * index], axes[2 * index + 1]));
      return each.find(({ x, y }) => x || y) ?? AT_REST;
    });
    for (const code of this.#spent) if (!pressed.includes(code)) this.#spent.delete(code);

    const isInMenu = pads.length > 0 && this.#menu.isOpen;
    const forMenu = pressed.filter((code) => code === PRESS || WAYS[code]);
    if (isInMenu) {
      // What was held as the menu opened was meant for the game.
      if (this.#wasInMenu) this.#work(forMenu, tilts[0]);
      else [this.#way, this.#repeatAtMs] = [this.#wayOf(forMenu, tilts[0]), Infinity];
      for (const code of forMenu) this.#spent.add(code);
      tilts[0] = AT_REST;
      this.#menu.showFocus();
    }
    this.#wasInMenu = this.#menu.isOpen;
    this.#play(
      pressed.filter((code) => !this.#spent.has(code)),
      tilts,
    );
  }

  /**
   * @param {string[]} pressed
   * @param {{x: number, y: number}} tilt
   */
  #work(pressed, tilt) {
    const [way, nowMs] = [this.#wayOf(pressed, tilt), performance.now()];
    const [step, isNew] = [WAYS[way], way !== this.#way];
    this.#way = way;
    if (step && (isNew || nowMs >= this.#repeatAtMs)) {
      this.#repeatAtMs = nowMs + (isNew ? FIRST_REPEAT_MS : REPEAT_MS);
      this.#menu.move(...step, this.#actor);
    }
    if (pressed.includes(PRESS) && !this.#spent.has(PRESS)) this.#menu.press(this.#actor);
  }

  /**
   * @param {string[]} pressed
   * @param {{x: number, y: number}} tilt
   */
  #wayOf(pressed, { x, y }) {
    const onPad = pressed.find((code) => WAYS[code]);
    if (onPad || Math.hypot(x, y) < (this.#way ? STEERED_TILT : STEERING_TILT)) return onPad ?? "";
    if (Math.abs(x) > Math.abs(y)) return x > 0 ? "GamepadRight" : "GamepadLeft";
    return y > 0 ? "GamepadUp" : "GamepadDown";
  }

  /**
   * @param {string[]} pressed
   * @param {{x: number, y: number}[]} tilts
   */
  #play(pressed, tilts) {
    for (const code of BUTTONS) {
      const down = pressed.includes(code);
      if (down === this.#held.has(code)) continue;
      const taken = this.#actor.send({ key: { code, down } });
      if (down && taken) this.#held.add(code);
      else this.#held.delete(code);
    }
    STICKS.forEach((name, index) => {
      const [tilt, last] = [tilts[index], this.#tilts[index]];
      if (tilt.x === last.x && tilt.y === last.y) return;
      if (this.#actor.send({ stick: { name, ...tilt } })) this.#tilts[index] = tilt;
    });
  }
}

/** @param {Pad[]} pads */
export function pressedOn(pads) {
  return BUTTONS.filter((_, index) => pads.some((pad) => pad.buttons[index]?.pressed));
}

/** From 0 at the dead zone's edge to 1 at the rim, with +Y up. */
function tiltOf(right = 0, down = 0) {
  const length = Math.hypot(right, down);
  if (length <= DEAD_ZONE) return { x: 0, y: 0 };
  const scale = (Math.min(length, 1) - DEAD_ZONE) / (1 - DEAD_ZONE) / length;
  const stepped = (/** @type {number} */ part) =>
    Math.round(part * scale * TILT_STEPS) / TILT_STEPS;
  return { x: stepped(right), y: stepped(-down) };
}
