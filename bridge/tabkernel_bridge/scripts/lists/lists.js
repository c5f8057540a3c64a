// One view of a list that runs over pages or loads as it scrolls.

import { busySigns } from "../core/busy.js";
import { likeChildren } from "./cards.js";
import { allIn, isVisible, parentOf, squeeze } from "../core/dom.js";
import { GRIDS, dataRowsIn } from "./grids.js";
import { nextFrame } from "../core/motion.js";
import { visibleText } from "../core/names.js";
import { isBelow, pagingOf } from "./paging.js";
import { TABLES, isVirtualList, readFields, shownMatches } from "./tables.js";

const SCROLLED_SHARE = 0.8;

/** @param {any} search */
function rowsMatching(search) {
  return rowsAmong(shownMatches(search));
}

/** The matches, or the rows of the one table or list that matches. @param {Element[]} matches */
function rowsAmong(matches) {
  if (matches.length !== 1) return matches;
  const rows = dataRowsIn(matches[0]);
  const { cards } = likeChildren(matches[0]);
  return rows.length ? rows : cards.length > 1 ? cards : matches;
}

/** @param {Element} item */
function paneAround(item) {
  for (let above = parentOf(item); above && !above.matches("html"); above = parentOf(above)) {
    const scrolls = /auto|scroll/.test(getComputedStyle(above).overflowY);
    if (scrolls && above.scrollHeight > above.clientHeight + 1) return above;
  }
  return document.scrollingElement ?? document.documentElement;
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const LISTS = {
  /** Each match's text or fields, with a key that tells it from others with the same fields. */
  listedItems(search, fields) {
    const items = shownMatches(search);
    // A virtual list keeps its rows in any order.
    if (isVirtualList(items))
      items.sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top);
    return items.map((item) => {
      const text = visibleText(item);
      const link = item.matches("[href]") ? item : item.querySelector("a[href]");
      const key = squeeze(`${text} ${link?.getAttribute("href") ?? ""}`);
      return [key, fields ? readFields(item, fields) : text];
    });
  },
  pagingOfList: (search, memory) => pagingOf(rowsMatching(search), memory),
  /** For the page's main list. */
  pagingOfPage() {
    const selector = /** @type {string | null} */ (TABLES.mainGroup());
    /** @type {(Document | Element)[]} */
    let found = selector ? [document] : [];
    // It has a part for each shadow root on the way.
    for (const css of selector?.split(" >> ") ?? []) found = found.flatMap((it) => allIn(it, css));
    const rows = rowsAmong(/** @type {Element[]} */ (found).filter(isVisible));
    const paging = pagingOf(rows);
    return { ...paging, next: paging.next ?? pagingOf().next, count: rows.length };
  },
  isLoadingMore(search) {
    const rows = rowsMatching(search);
    const isOwnText = (/** @type {Element} */ each) =>
      rows.some(
        (row) => row.contains(each) && squeeze(row.textContent) !== squeeze(each.textContent),
      );
    return rows.length > 0 && busySigns().some((each) => isBelow(rows, each) && !isOwnText(each));
  },
  /** Whether the list draws only a part of itself. With `isRead`, grids have been scrolled through. */
  drawsPart(search, isRead) {
    const rows = rowsMatching(search);
    return rows.length > 0 && !(isRead && rows[0].closest(GRIDS)) && isVirtualList(rows);
  },
  /**
   * Says whether it moved.
   * @param {any} search
   * @param {"start" | "screen" | "last" | "end"} where
   */
  async scrollList(search, where) {
    const last = rowsMatching(search).at(-1);
    if (!last) return false;
    const pane = paneAround(last);
    const [before, onScreen] = [pane.scrollTop, last.getBoundingClientRect().top];
    const top = { start: 0, screen: before + pane.clientHeight * SCROLLED_SHARE, end: 1e9 };
    if (where === "last") last.scrollIntoView({ block: "center", behavior: "instant" });
    else pane.scrollTo({ top: top[where], behavior: "instant" });
    const hasMoved = pane.scrollTop !== before || last.getBoundingClientRect().top !== onScreen;
    if (hasMoved) await nextFrame().then(nextFrame);
    return hasMoved;
  },
};
