// The controls that lead to a list's other pages, and what else around it says whether it has any.

import {
  BACKWARD_CLASS,
  CURRENT_PAGE,
  LIST_ACTIONS,
  MORE_WORDS,
  NEXT_CLASS,
  NEXT_WORDS,
  OTHER_PAGED_WIDGETS,
  PAGERS,
} from "../conventions/words.js";
import { allIn, holds, isClickable, isVisible, listening, nearest, parentOf } from "../core/dom.js";
import { countNear, pageNumberOn } from "./counts.js";
import { handleOf } from "../core/handles.js";
import { hintOf } from "../core/hints.js";
import { visibleText } from "../core/names.js";
import {
  BUTTONS,
  captionOf,
  folded,
  innermost,
  looksDisabled,
  markupHints,
} from "../core/wording.js";

const BELOW_LIST_PX = 400;
const PAGER_DISTANCE_PX = 100;
const SHORTEST_PAGE = 5;
const PAGE_SIZES = [5, 10, 12, 15, 16, 20, 24, 25, 30, 40, 48, 50, 60, 100, 200, 250, 500, 1000];
const MOST_CONTROLS = 3000;
const ARROWS = /[›»>→❯▶►▸⟩‹«<←❮◀◄◂⟨]/g;
const PAGING = `nav, [role=navigation], ${PAGERS}`;

/**
 * @typedef {object} Memory what has led to the next page of this list before
 * @property {boolean} loads_more
 * @property {string} signature
 */

/**
 * @param {Element} list
 * @param {Element[]} controls
 */
function closestTo(list, controls) {
  for (let above = /** @type {Element?} */ (list); above; above = parentOf(above)) {
    const inside = controls.filter((each) => above && holds(above, each));
    if (inside.length) return inside;
  }
  return controls;
}

/** @param {Element[]} items */
function listAround(items) {
  let list = items[items.length - 1];
  for (let above; (list === items.at(-1) || !holds(list, items[0])) && (above = parentOf(list));)
    list = above;
  return list;
}

/**
 * Whether it lies under the last of a list's items, and not in a side bar or far down.
 * @param {Element[]} items
 * @param {Element} element
 */
export function isBelow(items, element) {
  const [last, box] = [items[items.length - 1], element.getBoundingClientRect()];
  const [whole, end] = [listAround(items).getBoundingClientRect(), last.getBoundingClientRect()];
  const aside = nearest(element, "aside, [role=complementary]");
  return (
    (!aside || holds(aside, last)) &&
    box.bottom > end.top &&
    box.top <
      Math.max(end.bottom, Math.min(whole.bottom, end.bottom + innerHeight)) + BELOW_LIST_PX &&
    box.left < whole.right &&
    box.right > whole.left
  );
}

/**
 * Returns a test of whether an element is just above or below the list.
 * @param {Element[]} items
 */
function nearnessTest(items) {
  const list = nearest(items[0], "table, [role=grid], [role=table]") ?? listAround(items);
  const isPage = list.matches("body, html, main");
  const [first, last] = (isPage ? [items[0], items[items.length - 1]] : [list, list]).map((each) =>
    each.getBoundingClientRect(),
  );
  return (/** @type {Element} */ element) => {
    const { top, bottom } = element.getBoundingClientRect();
    const apart = nearest(element, "aside, [role=complementary], body > header, body > footer");
    return (
      Math.max(top - last.bottom, first.top - bottom) < PAGER_DISTANCE_PX &&
      (!apart || holds(apart, list))
    );
  };
}

/** @param {Element} control */
function wordsOn(control) {
  return folded(captionOf(control)).replace(ARROWS, "").trim();
}

/** @param {Element} control */
function signatureOf(control) {
  const words = /^\d+$/.test(wordsOn(control)) ? "" : captionOf(control) || hintOf(control);
  return words.replace(/\d+/g, "0");
}

/**
 * Numbers in a row, of which one is marked or is the only one that cannot be clicked.
 * @param {Element[]} controls
 */
