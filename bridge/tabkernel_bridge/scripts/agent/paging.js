// The controls that lead to a list's other pages.

import { allIn, holds, isVisible, nearest, parentOf, squeeze } from "./dom.js";
import { handleOf } from "./handles.js";
import { BUTTONS, captionOf, folded, looksDisabled, markupHints, visibleIn } from "./wording.js";

const NEXT_WORDS =
  /^(go to )?(next|older|weiter|nächste|suivante?|page suivante|siguiente|successiv[ao]|próxim[ao]|volgende|nästa|neste|następna|далее|次へ|下一页|다음)( (page|posts|results|entries|items|articles|seite|\d+))?$/;
const MORE_WORDS =
  /^(load|show) (\d+ )?more\b|^(view |see )?more( results| items)?[.…]*$|^mehr (laden|anzeigen)|^(voir|afficher) plus|^(ver|cargar) más/;
const OTHER_WIDGETS =
  ":is([class*=carousel i], [class*=slider i], [class*=swiper i], [class*=picker i], [class*=calendar i]):not(html, body)";
const BELOW_LIST_PX = 400;

const PAGERS = "[class*=pagin i], [class*=pager i], nav[aria-label*=pag i]";
const PAGER_DISTANCE = 100;

/**
 * Whether a pager in or next to a table offers another page.
 * @param {Element} table
 */
export function hasOtherPages(table) {
  const box = table.getBoundingClientRect();
  const isNear = (/** @type {Element} */ each) => {
    const { top, bottom, left, right } = each.getBoundingClientRect();
    const gap = Math.max(top - box.bottom, box.top - bottom, left - box.right, box.left - right);
    return holds(table, each) || gap < PAGER_DISTANCE;
  };
  const turnsPage = (/** @type {Element} */ each) => {
    const words = `${captionOf(each)} ${markupHints(each)}`;
    return nearest(each, PAGERS)
      ? /next|prev|^[›»>‹«<]/i.test(words)
      : /\b(next|previous) page\b/i.test(words);
  };
  let scope = table;
  for (let level = 0, above; level < 4 && (above = parentOf(scope)); level++) scope = above;
  return allIn(scope, BUTTONS)
    .filter((each) => !each.closest("tbody, [role=gridcell]") || !holds(table, each))
    .slice(0, 500)
    .some((each) => turnsPage(each) && isVisible(each) && isNear(each) && !looksDisabled(each));
}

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

/**
 * Whether it lies under the last of a list's items, and not in a side bar or far down.
 * @param {Element[]} items
 * @param {Element} element
 */
export function isBelow(items, element) {
  const [last, box] = [items[items.length - 1], element.getBoundingClientRect()];
  let list = last;
  for (let above; (list === last || !holds(list, items[0])) && (above = parentOf(list));)
    list = above;
  const [whole, end] = [list.getBoundingClientRect(), last.getBoundingClientRect()];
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
 * @param {Element[]} [items] the list that is meant, whose own buttons do not count
 * @param {boolean | null} [loadsMore] whether it goes on by "load more", if that is known
 */
export function nextControl(items = [], loadsMore = null) {
  const own = new Set(items.length > 1 ? items : []);
  const isInItem = (/** @type {Element?} */ each) => {
    while (each && !own.has(each)) each = parentOf(each);
    return each && !each.querySelector(PAGERS);
  };
  const isInWidget = (/** @type {Element} */ each) => {
    const widget = nearest(each, OTHER_WIDGETS);
    return widget && !(items.length && holds(widget, items[0]));
  };
  const controls = visibleIn(document, BUTTONS).filter(
    (each) => !isInItem(each) && !isInWidget(each),
  );
  const words = (/** @type {Element} */ each) =>
    folded(captionOf(each))
      .replace(/[›»>→❯▶►▸⟩]/g, "")
      .trim();
  const current = visibleIn(
    document,
    "[aria-current]:not([aria-current=false]), :is([class*=pagin i], [class*=pager i]) :is(.active, .current, [class*=selected], .this-page)",
  )
    .map((each) => Number(squeeze(each.textContent)))
    .find(Boolean);
  const inUrl = Number(/[?&/](?:page|p)[=/](\d+)/.exec(location.href)?.[1]);
  const paging = "nav, [class*=pagin i], [class*=pager i], [class*=pages i]";
  const isOnEachCard = (/** @type {Element} */ control) =>
    controls.some(
      (other) =>
        words(other) === words(control) &&
        items[0].compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING &&
        items[items.length - 1].compareDocumentPosition(other) & Node.DOCUMENT_POSITION_PRECEDING,
    );
  /** @type {Record<string, (control: Element) => unknown>} */
  const ways = {
    rel: (each) => each.matches("[rel~=next]"),
    text: (each) => NEXT_WORDS.test(words(each)) || /^[›>→❯▶►▸⟩]$/.test(captionOf(each)),
    class: (each) =>
      /(^|[\s_-])next([\s_-]|Page|$)/i.test(
        `${markupHints(each)} ${each.parentElement?.getAttribute("class")}`,
      ),
    more: (each) =>
      MORE_WORDS.test(words(each)) &&
      !each.matches("[aria-expanded], [aria-haspopup]") &&
      (!items.length || (isBelow(items, each) && !isOnEachCard(each))),
    page_number: (each) =>
      Number(squeeze(each.textContent)) === (current || inUrl || 1) + 1 &&
      (nearest(each, paging) || ((current || inUrl) && !nearest(each, "td"))),
    // After the numbers, since it often leads to the last page.
    glyph: (each) => captionOf(each) === "»" && nearest(each, paging),
  };
  for (const [way, test] of Object.entries(ways)) {
    if (loadsMore !== null && loadsMore !== (way === "more")) continue;
    const found = items.length ? closestTo(items[0], controls.filter(test)) : controls.filter(test);
    const control = found.find((each) => nearest(each, paging)) ?? found[0];
    if (control) return { way, handle: handleOf(control), disabled: looksDisabled(control) };
  }
  const link = /** @type {HTMLLinkElement | null} */ (
    document.querySelector("link[rel~=next][href]")
  );
  return link && !loadsMore && { way: "rel", url: link.href, disabled: false };
}
