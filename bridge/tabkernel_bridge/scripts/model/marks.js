// The boxes that a marked-up screenshot shows. The session draws them, so the page stays as it is.

import {
  allIn,
  boxesOf,
  elementAt,
  focusedElement,
  holds,
  listening,
  parentOf,
} from "../core/dom.js";
import { handleOf } from "../core/handles.js";
import { INTERACTIVE_ROLES, roleOf } from "../core/roles.js";

const TYPEABLE_ROLES = new Set(["textbox", "searchbox", "spinbutton"]);

/** @param {Element} element */
function isTypeable(element) {
  return (
    TYPEABLE_ROLES.has(roleOf(element)) || element.matches("input[list], input[role=combobox]")
  );
}

/** @param {Element | null} element */
function hasPointerCursor(element) {
  return element !== null && getComputedStyle(element).cursor === "pointer";
}

/** @type {Record<string, (element: Element) => boolean>} */
const MARKUP_TESTS = {
  selected: (element) => element === focusedElement() && element !== document.body,
  typeable: isTypeable,
  clickable: (element) =>
    !isTypeable(element) &&
    (INTERACTIVE_ROLES.has(roleOf(element)) ||
      (listening.has(element) && !element.firstElementChild) ||
      (hasPointerCursor(element) && !hasPointerCursor(parentOf(element)))),
  scrollable: (element) =>
    (element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth) &&
    /auto|scroll/.test(getComputedStyle(element).overflow),
};

/**
 * @param {string[]} kinds
 * @param {boolean} beyondViewport
 */
export function marks(kinds, beyondViewport) {
  return allIn(document, "*").flatMap((element) => {
    const kind = Object.keys(MARKUP_TESTS).find(
      (each) => kinds.includes(each) && MARKUP_TESTS[each](element),
    );
    const [box] = kind ? boxesOf(element) : [];
    if (!box) return [];
    const hit = elementAt(box.x + box.width / 2, box.y + box.height / 2);
    if (hit ? !holds(element, hit) : !beyondViewport) return [];
    const corners = [
      { x: box.left, y: box.top },
      { x: box.right, y: box.bottom },
    ];
    return [{ kind, handle: handleOf(element), corners }];
  });
}
