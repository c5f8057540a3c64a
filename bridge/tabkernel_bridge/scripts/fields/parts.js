// One value in several boxes: one-time codes, and dates or times in segments.

import { SEGMENT_NAMES } from "../conventions/words.js";
import { allIn, isVisible, parentOf, squeeze } from "../core/dom.js";
import { labelOf } from "../core/names.js";
import { TEXT_INPUTS, TOGGLES } from "../core/surfaces.js";

const WIDEST_BOX = 90;
const SEGMENTS = "[role=spinbutton], input:not([type=hidden]), select";

/**
 * The first of its ancestors, or itself, in which `find` finds something.
 * @template T
 * @param {Element} element
 * @param {(scope: Element) => T | null} find
 */
function around(element, find) {
  let scope = /** @type {Element | null} */ (element);
  const levels = element.matches(SEGMENTS) ? 4 : 1;
  for (let level = 0; scope && level <= levels - 1; level++, scope = parentOf(scope)) {
    const found = find(scope);
    if (found) return found;
  }
  return null;
}

/** @param {Element} input */
function isBox(input) {
  if (!(input instanceof HTMLInputElement) || input.matches(TOGGLES)) return false;
  const isNarrow = input.getBoundingClientRect().width < WIDEST_BOX;
  return (
    input.maxLength === 1 || (isNarrow && input.matches("[size='1'], [autocomplete=one-time-code]"))
  );
}

/**
 * The boxes of one character each, from this one on.
 * @param {Element} element the first box, or their group
 */
export function boxesFrom(element) {
  if (element.matches(TEXT_INPUTS) && !isBox(element)) return null;
  let all = /** @type {Element[]} */ ([]);
  // Codes are often drawn in two groups of three.
  around(element, (scope) => {
    const inputs = allIn(scope, TEXT_INPUTS).filter(isVisible);
    const width = inputs[0]?.getBoundingClientRect().width;
    const isLike = (/** @type {Element} */ each) =>
      isBox(each) ||
      (isBox(inputs[0]) &&
        width < WIDEST_BOX &&
        Math.abs(each.getBoundingClientRect().width - width) < 1);
    const from = Math.max(inputs.indexOf(element), 0);
    const end = inputs.findIndex((each, at) => at >= from && !isLike(each));
    if (end < 0 || (!all[1] && inputs.includes(element)))
      all = inputs.slice(from, end < 0 ? undefined : end);
    return end >= 0 || null;
  });
  return all.length > 1 ? all : null;
}

/** @param {Element} segment */
function unitOf(segment) {
  const own = [
    "data-type",
    "data-segment",
    "data-range-position",
    "aria-label",
    "placeholder",
    "name",
  ]
    .map((name) => segment.getAttribute(name) ?? "")
    .map((text) => text.split(",")[0].replaceAll("_", " "));
  for (const hint of [...own, labelOf(segment)]) {
    const unit = Object.keys(SEGMENT_NAMES).find((name) => SEGMENT_NAMES[name].test(hint));
    if (unit && hint.length < 30) return unit;
  }
  const most = Number(segment.ariaValueMax);
  return most === 12 ? "month" : most >= 28 && most <= 31 ? "day" : most >= 2100 ? "year" : "";
}

/**
 * The segments of a date or a time, each with its unit. Of a range, those of one end.
 * @param {Element} element a segment, or their group
 */
export function segmentsOf(element) {
  return around(element, (scope) => {
    const shown = allIn(scope, SEGMENTS).filter(
      (each) =>
        isVisible(each) && each.ariaHidden !== "true" && each.getBoundingClientRect().width > 2,
    );
    if (shown.length < 2 || shown.length > 14) return null;
    const all = shown.map((segment) => ({ segment, unit: unitOf(segment) }));
    if (all.some(({ unit }) => !unit)) return null;
    const second = all.findIndex(({ unit }, at) => at > 0 && unit === all[0].unit);
    if (second < 0) return all;
    return shown.indexOf(element) >= second ? all.slice(second) : all.slice(0, second);
  });
}

/** @param {Element} segment */
export function segmentValue(segment) {
  if (segment instanceof HTMLSelectElement) return segment.selectedOptions[0]?.label ?? "";
  return "value" in segment ? `${segment.value}` : squeeze(segment.textContent);
}
