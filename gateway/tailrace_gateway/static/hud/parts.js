/** @import { Files } from "./files.js" */
/** @import { HudBox, HudImage, HudPart, HudRun, HudText } from "../stream/messages.d.ts" */
/** @import { HudModules, ScreenRect } from "../stream/messages.d.ts" */
import { drawImage } from "./slices.js";

const BASELINE_EMS = 2; // from the top of a run; see the sheet
const MEASURING_SIZE_PX = 100;
const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<HTMLElement, {canvas: HTMLCanvasElement, drawn: string}>} */
const pictures = new WeakMap();
/** @type {CanvasRenderingContext2D | null} */
let ruler = null;

/**
 * Brings a part's node up to date, or makes one.
 * @param {HudPart} part
 * @param {HTMLElement | undefined} node What showed the part in this place before.
 * @param {number} scale CSS pixels to a unit of the element's own space.
 * @param {Files} files
 */
export function showPart({ box, image, text, modules }, node, scale, files) {
  const kind = box ? "box" : image ? "picture" : text ? "words" : modules ? "modules" : "unknown";
  if (!node?.classList.contains(kind)) {
    node = document.createElement("span");
    node.className = `part ${kind}`;
  }
  if (box) showBox(box, node, scale);
  if (image) showImage(image, node, scale, files);
  if (text) showText(text, node, scale, files);
  if (modules) showModules(modules, node, scale);
  return node;
}

/**
 * @param {HudModules} modules
 * @param {HTMLElement} node
 * @param {number} scale
 */
function showModules({ rect, rows, color }, node, scale) {
  place(rect, 0, node, scale);
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(
      ({ index, 0: { length } }) => `M${index} ${y}h${length}v1H${index}z`,
    ),
  );
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", `0 0 ${rows.length} ${rows.length}`);
  svg.style.fill = color;
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", runs.join(""));
  node.replaceChildren(svg);
}

/**
 * @param {ScreenRect} rect
 * @param {number} radius
 * @param {HTMLElement} node
 * @param {number} scale
 */
function place({ x, y, width, height }, radius, { style }, scale) {
  style.left = `${x * scale}px`;
  style.top = `${y * scale}px`;
  style.width = `${width * scale}px`;
  style.height = `${height * scale}px`;
  style.borderRadius = `${radius * scale}px`;
}

/**
 * @param {HudBox} box
 * @param {HTMLElement} node
 * @param {number} scale
 */
function showBox(box, node, scale) {
  place(box.rect, box.cornerRadius, node, scale);
  node.classList.toggle("knob", box.motion === "HUD_MOTION_KNOB");
  const { style } = node;
  if (box.motion === "HUD_MOTION_LEVEL") {
    style.width = `calc(${box.rect.width * scale}px + var(--knob-x, 0px))`;
  }
  style.backgroundColor = box.fill;
  style.borderColor = box.borderColor;
  // A browser rounds a border down to whole pixels, and a frame to the nearest.
  const pixels = Math.max(Math.round(box.borderWidth * scale * devicePixelRatio), 1) + 0.01;
  style.borderWidth = box.borderWidth ? `${pixels / devicePixelRatio}px` : "0";
}

/**
 * @param {HudImage} image
 * @param {HTMLElement} node
 * @param {number} scale
 * @param {Files} files
 */
async function showImage(image, node, scale, files) {
  place(image.rect, image.cornerRadius, node, scale);
  node.style.opacity = `${image.opacity}`;
  let picture = pictures.get(node);
  if (!picture) {
    picture = { canvas: document.createElement("canvas"), drawn: "" };
    picture.canvas.style.cssText = "display: block; width: 100%; height: 100%";
    picture.canvas.style.borderRadius = "inherit";
    node.setAttribute("aria-hidden", "true");
    // Closed, so that whoever looks for the player's canvas finds only that one.
    node.attachShadow({ mode: "closed" }).append(picture.canvas);
    pictures.set(node, picture);
  }
  const pixelScale = scale * devicePixelRatio;
  const wanted = JSON.stringify([{ ...image, opacity: 1 }, pixelScale]);
  if (picture.drawn === wanted) return;
  picture.drawn = wanted;
  picture.canvas.style.imageRendering = image.nearest ? "pixelated" : "auto";
  const bitmap = await files.image(image.fileId);
  if (picture.drawn !== wanted) return;
  if (bitmap) drawImage(picture.canvas, bitmap, image, pixelScale);
  else picture.drawn = "";
}

/**
 * @param {HudText} text
 * @param {HTMLElement} node
 * @param {number} scale
 * @param {Files} files
 */
function showText(text, node, scale, files) {
  const size = text.fontSize * scale;
  node.dir = text.rtl ? "rtl" : "ltr";
  node.style.color = text.color;
  node.style.fontSize = `${size}px`;
  const children = text.runs.flatMap((run) => {
    const span = document.createElement("span");
    span.className = "run";
    span.dir = run.rtl ? "rtl" : "ltr";
    span.textContent = run.text;
    span.style.left = `${run.x * scale}px`;
    span.style.top = `${run.baseline * scale - BASELINE_EMS * size}px`;
    if (run.fontId) span.style.fontFamily = files.family(run.fontId);
    else span.style.transform = fitting(run, text.fontSize, scale);
    return run.spaceAfter ? [span, " "] : [span];
  });
  node.replaceChildren(...children);
}

/**
 * A transform that centres the browser's stand-ins for missing glyphs in the room left for them.
 * @param {HudRun} run
 * @param {number} fontSize
 * @param {number} scale
 */
function fitting(run, fontSize, scale) {
  ruler ??= document.createElement("canvas").getContext("2d");
  if (!ruler) return "";
  ruler.font = `${MEASURING_SIZE_PX}px sans-serif`;
  const width = (ruler.measureText(run.text).width * fontSize) / MEASURING_SIZE_PX;
  if (width > run.width) return `scaleX(${run.width / width})`;
  return `translateX(${((run.width - width) / 2) * scale}px)`;
}
