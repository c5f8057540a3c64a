// How pages mark what they have to tell the user.

import { ERROR_ATTRIBUTES, ERROR_CLASS, ERROR_IDS } from "../conventions/words.js";
import { quoted } from "./describe.js";
import { isVisible } from "../core/dom.js";
import { handleOf } from "../core/handles.js";
import { excerptOf } from "../core/names.js";

const MESSAGE_LENGTH = 120;

/** @param {Element} element */
export function isMarkedError(element) {
  return (
    [...element.classList].some((name) => ERROR_CLASS.test(name)) ||
    element.matches(`${ERROR_IDS}, ${ERROR_ATTRIBUTES}`)
  );
}

/** Such a class is also given to buttons, rows and whole forms. @param {Element} element */
export function isMessage(element) {
  return (
    !element.closest("a, button, pre, code, nav, tr, label, [contenteditable]") &&
    !element.querySelector("input, select, textarea, h1, table") &&
    isVisible(element) &&
    excerptOf(element, 1) !== ""
  );
}

/** @param {Element} element */
export function messageLine(element) {
  const isError = [element, element.parentElement].some(
    (each) => each && isMarkedError(each) && isMessage(each),
  );
  const words = excerptOf(element, MESSAGE_LENGTH);
  return {
    text: `${isError ? "error" : "message"}: ${quoted(words, MESSAGE_LENGTH)}`,
    handle: handleOf(element),
    error: isError ? words : "",
  };
}
