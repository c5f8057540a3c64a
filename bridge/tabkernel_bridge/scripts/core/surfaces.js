// Fields that are not what they show: which element takes the input, and which one a person sees.

import { LIST_CLASS } from "../conventions/words.js";
import { CODE_EDITORS } from "../editors.js";
import {
  allIn,
  holds,
  isOffPage,
  isRendered,
  isVisible,
  nearest,
  parentOf,
  squeeze,
} from "./dom.js";

export const TEXT_INPUTS =
  "input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), textarea";
export const EDITABLE = "[contenteditable]:not([contenteditable=false])";
export const TOGGLES =
  "[type=radio], [type=checkbox], [role=radio], [role=checkbox], [role=switch]";
export const CHOOSERS =
  "[role=combobox], [aria-haspopup]:not([aria-haspopup=false]), [role=listbox]";
export const ANY_FIELD = `${TEXT_INPUTS}, select, ${EDITABLE}, ${TOGGLES}, ${CHOOSERS}, [role=textbox], [role=searchbox], [role=slider], [role=spinbutton]`;
const DEEPEST_WRAPPING = 6;

/** @param {Element} element */
function isSpeck(element) {
  const { width, height } = element.getBoundingClientRect();
  const { clip, clipPath } = getComputedStyle(element);
  const isClipped = clip !== "auto" || /^inset\((50|100)%/.test(clipPath);
  return width <= 2 || height <= 2 || isOffPage(element) || isClipped;
}

/**
 * Whether it is kept out of sight, although it may well take the focus.
 * @param {Element} element
 */
export function isTuckedAway(element) {
  if (!isRendered(element, true) || isSpeck(element)) return true;
  if (element.localName === "textarea" && Number(getComputedStyle(element).zIndex) < 0) return true;
  const parent = parentOf(element);
  return [parent, parent && parentOf(parent)].some(
    (each) =>
      each &&
      !each.matches("body, html") &&
      /hidden|clip/.test(getComputedStyle(each).overflow) &&
      getComputedStyle(each).display !== "contents" &&
      isSpeck(each),
  );
}

/** @param {Element} element */
export function codeEditorOf(element) {
  const root = element.closest(CODE_EDITORS);
  // Its search box is a field of its own.
  const isOwnField =
    element.matches(TEXT_INPUTS) &&
    !element.matches("textarea[readonly]") &&
    root &&
    inputOfEditor(root) !== element;
  return isOwnField ? null : root;
}

/** @param {Element} root */
export function inputOfEditor(root) {
  const inputs = [...root.querySelectorAll(`textarea, [role=textbox], ${EDITABLE}`)];
  return inputs.find((each) => each.ariaHidden !== "true") ?? inputs[0] ?? root;
}

/**
 * The fields on show in it, a widget with several parts counting once.
 * @param {Element} scope
 */
export function fieldsIn(scope) {
  const all = allIn(scope, `${ANY_FIELD}, ${CODE_EDITORS}`)
    .slice(0, 200)
    .filter((each) => isRendered(each) && each.ariaHidden !== "true");
  return all.filter((each) => !all.some((other) => other !== each && holds(other, each)));
}

/**
 * The box that is drawn around a field and holds no other: its border, icons, chips and the like.
 * @param {Element} field
 */
export function boxAround(field) {
  let box = codeEditorOf(field) ?? field;
  for (let level = 0, above; level < DEEPEST_WRAPPING && (above = parentOf(box)); level++) {
    if (above.matches("body, main, form, fieldset, dialog, [role=dialog], tr, [role=row]")) break;
    const [inner, outer] = [box.getBoundingClientRect(), above.getBoundingClientRect()];
    const isDrawn = inner.width > 30 && inner.height > 10 && !isTuckedAway(box);
    if (isDrawn && outer.height > inner.height + (level ? 30 : 100)) break;
    const others = fieldsIn(above).filter(
      (each) =>
        !holds(box, each) &&
        !holds(each, box) &&
        !isTuckedAway(each) &&
        !each.matches("[role=listbox], button[aria-haspopup]:is([tabindex='-1'])") &&
        !floatingAround(each, above),
    );
    if (others.length) break;
    box = above;
  }
  return box;
}

/**
 * The pop-up that holds it, if there is one below `limit`.
 * @param {Element} element
 * @param {Element | null} [limit] an element that the pop-up does not hold
 */
export function floatingAround(element, limit = null) {
  let found = null;
  for (let above = /** @type {Element | null} */ (element); above; above = parentOf(above)) {
    if (above.matches("body") || (limit && holds(above, limit))) break;
    if (/absolute|fixed/.test(getComputedStyle(above).position)) found = above;
  }
  return found;
}

/**
 * What a person would point at to use a field.
 * @param {Element} field
 */
export function surfaceOf(field) {
  const editor = codeEditorOf(field);
  if (editor) return editor;
  const isSliver = field.matches(TEXT_INPUTS) && field.getBoundingClientRect().width < 12;
  if (!isSliver && !isTuckedAway(field)) return field;
  const limit = boxAround(field);
  for (let above = field; above !== limit;) {
    above = /** @type {Element} */ (parentOf(above));
    if (above.getBoundingClientRect().width >= 12 && !isTuckedAway(above)) return above;
  }
  return field;
}

/**
 * @param {Element} hidden
 * @param {Element} beside
 */
function drawnFor(hidden, beside) {
  if (!isVisible(beside) || beside.matches("label, br")) return null;
  const parts = [beside, ...allIn(beside, "*").slice(0, 2000)];
  // It has a label or a name of its own, so it is the next field of the form.
  const isOwnField = (/** @type {Element} */ each) =>
    each.matches("select, :is(input, textarea)[name]:not([name=''], [type=hidden], [type=file])") &&
    isRendered(each);
  const isLabel = (/** @type {Element} */ each) =>
    each instanceof HTMLLabelElement &&
    each.htmlFor &&
    each.htmlFor !== hidden.id &&
    isRendered(each);
  if (parts.some((each) => isOwnField(each) || isLabel(each))) return null;
  const first = (/** @type {string} */ css) =>
    parts.find((each) => each.matches(css) && isVisible(each));
  if (hidden.localName === "textarea")
    return first(`${CODE_EDITORS}, ${EDITABLE}, iframe`) ?? first("input[role=combobox]");
  const control = first(`${EDITABLE}, [role=combobox]`) ?? first(CHOOSERS);
  if (!(hidden instanceof HTMLSelectElement)) return control ?? first("input");
  const chosen = squeeze(hidden.selectedOptions[0]?.label);
  const isList =
    LIST_CLASS.test(beside.getAttribute("class") ?? "") ||
    (chosen && squeeze(/** @type {HTMLElement} */ (beside).innerText).startsWith(chosen));
  return control ?? (isList ? beside : first("input"));
}

/**
 * The widget that a library has put in the place of a field that it has hidden, or else the field.
 * @param {Element} field
 */
export function standInFor(field) {
  if (
    !field.matches("select, textarea, input") ||
    field.matches(`${TOGGLES}, [type=file], [type=range]`)
  )
    return field;
  const isReplaced =
    !isVisible(field) ||
    field.ariaHidden === "true" ||
    (field.localName === "select" && (isSpeck(field) || field.hasAttribute("hidden"))) ||
    (field.getAttribute("tabindex") === "-1" && isOffPage(field));
  if (!isReplaced || codeEditorOf(field)) return field;
  const around = nearest(parentOf(field), CHOOSERS);
  if (around && isVisible(around) && field.localName === "select") return around;
  for (const beside of [field.nextElementSibling, field.previousElementSibling]) {
    const found = beside && drawnFor(field, beside);
    if (found) return found;
  }
  return field;
}

/**
 * The hidden list that a drawn one stands in for. It holds the truth of what is chosen.
 * @param {Element} widget
 */
export function selectBehind(widget) {
  let around = /** @type {Element | null} */ (widget);
  for (let level = 0; around && level < DEEPEST_WRAPPING; level++, around = parentOf(around)) {
    const found = [...around.querySelectorAll("select")].slice(0, 50).find((select) => {
      const drawn = standInFor(select);
      return drawn !== select && (holds(drawn, widget) || holds(widget, drawn));
    });
    if (found) return found;
  }
  return null;
}
