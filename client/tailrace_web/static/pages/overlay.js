// The overlay of the stream's figures.

/** @import { Player } from "../player/player.js" */
import { find, setText } from "./dom.js";

const REFRESH_MS = 250;
const CODEC_NAMES = { h264: "H.264", jpeg: "JPEG" };
const UNKNOWN = "–";

/** @param {Player} player */
export function attachOverlay(player) {
  const overlay = find("#overlay", HTMLElement);
  const toggle = find("#figures", HTMLButtonElement);
  let timer = 0;

  toggle.addEventListener("click", () => {
    overlay.hidden = !overlay.hidden;
    toggle.ariaPressed = String(!overlay.hidden);
    clearInterval(timer);
    if (overlay.hidden) return;
    refresh(player);
    timer = setInterval(() => refresh(player), REFRESH_MS);
  });
}

/** @param {Player} player */
function refresh(player) {
  const { framesPerS, bitsPerS, latencyMs, size } = player.figures;
  setText("#frame-rate", `${framesPerS.toFixed(0)} fps`);
  setText("#bit-rate", `${(bitsPerS / 1e6).toFixed(2)} Mbit/s`);
  setText("#latency", latencyMs === null ? UNKNOWN : `${latencyMs.toFixed(0)} ms`);
  setText("#codec", CODEC_NAMES[player.codec]);
  setText("#size", size === null ? UNKNOWN : `${size.width} × ${size.height}`);
}
