// Matching what a caller wrote to what a widget says.

import { DISABLED_CLASS } from "../conventions/words.js";
import { allIn, isVisible, squeeze, unbroken } from "./dom.js";
import { writtenName } from "./names.js";

export const BUTTONS =
  "button, a, [role=button], [role=link], input:is([type=button], [type=submit], [type=image])";

/**
 * Without case, and without the marks that forms put around a label.
 * @param {string | null} text
 */
export function folded(text) {
  return squeeze(unbroken(text ?? ""))
    .toLowerCase()
    .replace(/\((required|optional)\)/, "")
    .replace(/^[\s*]+|[\s:：*]+$/g, "")
    .replace(/’/g, "'");
}

/**
 * The items whose text is `wanted`, or else begins with it, or else holds it.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string[]} textsOf
 * @param {string} wanted
 * @param {boolean} [exact]
 */
export function bestByText(items, textsOf, wanted, exact = false) {
  const words = folded(wanted);
  const texts = items.map(textsOf);
  /** @type {((text: string) => boolean)[]} */
  const tests = [(text) => squeeze(text) === wanted, (text) => folded(text) === words];
  if (!exact && words)
    tests.push(
      (text) => folded(text).startsWith(words),
      (text) => folded(text).includes(words),
    );
  for (const test of tests) {
    const found = items.filter((_, at) => texts[at].some(test));
    if (found.length) return found;
  }
  return [];
}

/** @param {Element} element */
export function captionOf(element) {
  return writtenName(element, "button");
}

/** @param {Element} element */
export function markupHints(element) {
  return ["class", "id", "title", "aria-label", "rel", "data-action", "data-handler", "data-testid"]
    .map((name) => element.getAttribute(name) ?? "")
    .join(" ");
}

/** @param {Element} element */
export function looksDisabled(element) {
  return [element, element.parentElement].some(
    (each) =>
      each &&
      (each.matches(":disabled, [aria-disabled=true]") ||
        DISABLED_CLASS.test(each.getAttribute("class") ?? "")),
  );
}

/**
 * @param {Element | Document} scope
 * @param {string} css
 */
export function visibleIn(scope, css) {
  return allIn(scope, css).filter(isVisible);
}

/**
 * Those that hold none of the others.
 * @param {Element[]} elements
 */
export function innermost(elements) {
  const outer = new Set();
  for (const element of elements) {
    for (let above = element.parentElement; above && !outer.has(above); above = above.parentElement)
      outer.add(above);
  }
  return elements.filter((each) => !outer.has(each));
}
