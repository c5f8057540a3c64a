// Whether a dialog has put an element out of reach.

import { elementAt, holds, isVisible, nearest, parentOf } from "./dom.js";

/** A fixed sheet over the whole viewport. @param {Element} element */
function fillsViewport(element) {
  const { width, height } = element.getBoundingClientRect();
  return (
    width > 0.95 * innerWidth &&
    height > 0.95 * innerHeight &&
    getComputedStyle(element).position === "fixed"
  );
}

/** @param {Element} element */
function isUnderPointer(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const hit = elementAt(x + width / 2, y + height / 2);
  return hit !== null && (holds(element, hit) || hit === parentOf(element));
}

/** Returns a test of whether an element is neither inert nor behind a modal dialog. */
export function liveTest() {
  const modal = [...document.querySelectorAll(":modal, [aria-modal=true]")]
    .filter(isVisible)
    .findLast(isUnderPointer);
  const stack = document.elementsFromPoint(innerWidth / 2, innerHeight / 2);
  const sheet = stack.findIndex(fillsViewport);
  const front = modal ? [modal] : stack.slice(0, sheet + 1);
  return (/** @type {Element} */ element) =>
    !nearest(element, "[inert]") &&
    (!front.length || front.some((each) => holds(each, element)) || isUnderPointer(element));
}
