/** @import { Codec, Frame } from "./wire.js" */

// A decoder that holds frames back until it has more would wait for ever, since none would come.
const DECODE_TIMEOUT_MS = 5000;
const START_CODE = [0, 0, 1];
const NAL_TYPE_MASK = 0x1f;
const NAL_TYPE_SPS = 7;

/**
 * @typedef {object} DecoderListener Neither is called after `close`.
 * @property {(image: CanvasImageSource, frame: Frame) => void} decoded Called in order. The image
 *   is valid only during the call, and may be padded past the frame's size.
 * @property {(error: Error) => void} failed
 *
 * @typedef {{decode(frame: Frame): void, close(): void}} Decoder
 */

/**
 * WebCodecs is missing from older browsers, and from any page that is not in a secure context.
 * @returns {Codec}
 */
export function bestCodec() {
  return typeof VideoDecoder === "undefined" ? "jpeg" : "h264";
}

/**
 * @param {Codec} codec
 * @param {DecoderListener} listener
 * @returns {Decoder}
 */
export function openDecoder(codec, listener) {
  return codec === "h264" ? new H264Decoder(listener) : new JpegDecoder(listener);
}

class JpegDecoder {
  #listener;
  #closed = false;
  #previous = Promise.resolve();

  /** @param {DecoderListener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** @param {Frame} frame */
  decode(frame) {
    this.#previous = this.#previous
      .then(() => createImageBitmap(new Blob([frame.data], { type: "image/jpeg" })))
      .then((image) => {
        if (!this.#closed) this.#listener.decoded(image, frame);
        image.close();
      })
      .catch((error) => {
        if (!this.#closed) this.#listener.failed(error);
      });
  }

  close() {
    this.#closed = true;
  }
}

class H264Decoder {
  #listener;
  #closed = false;
  /** @type {VideoDecoder | null} */
  #decoder = null;
  /** @type {Map<number, {frame: Frame, timeout: number}>} By the timestamp that each was given. */
  #decoding = new Map();

  /** @param {DecoderListener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** @param {Frame} frame */
  decode(frame) {
    if (this.#closed) return;
    const stuck = () => this.#fail(new Error("the H.264 decoder holds its frames back"));
    this.#decoding.set(frame.number, { frame, timeout: setTimeout(stuck, DECODE_TIMEOUT_MS) });
    try {
      this.#decoder ??= new VideoDecoder({
        output: (image) => this.#output(image),
        error: (error) => this.#fail(error),
      });
      // Any key frame may bring another size or level, after a resize or from a new worker.
      if (frame.keyFrame) this.#decoder.configure(configuration(frame));
      const type = frame.keyFrame ? "key" : "delta";
      this.#decoder.decode(
        new EncodedVideoChunk({ type, timestamp: frame.number, data: frame.data }),
      );
    } catch (error) {
      this.#fail(/** @type {Error} */ (error));
    }
  }

  close() {
    this.#closed = true;
    for (const { timeout } of this.#decoding.values()) clearTimeout(timeout);
    this.#decoding.clear();
    if (this.#decoder?.state !== "closed") this.#decoder?.close();
  }

  /** @param {VideoFrame} image */
  #output(image) {
    for (const [number, { frame, timeout }] of this.#decoding) {
      if (number > image.timestamp) break;
      clearTimeout(timeout);
      this.#decoding.delete(number);
      if (number === image.timestamp) this.#listener.decoded(image, frame);
    }
    image.close();
  }

  /** @param {Error} error */
  #fail(error) {
    if (this.#closed) return;
    this.close();
    this.#listener.failed(error);
  }
}

/**
 * With no `description`, WebCodecs takes the stream to be Annex B.
 * @param {Frame} keyFrame
 * @returns {VideoDecoderConfig}
 */
function configuration({ data, width, height }) {
  return {
    codec: codecString(data),
    codedWidth: width + (width % 2),
    codedHeight: height + (height % 2),
    optimizeForLatency: true,
  };
}

/**
 * RFC 6381's name for a stream: the profile, constraint flags and level that open its sequence
 * parameter set.
 * @param {Uint8Array} accessUnit
 */
function codecString(accessUnit) {
  for (let at = 0; at + 7 <= accessUnit.length; at++) {
    const isStartCode = START_CODE.every((byte, offset) => accessUnit[at + offset] === byte);
    if (isStartCode && (accessUnit[at + 3] & NAL_TYPE_MASK) === NAL_TYPE_SPS) {
      const bytes = accessUnit.subarray(at + 4, at + 7);
      return `avc1.${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
    }
  }
  throw new Error("an H.264 key frame has no sequence parameter set");
}
