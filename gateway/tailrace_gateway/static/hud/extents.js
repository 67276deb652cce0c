/** @import { HudElement, ScreenRect } from "../stream/messages.d.ts" */
import { CONTROLS } from "./controls.js";

const BACKDROP_SHARE = 0.25; // of the view: a larger box or picture is only a background

/**
 * What a viewer needs to see or reach of a HUD. Of a text that is its words, not its whole box.
 * @param {{elements: HudElement[], width: number, height: number}} hud
 * @returns {ScreenRect[]} In CSS pixels.
 */
export function extentsOf({ elements, width, height }) {
  return elements.flatMap((element) => {
    if (element.parent || element.covered) return [];
    const whole = { x: 0, y: 0, width: element.width, height: element.height };
    if (CONTROLS.has(element.kind)) return [onScreen(element, whole)];
    return element.parts.flatMap(({ box, image, modules, text }) => {
      if (text) {
        const size = text.fontSize;
        return text.runs.map(({ x, baseline, width }) =>
          onScreen(element, { x, y: baseline - size, width, height: 1.3 * size }),
        );
      }
      const rect = onScreen(element, (box ?? image ?? modules)?.rect ?? whole);
      const isBand = box && (rect.width >= 0.9 * width || rect.height >= 0.9 * height);
      const isLarge = rect.width * rect.height > BACKDROP_SHARE * width * height;
      return (isBand || isLarge) && !modules && element.kind !== "progress" ? [] : [rect];
    });
  });
}

/**
 * @param {HudElement} element
 * @param {ScreenRect} rect In its own space.
 */
function onScreen({ toScreen: { a, b, c, d, e, f } }, { x, y, width, height }) {
  return {
    x: a * x + c * y + e + Math.min(a * width, 0) + Math.min(c * height, 0),
    y: b * x + d * y + f + Math.min(b * width, 0) + Math.min(d * height, 0),
    width: Math.abs(a * width) + Math.abs(c * height),
    height: Math.abs(b * width) + Math.abs(d * height),
  };
}
