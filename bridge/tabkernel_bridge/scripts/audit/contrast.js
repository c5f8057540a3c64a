// The contrast of text with what lies behind it, as WCAG 2 defines it.

import { NOT_CONTENT, allIn, holds, isRendered, nearest, renderedParentOf } from "../core/dom.js";

/** @typedef {number[]} Colour red, green and blue to 255, and alpha to 1 */

const LARGE_TEXT_PX = 24;
const LARGE_BOLD_TEXT_PX = 18.66;
const FAINTEST_SHADOW = 0.1;
const PICTURES = "img, video, canvas, svg, iframe, object";

/** A canvas resolves every notation, such as oklch(). */
function colourReader() {
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  /** @type {Map<string, Colour>} */
  const known = new Map();
  return (/** @type {string} */ css) => {
    if (!known.has(css)) {
      const [, alpha = 1] = /(?:^rgba.*,|\/) ([\d.]+)\)$/.exec(css) ?? [];
      pen.fillStyle = `rgb(from ${css} r g b / 1)`;
      pen.fillRect(0, 0, 1, 1);
      known.set(css, [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3), +alpha]);
    }
    return /** @type {Colour} */ (known.get(css));
  };
}

/** @type {(top: Colour, below: Colour, opacity?: number) => Colour} */
const laidOver = (top, below, opacity = 1) => {
  const alpha = top[3] + below[3] * (1 - top[3]);
  const mixed = (/** @type {number} */ at) =>
    (top[at] * top[3] + below[at] * below[3] * (1 - top[3])) / (alpha || 1);
  return [mixed(0), mixed(1), mixed(2), alpha * opacity];
};

/** @param {Colour} colour */
function luminance(colour) {
  const [red, green, blue] = colour
    .map((part) => Math.round(part) / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** @param {Colour} colour */
function hexOf(colour) {
  const parts = colour.slice(0, 3).map((part) => Math.round(part).toString(16).padStart(2, "0"));
  return `#${parts.join("")}`;
}

/** The middle of its first own words, if they can be seen. @param {Element} element */
function spotOfText(element) {
  const isField = element.matches("input:read-write, input[type=submit], textarea, select");
  const text = [...element.childNodes].find(
    (each) => each instanceof Text && /[\p{L}\p{N}]/u.test(each.data),
  );
  if (isField ? !(/** @type {HTMLInputElement} */ (element).value) : !text) return null;
  if (NOT_CONTENT.has(element.localName) || !isRendered(element, true)) return null;
  const [range, own] = [document.createRange(), element.getBoundingClientRect()];
  range.selectNode(isField || !text ? element : text);
  const box = [...range.getClientRects()].find((each) => each.width > 0);
  const isClipped = Math.min(own.width, own.height) <= 1 && own.width + own.height > 0;
  if (!box || isClipped || box.right + scrollX <= 0 || box.bottom + scrollY <= 0) return null;
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** @type {(box: DOMRect, spot: {x: number, y: number}) => boolean} */
const coversSpot = (box, { x, y }) =>
  x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

/** Text with too little contrast, and text whose background cannot be told from the styles. */
export function contrastFaults() {
  const read = colourReader();
  const paints = (/** @type {CSSStyleDeclaration} */ style) =>
    style.backgroundImage !== "none" || read(style.backgroundColor)[3] > 0;
  const elements = allIn(document, "*").filter((each) => !each.parentElement?.closest("svg"));
  const painters = elements
    .filter((each) => each.matches(PICTURES) || paints(getComputedStyle(each)))
    .filter((each) => isRendered(each, true))
    .map((element) => ({ element, box: element.getBoundingClientRect() }));
  /** By bands of the page, so that a long page costs no more for each text than a short one. */
  const bands = new Map();
  const bandOf = (/** @type {number} */ y) => Math.floor(y / 500);
  for (const painter of painters) {
    const [first, last] = [bandOf(painter.box.top), bandOf(painter.box.bottom)];
    for (let band = first; band <= Math.min(last, first + 1000); band++)
      (bands.get(band) ?? bands.set(band, []).get(band)).push(painter);
  }
  const scheme = getComputedStyle(document.documentElement).colorScheme;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = scheme.includes("dark") && (prefersDark || !scheme.includes("light"));
  const canvas = isDark ? [18, 18, 18, 1] : [255, 255, 255, 1];

  /** @type {(element: Element, spot: {x: number, y: number}) => Colour[] | null} */
  const coloursAt = (element, spot) => {
    let ink = read(getComputedStyle(element).getPropertyValue("-webkit-text-fill-color"));
    let [paper, backing] = [[0, 0, 0, 0], /** @type {Element} */ (document.documentElement)];
    const shadows = getComputedStyle(element).textShadow.match(/\w+\([^)]*\)/g) ?? [];
    if (!ink[3] || shadows.some((each) => read(each)[3] > FAINTEST_SHADOW)) return null;
    for (let each = /** @type {Element?} */ (element); each; each = renderedParentOf(each)) {
      const style = getComputedStyle(each);
      const isBehind =
        each.matches("html, body") ||
        style.overflow !== "visible" ||
        [...each.getClientRects()].some((box) => coversSpot(box, spot));
      if (style.mixBlendMode !== "normal" || /invert|bright|contrast/.test(style.filter))
        return null;
      if (paper[3] < 1) {
        const holder = each;
        const overlay = (/** @type {string} */ pseudo) => {
          const drawn = getComputedStyle(holder, pseudo);
          const isLarge = parseFloat(drawn.width) > 16 && parseFloat(drawn.height) > 8;
          return (
            drawn.content !== "none" && drawn.position === "absolute" && isLarge && paints(drawn)
          );
        };
        if (isBehind && style.backgroundImage !== "none") return null;
        if (style.position !== "static" && ["::before", "::after"].some(overlay)) return null;
        backing = each;
      }
      const colour = isBehind ? read(style.backgroundColor) : [0, 0, 0, 0];
      [ink, paper] = [ink, paper].map((top) => laidOver(top, colour, +style.opacity));
    }
    const isInBetween = (/** @type {{element: Element, box: DOMRect}} */ other) =>
      coversSpot(other.box, spot) &&
      !holds(other.element, element) &&
      !holds(element, other.element) &&
      holds(backing, other.element);
    if (bands.get(bandOf(spot.y))?.some(isInBetween)) return null;
    return [laidOver(ink, canvas), laidOver(paper, canvas)];
  };

  /** @type {{low: [Element, string][], unknown: Element[]}} */
  const faults = { low: [], unknown: [] };
  for (const element of elements) {
    const spot = spotOfText(element);
    const control = /** @type {HTMLLabelElement?} */ (element.closest("label"))?.control;
    if (!spot || nearest(control ?? element, ":disabled, [aria-disabled=true], [inert]")) continue;
    const colours = coloursAt(element, spot);
    if (!colours) {
      faults.unknown.push(element);
      continue;
    }
    const [darker, lighter] = colours.map(luminance).sort((a, b) => a - b);
    const { fontSize, fontWeight } = getComputedStyle(element);
    const isLarge =
      parseFloat(fontSize) >= (+fontWeight >= 700 ? LARGE_BOLD_TEXT_PX : LARGE_TEXT_PX);
    const [ratio, needed] = [(lighter + 0.05) / (darker + 0.05), isLarge ? 3 : 4.5];
    const told = `${colours.map(hexOf).join(" on ")} is ${Math.floor(ratio * 100) / 100}:1`;
    if (ratio < needed) faults.low.push([element, `${told}, and needs ${needed}:1`]);
  }
  return faults;
}
