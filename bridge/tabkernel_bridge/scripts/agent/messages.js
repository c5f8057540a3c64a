// How pages mark what they have to tell the user.

import { quoted } from "./describe.js";
import { isVisible } from "./dom.js";
import { handleOf } from "./handles.js";
import { excerptOf } from "./names.js";

const MESSAGE_LENGTH = 120;
// Not every id with that word, since manuals have one for each section about errors.
export const ERROR_IDS = `:is(div, p, span, ul)[id^=error i]:is(#error, [id$=explanation i],
  [id$=message i], [id$=msg i], [id$=summary i], [id$=box i])`;
export const ERROR_MARKS = `[class*=error i], [class*=danger i], [class*=negative i],
  .invalid-feedback, ${ERROR_IDS}`;
export const MESSAGE_MARKS = `${ERROR_MARKS}, [role=alert], [role=status], [class*=success i],
  [class*=flash i], [class*=toast i], [class*=snackbar i], [class*=notification i], .alert,
  .notice, .warning, .message, .confirmation, :is(.messages, .messagelist) > li`;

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
    (each) => each?.matches(ERROR_MARKS) && isMessage(each),
  );
  const text = quoted(excerptOf(element, MESSAGE_LENGTH), MESSAGE_LENGTH);
  return { text: `${isError ? "error" : "message"}: ${text}`, handle: handleOf(element) };
}
