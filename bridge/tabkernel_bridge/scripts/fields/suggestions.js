// A suggestion that typing has brought up, whether or not its list has a role.

import { freshElements } from "../core/journal.js";
import { allIn, holds, isVisible, listening, nearest, parentOf } from "../core/dom.js";
import { visibleText } from "../core/names.js";
import { floatingAround } from "../core/surfaces.js";
import { folded, innermost } from "../core/wording.js";

const FARTHEST_PX = 400;

/**
 * @param {Element} item
 * @param {Element} field
 */
function isPickable(item, field) {
  const link = (nearest(item, "a[href]") ?? item.querySelector("a[href]"))?.getAttribute("href");
  if (link && !/^(#$|javascript:)/.test(link)) return false; // A search result leads away.
  if (nearest(item, "[role=option]")) return true;
  if (nearest(item, "tr, [role=row]") && !floatingAround(item, field)) return false;
  if (getComputedStyle(item).cursor === "pointer") return true;
  for (let at = /** @type {Element | null} */ (item); at && !holds(at, field); at = parentOf(at))
    if (listening.has(at) || at.hasAttribute("onclick")) return true;
  return Boolean(nearest(item, "li") && floatingAround(item, field));
}

/**
 * The one that says what the field holds, or the only one that adds a detail, as "Bergen, Norway".
 * @param {Element} field
 */
export function suggestionFor(field) {
  const wanted = field instanceof HTMLInputElement && folded(field.value);
  if (!wanted) return null;
  const box = field.getBoundingClientRect();
  const isBeside = (/** @type {Element} */ each) => {
    const { top, bottom, left, right } = each.getBoundingClientRect();
    const gap = Math.max(top - box.bottom, box.top - bottom);
    return gap > -4 && gap < FARTHEST_PX && left < box.right && right > box.left;
  };
  const restOf = (/** @type {Element} */ each) =>
    folded(visibleText(each).split("\n")[0]).slice(wanted.length);
  const says = (/** @type {Element} */ each) =>
    folded(each.textContent).startsWith(wanted) && /^($|,| [(<[|·–—-])/.test(restOf(each));
  const shown = freshElements()
    .filter((each) => !holds(each, field))
    .flatMap((each) => [each, ...allIn(each, "*").slice(0, 500)]);
  // A highlighted part of a longer suggestion is not the suggestion.
  const isWholeLine = (/** @type {Element} */ each) =>
    getComputedStyle(each).display !== "inline" || says(parentOf(each) ?? each);
  const found = [...new Set(shown)].filter(
    (each) =>
      says(each) &&
      isVisible(each) &&
      isWholeLine(each) &&
      isBeside(each) &&
      isPickable(each, field),
  );
  const items = innermost(found);
  const exact = items.find((each) => !restOf(each));
  return exact ?? (items.length === 1 ? items[0] : null);
}
