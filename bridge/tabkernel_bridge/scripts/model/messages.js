// How pages mark what they have to tell the user.

import {
  BADGES,
  ERROR_ATTRIBUTES,
  ERROR_CLASS,
  ERROR_IDS,
  SUCCESS_CLASS,
} from "../conventions/words.js";
import { isVisible } from "../core/dom.js";
import { excerptOf } from "../core/names.js";

/** @param {Element} element */
export function isMarkedError(element) {
  return (
    [...element.classList].some((name) => ERROR_CLASS.test(name)) ||
    element.matches(`${ERROR_IDS}, ${ERROR_ATTRIBUTES}`)
  );
}

/** A badge states a fact about its record, however red it is. @param {Element} element */
export function isBadge(element) {
  const isShort = excerptOf(element, 40).split(" ").length <= 3;
  const isLive = element.closest("[role=alert], [aria-live=assertive], [role=status]");
  return isShort && !isLive && element.matches(`${BADGES}, :is(${BADGES}) > *`);
}

/** Such a class is also given to buttons, rows and whole forms. @param {Element} element */
export function isMessage(element) {
  return (
    !element.closest("a, button, pre, code, nav, tr, label, [contenteditable]") &&
    !element.querySelector("input, select, textarea, h1, table") &&
    isVisible(element) &&
    excerptOf(element, 1) !== "" &&
    !isBadge(element)
  );
}

/** @param {Element} element */
export function isError(element) {
  return [element, element.parentElement].some(
    (each) => each && isMarkedError(each) && isMessage(each),
  );
}

/** Marked as good news, by its class or by being green. @param {Element} element */
export function isSuccess(element) {
  const isGreen = (/** @type {string} */ colour) => {
    const [red, green, blue] = colour.match(/[\d.]+/g)?.map(Number) ?? [];
    return colour.startsWith("rgb") && green > red + 12 && green > blue + 4;
  };
  return [element, element.parentElement].some((each) => {
    if (!each || each.matches("body, main")) return false;
    const { color, backgroundColor } = getComputedStyle(each);
    return SUCCESS_CLASS.test(`${each.classList}`) || isGreen(color) || isGreen(backgroundColor);
  });
}
