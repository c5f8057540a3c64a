// The numbers by a list that say how long it is, and which part of it is on show.

import { COUNTS_RECORDS, PAGERS } from "../conventions/words.js";
import { allIn, holds, isVisible, nearest, squeeze } from "../core/dom.js";
import { visibleText } from "../core/names.js";
import { positionIn } from "./position.js";
import { BUTTONS } from "../core/wording.js";

/** @typedef {import("./position.js").Position} Position */

const LONGEST_POSITION = 80;

/** @param {Element} element */
export function pageNumberOn(element) {
  const text = squeeze(element.textContent).replace(/[\u0660-\u0669]/g, (digit) =>
    String(digit.charCodeAt(0) % 16),
  );
  return Number(/^[[(]?(\d{1,6})[\])]?$/.exec(text)?.[1] ?? 0);
}

/**
 * The count by the list. One that gives a position is better than a bare total.
 * @param {Element[]} items
 * @param {Element[]} controls those near it
 * @param {(element: Element) => boolean} isNear
 * @returns {{position: Position | null, totals: number[], claim: Position | null}}
 */
export function countNear(items, controls, isNear) {
  if (!items.length) return { position: null, totals: [], claim: null };
  const own = new Set(items);
  /** @type {Set<Element>} */
  const holders = new Set();
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ALL, (node) =>
    own.has(/** @type {Element} */ (node)) || /^(SCRIPT|STYLE|SELECT|THEAD)$/.test(node.nodeName)
      ? NodeFilter.FILTER_REJECT
      : node instanceof Text && /\p{Nd}/u.test(node.data)
        ? NodeFilter.FILTER_ACCEPT
        : NodeFilter.FILTER_SKIP,
  );
  for (let node; holders.size < 500 && (node = walker.nextNode());) {
    const parent = node.parentElement;
    for (const each of [parent, parent?.parentElement]) if (each) holders.add(each);
  }
  const isInPager = (/** @type {Element} */ each) =>
    Boolean(nearest(each, PAGERS)) ||
    controls.some((control) => {
      const [a, b] = [each, control].map((it) => it.getBoundingClientRect());
      return a.top < b.bottom && b.top < a.bottom;
    });
  const chosen = "[aria-selected=true], :has([type=checkbox]:checked)";
  const selected = items.findIndex((each) => each.matches(chosen)) + 1;
  const found = [...holders]
    .filter((each) => squeeze(each.textContent).length <= LONGEST_POSITION && !each.closest("a"))
    .filter((each) => isVisible(each) && isNear(each) && !holds(each, items[0]))
    .filter((each) => ![...each.querySelectorAll(BUTTONS)].some(pageNumberOn))
    .filter((each) => !each.closest("tfoot") || each.closest("td[colspan]")) // Not a column's sum.
    .flatMap(
      (each) =>
        positionIn(squeeze(visibleText(each)), items.length, isInPager(each), selected) ?? [],
    );
  const [best] = found
    .filter(({ left }) => left !== null)
    .sort((a, b) => Number(b.total !== null) - Number(a.total !== null));
  return {
    position: best ?? pageMenu(isNear, own),
    totals: found.flatMap(({ total }) => total ?? []),
    // A bare number may count anything, so only its words make it contradict the list.
    claim: found.find(({ text, left }) => left === null && COUNTS_RECORDS.test(text)) ?? null,
  };
}

/**
 * A drop-down of 1, 2, 3 and so on, whose last number is not the chosen one.
 * @param {(element: Element) => boolean} isNear
 * @param {Set<Element>} items
 */
function pageMenu(isNear, items) {
  const menu = /** @type {HTMLSelectElement[]} */ (allIn(document, "select")).find(
    (each) =>
      each.selectedIndex < each.length - 1 &&
      [...each.options].every(({ text }, at) => Number(/\d+/.exec(text)) === at + 1) &&
      isVisible(each) &&
      isNear(each) &&
      ![...items].some((item) => holds(item, each)),
  );
  const at = (menu?.selectedIndex ?? 0) + 1;
  return menu ? { text: `${at} / ${menu.length}`, left: menu.length - at, total: null } : null;
}