function numberedPager(controls) {
  for (const start of controls.filter(pageNumberOn)) {
    let pager = parentOf(start);
    for (let level = 0; pager && level < 3; level++, pager = parentOf(pager)) {
      const inside = controls.filter((each) => pager && holds(pager, each));
      const shown = (visibleText(pager).match(/\d+/g) ?? []).map(Number);
      if (shown.length < 2 || inside.length > 40) continue;
      const linked = inside.filter((each) => pageNumberOn(each) && !looksDisabled(each));
      const marked = allIn(pager, CURRENT_PAGE).map(pageNumberOn).find(Boolean);
      const numbers = linked.map(pageNumberOn);
      const unlinked = shown.filter(
        (each) => !numbers.includes(each) && numbers.some((other) => Math.abs(other - each) === 1),
      );
      const current = marked ?? (unlinked.length === 1 ? unlinked[0] : 0);
      if (!current || numbers.some((each, at) => at > 0 && each <= numbers[at - 1])) continue;
      // After the last number of a window, "…" leads to the next window.
      const last = linked.at(-1) ?? start;
      const further = inside.find(
        (each) =>
          /^(\.\.\.|…)$/.test(captionOf(each)) &&
          last.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING,
      );
      const isHighest = numbers.every((each) => each <= current);
      const next = linked.find((each) => pageNumberOn(each) === current + 1);
      return { pager, current, next: next ?? (isHighest ? further : undefined), isHighest };
    }
  }
  return null;
}

/**
 * By how much a link raises one number of this page's address, if that is all that it does.
 * @param {Element} link
 * @param {number} rows
 */
function stepInAddress(link, rows) {
  const to = link instanceof HTMLAnchorElement && URL.parse(link.href);
  if (!to || to.origin !== location.origin || to.pathname !== location.pathname) return 0;
  const here = new URLSearchParams(location.search);
  const [name, other] = [...new Set([...here.keys(), ...to.searchParams.keys()])].filter(
    (each) => here.get(each) !== to.searchParams.get(each),
  );
  if (!name || other || !/^\d+$/.test(to.searchParams.get(name) ?? "")) return 0;
  // An offset moves by a page of rows. A step of one might as well lead to another record.
  const step = Number(to.searchParams.get(name)) - Number(here.get(name) ?? 0);
  const isPageNumber = /^(p|pg|.*page.*|seite)$/i.test(name) && !/size|per|limit/i.test(name);
  if (isPageNumber) return step === 1 || (step === 2 && !here.has(name)) ? step : Math.min(step, 0);
  return step < 0 || (step === rows && rows > 1 && !/size|per|limit/i.test(name)) ? step : 0;
}

/**
 * What could turn a page: everything that can be clicked, except in the list's own items.
 * @param {Element[]} items
 */
function controlsAround(items) {
  const own = new Set(items.length > 1 || items[0]?.matches("tr, [role=row]") ? items : []);
  const isInItem = (/** @type {Element?} */ each) => {
    while (each && !own.has(each)) each = parentOf(each);
    return each && !each.querySelector(PAGERS);
  };
  const isInWidget = (/** @type {Element} */ each) => {
    const widget = nearest(each, OTHER_PAGED_WIDGETS);
    return widget && !(items.length && holds(widget, items[0]));
  };
  const inPagers = allIn(document, `:is(${PAGERS}) :is(li, span, div)`).filter(
    (each) => listening.has(each) || each.matches("[tabindex], [onclick]"),
  );
  const worded = allIn(document, ":is(div, span, p):not(:has(> :not(svg, i)))").filter((each) => {
    const text = (each.textContent ?? "").length < 60 && folded(each.textContent);
    return text && (MORE_WORDS.test(text) || NEXT_WORDS.test(text)) && isClickable(each);
  });
  const bare = [...new Set([...inPagers, ...worded])].filter(
    (each) => !each.closest(BUTTONS) && !each.querySelector(BUTTONS) && !each.matches("[onclick]"),
  );
  return [...allIn(document, `${BUTTONS}, [onclick]:not(:has(a, button))`), ...innermost(bare)]
    .filter((each) => !isInItem(each))
    .slice(-MOST_CONTROLS)
    .filter((each) => isVisible(each) && !isInWidget(each));
}

