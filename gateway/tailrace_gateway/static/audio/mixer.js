/** @import { Audio as AudioMessage, Clip, Cue } from "../stream/messages.d.ts" */
import { Clips } from "./clips.js";
import { Output } from "./output.js";
import { Voice, fadeTicksLeft, playedS } from "./voice.js";

const FRESH_S = 0.25; // a voice that began in ticks that no frame showed still plays from its start

/** @typedef {{cue: Cue, levels: number[], voice: Voice | null}} Entry */

/**
 * Plays a stream's audio messages. It keeps what the world says is playing even while it must be
 * silent, and then takes each voice up where the world has got to. It fires "change" when
 * `hasSound` or `isLocked` may have changed.
 */
export class Mixer extends EventTarget {
  #read;
  #signal;
  /** @type {{output: Output, clips: Clips} | null} Made only for a scene with sounds. */
  #made = null;
  /** @type {Clip[]} */
  #table = [];
  /** @type {Map<number, Entry>} */
  #entries = new Map();
  #clock = { tick: 0, atMs: 0 };
  #tickHz = 60;
  #isRunning = false;
  #volume = 1;
  /** @type {Mixer} The one that owns the output and the clips. */
  #main = this;

  /**
   * @param {(id: string) => Promise<ArrayBuffer>} read Gives a clip's file.
   * @param {AbortSignal} signal
   */
  constructor(read, signal) {
    super();
    this.#read = read;
    this.#signal = signal;
    document.addEventListener("visibilitychange", () => this.#settle(), { signal });
  }

  /**
   * A mixer for another stream of the same session, which plays through this one's output.
   * @param {AbortSignal} signal
   */
  companion(signal) {
    const mixer = new Mixer(this.#read, signal);
    mixer.#main = this;
    signal.addEventListener("abort", () => mixer.reset());
    return mixer;
  }

  get hasSound() {
    return this.#made !== null;
  }

  get isLocked() {
    return this.#made?.output.isLocked ?? false;
  }

  /** @param {number} volume */
  set volume(volume) {
    this.#volume = volume;
    if (this.#made) this.#made.output.volume = volume;
  }

  /** @param {boolean} isRunning Whether the world's ticks are coming. */
  set running(isRunning) {
    if (isRunning === this.#isRunning) return;
    this.saw(this.#tick());
    this.#isRunning = isRunning;
    this.#settle();
  }

  /** @param {number} tick The one that shows now. */
  saw(tick) {
    this.#clock = { tick, atMs: performance.now() };
  }

  /** Ends every voice, for a stream that starts afresh. */
  reset() {
    for (const key of this.#entries.keys()) this.#drop(key);
  }

  /**
   * @param {AudioMessage} message
   * @param {number} tickHz
   */
  take(message, tickHz) {
    const [tick, isFirst] = [Number(message.tick), message.clips.length > 0];
    this.#tickHz = tickHz;
    this.saw(tick);
    if (isFirst) this.#begin(message.clips);
    for (const key of message.dropped) this.#drop(key);
    /** @type {Entry[]} */
    const begun = [];
    for (const cue of message.cues) {
      const entry = this.#entries.get(cue.voice) ?? { cue, levels: [0, 0], voice: null };
      if (entry.cue === cue) begun.push(entry);
      entry.cue = cue;
      entry.voice?.follow(cue, tick);
      this.#entries.set(cue.voice, entry);
    }
    for (let at = 0; at < message.levels.length; at += 3) {
      const entry = this.#entries.get(message.levels[at]);
      if (!entry) continue;
      entry.levels = message.levels.slice(at + 1, at + 3);
      entry.voice?.glide(entry.levels, message.rampTicks / tickHz);
    }
    for (const entry of begun) {
      const began = Number(entry.cue.tick);
      this.#start(entry, !isFirst && tick - began <= FRESH_S * tickHz ? began : tick);
    }
    for (const [key, { cue }] of this.#entries) {
      if (this.#isOver(cue, tick - tickHz)) this.#entries.delete(key);
    }
  }

  /** @param {Clip[]} table */
  #begin(table) {
    this.reset();
    this.#table = table;
    this.#make().clips.keep(table);
  }

  /** @returns {{output: Output, clips: Clips}} */
  #make() {
    if (this.#made === null) {
      const shared = this.#main === this ? null : this.#main.#make();
      const output = shared?.output ?? new Output(this.#volume, this.#signal);
      this.#made = shared ?? { output, clips: new Clips(output.context, this.#read) };
      output.context.addEventListener("statechange", () => this.#settle(), {
        signal: this.#signal,
      });
      this.dispatchEvent(new Event("change"));
    }
    return this.#made;
  }

  /** While the picture is still, no message says which tick it is. */
  #tick() {
    const { tick, atMs } = this.#clock;
    return tick + (this.#isRunning ? ((performance.now() - atMs) * this.#tickHz) / 1000 : 0);
  }

  get #isAudible() {
    return this.#isRunning && !document.hidden && !this.isLocked;
  }

  #settle() {
    for (const entry of this.#entries.values()) {
      if (this.#isAudible) this.#start(entry, this.#tick());
      else {
        entry.voice?.end();
        entry.voice = null;
      }
    }
    this.dispatchEvent(new Event("change"));
  }

  /** @type {(entry: Entry, tick: number) => void} */
  #start(entry, tick) {
    const { cue, levels } = entry;
    if (!this.#made || entry.voice || this.#isOver(cue, tick)) return;
    const [{ output, clips }, clip] = [this.#made, this.#table[cue.clip]];
    const buffer = clips.get(clip);
    if (!buffer) {
      const isWanted = () => clips.get(clip) && this.#entries.get(cue.voice) === entry;
      clips.load(clip).then(() => isWanted() && this.#start(entry, this.#tick()));
    } else if (this.#isAudible) {
      entry.voice = new Voice(output, { clip, buffer, cue, levels }, tick, this.#tickHz);
    }
  }

  /** @type {(cue: Cue, tick: number) => boolean} */
  #isOver(cue, tick) {
    const { loopEndS, lengthS } = this.#table[cue.clip];
    if (cue.stops && tick >= Number(cue.tick) && fadeTicksLeft(cue, tick) <= 0) return true;
    return !loopEndS && playedS(cue, tick, this.#tickHz) >= lengthS;
  }

  /** @param {number} key */
  #drop(key) {
    this.#entries.get(key)?.voice?.end();
    this.#entries.delete(key);
  }
}
