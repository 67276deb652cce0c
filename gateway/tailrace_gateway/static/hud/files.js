/** @import { Gateway } from "../stream/calls.js" */
import { callGateway } from "../stream/calls.js";

const RETRY_DELAYS_MS = [500, 2000, 8000];
const IMAGE_BYTES_KEPT_MAX = 128 << 20;

/** Fonts and images from a gateway. They are fetched, so a page need allow only that. */
export class Files {
  #gateway;
  #sessionId;
  #signal;
  /** @type {Set<string>} */
  #fonts = new Set();
  /** @type {Map<string, {image: Promise<ImageBitmap>, bytes: number}>} The last used is last. */
  #images = new Map();

  /**
   * @param {Gateway} gateway
   * @param {string} sessionId
   * @param {AbortSignal} signal
   */
  constructor(gateway, sessionId, signal) {
    this.#sessionId = sessionId;
    this.#gateway = gateway;
    this.#signal = signal;
  }

  /**
   * A CSS font-family. The text shows in the browser's own font until this one has come.
   * @param {...string} ids In order of preference.
   */
  family(...ids) {
    for (const id of ids.filter((it) => !this.#fonts.has(it))) {
      this.#fonts.add(id);
      this.#addFont(id, `tailrace-${id}`).catch((error) => this.#report(id, error));
    }
    return [...ids.map((id) => `"tailrace-${id}"`), "sans-serif"].join(", ");
  }

  /**
   * @param {string} id
   * @returns {Promise<ImageBitmap | null>} Null if it cannot be had.
   */
  async image(id) {
    const entry = this.#images.get(id) ?? { image: this.#decode(id), bytes: 0 };
    this.#images.delete(id);
    this.#images.set(id, entry);
    try {
      const image = await entry.image;
      entry.bytes = 4 * image.width * image.height;
      this.#trim();
      return image;
    } catch (error) {
      if (this.#images.delete(id)) this.#report(id, error);
      return null;
    }
  }

  /**
   * A shadow root cannot have fonts of its own, so they go into the document.
   * @param {string} id
   * @param {string} name
   */
  async #addFont(id, name) {
    const face = new FontFace(name, await (await this.#fetch(id)).arrayBuffer());
    await face.load();
    this.#signal.throwIfAborted();
    document.fonts.add(face);
    this.#signal.addEventListener("abort", () => document.fonts.delete(face));
  }

  /** @param {string} id */
  async #decode(id) {
    return createImageBitmap(await this.#fetch(id));
  }

  /** @param {string} id */
  async #fetch(id) {
    const query = new URLSearchParams({ session: this.#sessionId });
    const path = `api/files/${encodeURIComponent(id)}?${query}`;
    for (let attempt = 0; ; attempt++) {
      try {
        return await (await callGateway(this.#gateway, "GET", path, this.#signal)).blob();
      } catch (error) {
        if (this.#signal.aborted || attempt === RETRY_DELAYS_MS.length) throw error;
        await new Promise((resume) => setTimeout(resume, RETRY_DELAYS_MS[attempt]));
      }
    }
  }

  #trim() {
    let bytes = 0;
    for (const entry of this.#images.values()) bytes += entry.bytes;
    for (const [id, entry] of this.#images) {
      if (bytes <= IMAGE_BYTES_KEPT_MAX || this.#images.size === 1) return;
      bytes -= entry.bytes;
      this.#images.delete(id);
    }
  }

  /**
   * @param {string} id
   * @param {unknown} error
   */
  #report(id, error) {
    if (!this.#signal.aborted) console.warn(`Tailrace could not load the file ${id}: ${error}`);
  }
}