/**
 * Everything that says whether a list goes on.
 * @param {Element[]} [items] the list that is meant, whose own buttons do not count
 * @param {Memory | null} [memory]
 */
export function pagingOf(items = [], memory = null) {
  const controls = controlsAround(items);
  const isNear = items.length ? nearnessTest(items) : () => true;
  const near = controls.filter(isNear);
  const numbered =
    numberedPager(near.filter((each) => items.length || !nearest(each, "td"))) ??
    numberedPager(controls.filter((each) => nearest(each, PAGERS)));
  const inUrl = Number(/[?&/](?:page|p)[=/](\d+)/.exec(location.href)?.[1]);
  const isOnEachCard = (/** @type {Element} */ control) =>
    controls.some(
      (other) =>
        wordsOn(other) === wordsOn(control) &&
        items[0].compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING &&
        items[items.length - 1].compareDocumentPosition(other) & Node.DOCUMENT_POSITION_PRECEDING,
    );
  // A wrapper's class speaks of a control only if it holds no other.
  const hints = (/** @type {Element} */ each) => {
    const wrapper = each.parentElement?.childElementCount === 1 ? each.parentElement : null;
    return `${markupHints(each)} ${wrapper?.getAttribute("class")}`;
  };
  const isMirrored = (/** @type {Element} */ each) =>
    getComputedStyle(each).direction === "rtl" && /^[←❮◀◄◂]$/.test(captionOf(each));
  /** @type {Record<string, (control: Element) => unknown>} */
  const ways = {
    rel: (each) => each.matches("[rel~=next]"),
    text: (each) =>
      NEXT_WORDS.test(wordsOn(each) || folded(hintOf(each))) ||
      isMirrored(each) ||
      /^[›>]$/.test(captionOf(each)) ||
      (/^[→❯▶►▸⟩]$/.test(captionOf(each)) && getComputedStyle(each).direction !== "rtl"),
    class: (each) => NEXT_CLASS.test(hints(each)),
    more: (each) =>
      MORE_WORDS.test(wordsOn(each)) &&
      !each.matches("[aria-expanded], [aria-haspopup]") &&
      (!items.length || (isBelow(items, each) && !isOnEachCard(each))),
    page_number: (each) =>
      numbered
        ? each === numbered.next
        : pageNumberOn(each) === (inUrl || 1) + 1 &&
          (nearest(each, PAGING) || (inUrl && !nearest(each, "td"))),
    address: (each) => items.length && isNear(each) && stepInAddress(each, items.length) > 0,
    // After the numbers, since it often leads to the last page.
    glyph: (each) => captionOf(each) === "»" && nearest(each, PAGING),
  };
  let next = null;
  for (const [way, test] of Object.entries(ways)) {
    if (next || (memory && memory.loads_more !== (way === "more"))) continue;
    const found = items.length ? closestTo(items[0], controls.filter(test)) : controls.filter(test);
    const control = found.find((each) => nearest(each, PAGING)) ?? found[0];
    if (!control) continue;
    next = {
      way,
      handle: handleOf(control),
      signature: signatureOf(control),
      disabled: looksDisabled(control) || (way !== "more" && isPlaceholderLink(control)),
      is_near: isNear(control),
      is_in_pager: Boolean(numbered || nearest(control, PAGING) || / /.test(wordsOn(control))),
    };
  }
  const link = document.querySelector("link[rel~=next][href]");
  if (!next && link instanceof HTMLLinkElement && !memory?.loads_more)
    next = { way: "rel", url: link.href, signature: "", disabled: false, is_near: false };
  const pagerControls = near.filter(
    (each) => Object.values(ways).some((test) => test(each)) || BACKWARD_CLASS.test(hints(each)),
  );
  // A list with as many items as pages usually have gets more suspicion.
  const looksFull = PAGE_SIZES.includes(items.length);
  const isInPlace = (/** @type {Element} */ each) => {
    if (!items.length) return nearest(each, PAGERS);
    if (nearest(each, "thead, footer")) return isNear(each) && !nearest(each, "thead");
    return isBelow(items, each)
      ? looksFull || isNear(each)
      : looksFull && isNear(each) && !signatureOf(each);
  };
  const mayLeadOn = (/** @type {Element} */ each) =>
    !looksDisabled(each) &&
    !LIST_ACTIONS.test(wordsOn(each)) &&
    !actsOnChosenRows(each, items) &&
    !BACKWARD_CLASS.test(`${hints(each)} ${wordsOn(each)}`) &&
    !(numbered && holds(numbered.pager, each)) &&
    isInPlace(each) &&
    (!isLinkToElsewhere(each, looksFull) || nearest(each, PAGERS)) &&
    stepInAddress(each, items.length) >= 0;
  const counts = countNear(items, pagerControls, isNear);
  if (next?.disabled && counts.position?.is_open_ended) counts.position = null;
  return {
    next,
    ...counts,
    is_highest_number: Boolean(numbered?.isHighest && !numbered.next),
    unexplained: next ? [] : controls.filter(mayLeadOn).slice(0, 5).map(signatureOf),
  };
}

