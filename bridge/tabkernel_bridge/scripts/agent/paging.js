// The controls that lead to a list's other pages.

import { allIn, holds, isVisible, nearest, parentOf, squeeze } from "./dom.js";
import { handleOf } from "./handles.js";
import { BUTTONS, captionOf, folded, looksDisabled, markupHints, visibleIn } from "./wording.js";

const NEXT_WORDS =
  /^(go to )?(next|older|weiter|nächste|suivante?|page suivante|siguiente|successiv[ao]|próxim[ao]|volgende|nästa|neste|następna|далее|次へ|下一页|다음)( (page|posts|results|seite|\d+))?$|^(load|show) more/;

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

export function nextControl() {
  const controls = visibleIn(document, BUTTONS).filter(
    (each) =>
      !nearest(
        each,
        "[class*=carousel i], [class*=slider i], [class*=swiper i], [class*=picker i], [class*=calendar i]",
      ),
  );
  const words = (/** @type {Element} */ each) =>
    folded(captionOf(each))
      .replace(/[›»>→❯]/g, "")
      .trim();
  const current = visibleIn(
    document,
    "[aria-current]:not([aria-current=false]), :is([class*=pagin i], [class*=pager i]) :is(.active, .current, [class*=selected], .this-page)",
  )
    .map((each) => Number(squeeze(each.textContent)))
    .find(Boolean);
  const inUrl = Number(/[?&/](?:page|p)[=/](\d+)/.exec(location.href)?.[1]);
  const paging = "nav, [class*=pagin i], [class*=pager i], [class*=pages i]";
  /** @type {Record<string, (control: Element) => unknown>} */
  const ways = {
    rel: (each) => each.matches("[rel~=next]"),
    text: (each) => NEXT_WORDS.test(words(each)) || /^[›>→❯]$/.test(captionOf(each)),
    class: (each) =>
      /(^|[\s_-])next([\s_-]|Page|$)/i.test(
        `${markupHints(each)} ${each.parentElement?.getAttribute("class")}`,
      ),
    glyph: (each) => captionOf(each) === "»" && nearest(each, paging),
    page_number: (each) =>
      Number(squeeze(each.textContent)) === (current || inUrl || 1) + 1 &&
      (current || inUrl || nearest(each, paging)),
  };
  for (const [way, test] of Object.entries(ways)) {
    const found = controls.filter(test);
    const control = found.find((each) => nearest(each, paging)) ?? found[0];
    if (control) return { way, handle: handleOf(control), disabled: looksDisabled(control) };
  }
  const link = /** @type {HTMLLinkElement | null} */ (
    document.querySelector("link[rel~=next][href]")
  );
  return link && { way: "rel", url: link.href, disabled: false };
}
