// Mends the blue of video in browsers that convert it with libyuv, as Firefox does, and Chromium
// with no GPU. That caps BT.709's coefficient of Cb at 2, so blue is up to 12 of 255 off.

const CB_TRUE = 2.112;
const CB_CAPPED = 2;
const LUMA = { red: 0.2126, green: 0.7152, blue: 0.0722 };
const PURE_BLUE = { y: 32, cb: 240, cr: 118 };
const CAPPED_BLUE = 243;
const FILTER_ID = "video-colors";

/**
 * The `filter` with which to draw video on a canvas.
 * @param {HTMLCanvasElement} canvas
 * @param {AbortSignal} signal Ends the filter's use.
 */
export function videoFilter(canvas, signal) {
  if (!isBlueCapped()) return "none";
  // What is shown is `kept` of the true blue, and the rest luma. This solves for the true blue.
  const kept = CB_CAPPED / CB_TRUE;
  const gain = 1 / (kept + (1 - kept) * LUMA.blue);
  const [red, green] = [LUMA.red, LUMA.green].map((weight) => -gain * (1 - kept) * weight);
  const values = `1 0 0 0 0  0 1 0 0 0  ${red} ${green} ${gain} 0 0  0 0 0 1 0`;

  const svg = svgElement("svg", { width: "0", height: "0", "aria-hidden": "true" });
  svg.style.position = "absolute";
  svg
    .appendChild(svgElement("filter", { id: FILTER_ID, "color-interpolation-filters": "sRGB" }))
    .appendChild(svgElement("feColorMatrix", { values }));
  canvas.after(svg);
  signal.addEventListener("abort", () => svg.remove());
  return `url(#${FILTER_ID})`;
}

/** Draws a frame of pure blue, and looks at it. */
function isBlueCapped() {
  const context = new OffscreenCanvas(2, 2).getContext("2d", { alpha: false });
  if (context === null) return false;
  const { y, cb, cr } = PURE_BLUE;
  const frame = new VideoFrame(Uint8Array.of(y, y, y, y, cb, cr), {
    format: "I420",
    codedWidth: 2,
    codedHeight: 2,
    timestamp: 0,
    colorSpace: { matrix: "bt709", primaries: "bt709", transfer: "iec61966-2-1", fullRange: false },
  });
  context.drawImage(frame, 0, 0);
  frame.close();
  // A browser that guards against fingerprinting may give anything back.
  const [red, green, blue] = context.getImageData(0, 0, 1, 1).data;
  return Math.max(red, green, Math.abs(blue - CAPPED_BLUE)) <= 3;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function svgElement(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