/**
 * A button that posts the form of the rows' checkboxes, and stands by a drop-down of actions.
 * @param {Element} control
 * @param {Element[]} items
 */
function actsOnChosenRows(control, items) {
  const { form } = /** @type {HTMLButtonElement} */ (control);
  const box = /** @type {HTMLInputElement | null} */ (items[0]?.querySelector("[type=checkbox]"));
  const choice = control.parentElement?.parentElement?.querySelector("select");
  return Boolean(form && form === box?.form && choice && !/^\s*\d+\s*$/.test(choice.value));
}

/** An `a` that has lost its address, and has no handler. @param {Element} control */
function isPlaceholderLink(control) {
  return (
    control.matches("a:not([href], [onclick], [tabindex], [role])") &&
    !listening.has(control) &&
    getComputedStyle(control).cursor !== "pointer"
  );
}

/**
 * Another page of this list would have a path like this one.
 * @param {Element} control
 * @param {boolean} mayGoDeeper as /orders/after/x does from /orders
 */
function isLinkToElsewhere(control, mayGoDeeper) {
  const to = control instanceof HTMLAnchorElement && URL.parse(control.href);
  if (!to || !to.protocol.startsWith("http")) return to ? to.protocol !== "javascript:" : false;
  const stem = (/** @type {string} */ path) => path.replace(/(\/page)?[/_-]?\d*(\.html?)?\/?$/, "");
  const here = stem(location.pathname);
  const isDeeper = mayGoDeeper && here !== "" && to.pathname.startsWith(`${here}/`);
  return to.origin !== location.origin || (stem(to.pathname) !== here && !isDeeper);
}

/**
 * Whether a pager or a count by a table says that it has other pages.
 * @param {Element[]} rows
 */
export function hasOtherPages(rows) {
  if (!rows.length) return false;
  const { next, position, totals, claim } = pagingOf(rows);
  if (position?.is_range && next?.is_near && !next.disabled) return true; // The total may grow.
  if (position) return Boolean(position.left) || (position.total ?? 0) > rows.length;
  if ((claim?.total ?? 0) > rows.length && !totals.includes(rows.length)) return true;
  const isNear = nearnessTest(rows);
  const leadsBack = (/** @type {Element} */ each) =>
    nearest(each, PAGERS) &&
    isNear(each) &&
    !looksDisabled(each) &&
    !isPlaceholderLink(each) &&
    (BACKWARD_CLASS.test(`${markupHints(each)} ${wordsOn(each)}`) ||
      /^[‹«<]/.test(captionOf(each)));
  // Under a few rows, a lone Next is more likely that of a wizard.
  const turnsPage =
    next?.is_near &&
    !next.disabled &&
    (next.is_in_pager || next.way !== "text" || rows.length >= SHORTEST_PAGE);
  return Boolean(turnsPage) || controlsAround(rows).some(leadsBack);
}
