// Whether a page shows that it is still working: by a role, by movement, by a class or by words.

import { BUSY_CANDIDATES, BUSY_CLASS, BUSY_ROLES, BUSY_WORDS } from "../conventions/words.js";
import { allIn, holds, isRendered, isVisible, squeeze } from "./dom.js";
import { movements } from "./motion.js";
import { excerptOf } from "./names.js";

/** @param {Element} element */
function isSpinner(element) {
  if (!isRendered(element, true)) return false;
  if (element.matches(BUSY_ROLES)) return element.ariaBusy === "true" || isVisible(element);
  const names = `${element.id} ${element.getAttribute("class")}`;
  // Such a class is often left on a wrapper, a picture or a field when it has loaded.
  return (
    BUSY_CLASS.test(names.replace(/([a-z])([A-Z])/g, "$1 $2")) &&
    !element.matches("html, body, img, input, :has(input, table, li)") &&
    excerptOf(element, 60).length < 50 &&
    isVisible(element)
  );
}

/** @param {Element | Document} [scope] */
export function spinners(scope = document) {
  const own = scope instanceof Element && scope.matches(BUSY_CANDIDATES) ? [scope] : [];
  return [...own, ...allIn(scope, BUSY_CANDIDATES)].filter(isSpinner);
}

/** @param {Element} element */
function saysBusy(element) {
  const text = element.childElementCount ? "" : element.textContent?.slice(0, 200);
  return (
    BUSY_WORDS.test(squeeze(text || element.ariaLabel || element.getAttribute("alt"))) &&
    !element.closest("button, a") &&
    isVisible(element) &&
    isRendered(element, true)
  );
}

/**
 * Spinners, whatever moves for ever, and words such as "Loading…".
 * @param {Element | Document} [scope]
 */
export function busySigns(scope = document) {
  const turning = movements()
    .filter(
      ({ leftMs, target }) => leftMs === Infinity && (scope === document || holds(scope, target)),
    )
    .map(({ target }) => target)
    .filter((each) => each.getBoundingClientRect().width > 3 && !each.closest("[class*=cursor]"));
  const texts = [
    ...(scope instanceof Element ? [scope] : []),
    ...allIn(scope, "p, div, span, li, td, img, svg"),
  ];
  return [...spinners(scope), ...turning, ...texts.filter(saysBusy)];
}
