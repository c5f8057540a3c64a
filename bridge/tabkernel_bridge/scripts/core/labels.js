// Labels that the markup does not tie to their field, and fields that share a label with their parts.

import { allIn, holds, isClickable, isVisible, parentOf } from "./dom.js";
import { labelsOf } from "./names.js";
import { segmentsOf, boxesFrom } from "../fields/parts.js";
import { ANY_FIELD, TOGGLES, fieldsIn, standInFor } from "./surfaces.js";

const FARTHEST_LEVEL = 4;

/**
 * The field, or group of choices, that comes straight after a piece of text.
 * @param {Element} caption
 */
export function fieldAfter(caption) {
  if (!isVisible(caption) || caption.closest(`a, button, option, ${ANY_FIELD}`)) return null;
  const named = caption.closest("label[for]")?.getAttribute("for");
  const tied = named && /** @type {Document} */ (caption.getRootNode()).getElementById(named);
  if (tied) return tied;
  const words = caption.textContent?.trim().length ?? 0;
  let part = /** @type {Element | null} */ (caption);
  for (let level = 0; part && level < FARTHEST_LEVEL; level++, part = parentOf(part)) {
    const own = level ? fieldsIn(part) : [];
    if (own.length) return soleWidget(part, own);
    if ((part.textContent?.trim().length ?? 0) > words + 120) return null;
    for (
      let next = part.nextElementSibling, skipped = 0;
      next && skipped < 3;
      next = next.nextElementSibling, skipped++
    ) {
      const fields = next.matches(ANY_FIELD) ? [next] : fieldsIn(next);
      if (fields.length && hasOwnCaption(next, fields)) return null;
      const drawn = !fields.length && caption.closest("label") && drawnListIn(next);
      if (drawn) return drawn;
      if (fields.length)
        return soleWidget(
          next.matches(TOGGLES) || next.matches("label") ? (parentOf(next) ?? next) : next,
          fields,
        );
      if (isVisible(next) && next.matches("label, h1, h2, h3, h4, th, dt")) return null;
    }
  }
  return null;
}

/**
 * Whether a block gives its one field a caption of its own, on a line or in a box before it.
 * @param {Element} block
 * @param {Element[]} fields
 */
function hasOwnCaption(block, fields) {
  if (fields.length !== 1 || block === fields[0] || !fields[0].matches(`${TOGGLES}, select`))
    return false;
  const [first] = [...block.children].filter(isVisible);
  return Boolean(
    first &&
    !holds(first, fields[0]) &&
    /\p{L}{3}/u.test(first.textContent ?? "") &&
    isVisible(fields[0]),
  );
}

/**
 * A drop-down with no role: something that shows a value and takes a click.
 * @param {Element} block
 */
function drawnListIn(block) {
  return [block, ...allIn(block, "*").slice(0, 50)].find(
    (each) =>
      isVisible(each) &&
      isClickable(each) &&
      !each.closest("a[href], button, label") &&
      /\p{L}{2}|\d/u.test(each.textContent ?? ""),
  );
}

/**
 * @param {Element} holder
 * @param {Element[]} fields
 */
function soleWidget(holder, fields) {
  const toggles = allIn(holder, TOGGLES);
  if (fields.every((each) => each.matches(TOGGLES)) && toggles.length > 1) return holder;
  if (segmentsOf(holder) || boxesFrom(holder)) return holder;
  const widgets = withoutParts(fields);
  const [main, ...others] =
    widgets.length > 1 ? widgets.filter((each) => !each.matches("button, a")) : widgets;
  return main && !others.length && !labelsOf(main).some((label) => label.textContent?.trim())
    ? main
    : null;
}

/**
 * A widget's list, button, wrapper and hidden field often have its label too.
 * @param {Element[]} elements
 */
export function withoutParts(elements) {
  if (elements.length < 2 || elements.length > 50) return elements;
  const ids = (/** @type {Element} */ each, /** @type {string} */ name) =>
    each.getAttribute(name)?.split(" ") ?? [];
  const isSide = (/** @type {Element} */ each) =>
    each.matches("button, [role=listbox], output, [role=dialog]") &&
    !each.matches("[role=combobox]");
  /** @type {(part: Element, whole: Element) => boolean} */
  const isPartOf = (part, whole) => {
    const drawn = standInFor(whole);
    if (!part.matches(ANY_FIELD) && segmentsOf(part) && holds(part, whole)) return false;
    if (!whole.matches(ANY_FIELD) && segmentsOf(whole) && holds(whole, part)) return true;
    if (drawn !== whole && (holds(drawn, part) || holds(part, drawn))) return true;
    if (!whole.matches(ANY_FIELD) || (!isVisible(whole) && isVisible(part))) return false;
    if (holds(part, whole))
      return !segmentsOf(part) && !(whole.matches(TOGGLES) && allIn(part, TOGGLES).length > 1);
    const labelIds = [...ids(whole, "aria-labelledby"), ...labelsOf(whole).map(({ id }) => id)];
    const shares = ids(part, "aria-labelledby").some((id) => labelIds.includes(id));
    const isOwned = [...ids(whole, "aria-controls"), ...ids(whole, "aria-owns")].includes(part.id);
    return isOwned || (shares && isSide(part) && (!isSide(whole) || !part.matches("button")));
  };
  const kept = elements.filter(
    (part) => !elements.some((whole) => whole !== part && isPartOf(part, whole)),
  );
  return kept.length ? kept : elements;
}
