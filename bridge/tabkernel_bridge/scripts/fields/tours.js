// Product tours: a step that floats by a part of the page, mostly over a backdrop.

import { STARTS_WITH_NEXT, TOUR_ENDS, TOUR_NAME } from "../conventions/words.js";
import { elementAt, holds, isOnTop, isRendered, parentOf } from "../core/dom.js";
import { excerptOf } from "../core/names.js";
import {
  BUTTONS,
  captionOf,
  folded,
  looksDisabled,
  markupHints,
  visibleIn,
} from "../core/wording.js";

const STEP_COUNT = /\b\d+ ?(of|\/) ?\d+\b/;
const BACKDROP_SPOTS = [0.03, 0.5, 0.97].flatMap((x) => [0.03, 0.5, 0.97].map((y) => [x, y]));

/** @param {Element} element */
function isBackdrop(element) {
  const { position, zIndex, backgroundColor, opacity } = getComputedStyle(element);
  const { width, height } = element.getBoundingClientRect();
  const isOpaque = backgroundColor.startsWith("rgb(") && opacity === "1";
  return (
    (position === "fixed" || (position === "absolute" && Number(zIndex) > 0)) &&
    width >= innerWidth * 0.9 &&
    height >= innerHeight * 0.9 &&
    !isOpaque &&
    !element.matches("canvas, iframe, video, img, :has(canvas, iframe, video, img)") &&
    !excerptOf(element, 1)
  );
}

/** An empty layer that takes the pointer over most of the page. */
export function backdropOnPage() {
  const found = BACKDROP_SPOTS.flatMap(([x, y]) => {
    let at = elementAt(x * innerWidth, y * innerHeight);
    for (let level = 0; at && level < 4; level++, at = parentOf(at))
      if (isBackdrop(at)) return [at];
    return [];
  });
  return found.length > BACKDROP_SPOTS.length / 2 ? found[0] : null;
}

/** @param {Element} element */
function floatingBoxAround(element) {
  for (let at = parentOf(element); at && at !== document.body; at = parentOf(at)) {
    const { position, zIndex } = getComputedStyle(at);
    if (/fixed|absolute/.test(position) && Number(zIndex) > 0 && excerptOf(at, 1)) return at;
  }
  return null;
}

/** @param {Element} element */
function isNamedTour(element) {
  return TOUR_NAME.test(markupHints(element) + markupHints(parentOf(element) ?? element));
}

/** A step that has no role of a dialog. */
export function tourStepOnPage() {
  const backdrop = backdropOnPage();
  const boxes = visibleIn(document, BUTTONS)
    .filter(
      (button) =>
        backdrop ||
        ((button.textContent ?? "").length < 20 &&
          [STARTS_WITH_NEXT, TOUR_ENDS].some((words) => words.test(folded(button.textContent)))),
    )
    .filter((button) => {
      const { x, y, width, height } = button.getBoundingClientRect();
      return holds(button, elementAt(x + width / 2, y + height / 2));
    })
    .map(floatingBoxAround);
  const isStep = (/** @type {Element} */ box) =>
    isNamedTour(box) || (backdrop && !box.matches("header, nav, aside"));
  return boxes.findLast((box) => box && isRendered(box, true) && isStep(box)) ?? null;
}

/**
 * The button that leads on, if this is a tour. A wizard's Next and Finish would commit something.
 * @param {Element} step
 * @param {boolean} hasBegun whether an earlier step led here
 */
export function tourButtonIn(step, hasBegun) {
  if (visibleIn(step, "input:not([type=checkbox], [type=button]), select, textarea").length)
    return null;
  const { x, width } = step.getBoundingClientRect();
  const pointsAtPage =
    Math.abs(x + width / 2 - document.documentElement.clientWidth / 2) > 20 &&
    step.clientHeight < innerHeight * 0.8;
  const isSpotlit = backdropOnPage()?.matches("svg, :has(svg)");
  if (!hasBegun && !isNamedTour(step) && !pointsAtPage && !isSpotlit) return null;
  const buttons = visibleIn(step, BUTTONS).filter((each) => !looksDisabled(each) && isOnTop(each));
  const saying = (/** @type {RegExp} */ words) =>
    buttons.find((each) => words.test(folded(captionOf(each))));
  const mayEnd =
    hasBegun || isNamedTour(step) || isSpotlit || STEP_COUNT.test(excerptOf(step, 500));
  const next = saying(STARTS_WITH_NEXT);
  return { button: next ?? (mayEnd ? saying(TOUR_ENDS) : undefined), ends: !next };
}
