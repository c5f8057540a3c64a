// Getting form fields ready for input, and reading back what they took.

import { cellFor } from "./cells.js";
import {
  allIn,
  focusedElement,
  hearingKeypress,
  holds,
  isVisible,
  masked,
  nearest,
  squeeze,
  tagOf,
} from "../core/dom.js";
import { boxesFrom, segmentsOf } from "./parts.js";
import { isDisabled, roleOf, statesOf } from "../core/roles.js";
import {
  CHOOSERS,
  EDITABLE,
  TOGGLES,
  codeEditorOf,
  fieldsIn,
  inputOfEditor,
  isTuckedAway,
  standInFor,
  surfaceOf,
} from "../core/surfaces.js";

// These have no text to type over, so their value is set.
const PICKED_TYPES = /^(date|datetime-local|month|week|time|color|range)$/;
const FIELDS = `input:not([type=hidden]), textarea, select, ${EDITABLE}`;
/** @type {Record<string, string>} */
const FORMATS = {
  date: "2026-12-31",
  "datetime-local": "2026-12-31T23:59",
  month: "2026-12",
  week: "2026-W52",
  time: "23:59",
  color: "#ff8800",
  range: "50",
  number: "12.5",
};

/**
 * The field that a label, or a wrapper around a single field, stands for.
 * @param {Element} element
 * @param {string} [css]
 */
export function fieldFor(element, css = FIELDS) {
  if (element.matches(css) || /** @type {HTMLElement} */ (element).isContentEditable)
    return element;
  const label = /** @type {HTMLLabelElement | null} */ (nearest(element, "label"));
  const inside = allIn(element, css);
  const shown = inside.length > 1 ? inside.filter(isVisible) : inside;
  return label?.control ?? (shown.length === 1 ? shown[0] : element);
}

/**
 * What takes the input that is meant for an element: through labels, wrappers and stand-ins.
 * @param {Element} element
 * @returns {Element}
 */
export function inputFor(element) {
  const editor = codeEditorOf(element);
  if (editor) return inputOfEditor(editor);
  if (element.matches("[role=slider], [role=spinbutton], iframe")) return element;
  if (!element.matches(FIELDS) && (segmentsOf(element) || boxesFrom(element))) return element;
  let field = fieldFor(element);
  if (field === element && !element.matches(`${FIELDS}, :read-write`)) {
    const inside = fieldsIn(element).filter(
      (each) => !each.matches("button:not([role=combobox]), a"),
    );
    const frames = allIn(element, "iframe").filter(isVisible);
    field = inside.length === 1 ? inside[0] : frames.length === 1 ? frames[0] : element;
  }
  const drawn = standInFor(field);
  const code = codeEditorOf(drawn);
  return code ? inputOfEditor(code) : field.localName === "select" ? field : drawn;
}

/** @param {Element} field */
export function kindOf(field) {
  if (field instanceof HTMLSelectElement) return "select";
  if (codeEditorOf(field) || /** @type {any} */ (field).editContext) return "code";
  if (field instanceof HTMLTextAreaElement && isTuckedAway(field) && surfaceOf(field) !== field)
    return "code";
  if (field instanceof HTMLTextAreaElement) return "text";
  if (!(field instanceof HTMLInputElement)) {
    return /** @type {HTMLElement} */ (field).isContentEditable ? "rich" : "other";
  }
  if (/^(checkbox|radio)$/.test(field.type)) return "toggle";
  if (/^(button|submit|reset|image)$/.test(field.type)) return "other";
  return field.type === "file" ? "file" : PICKED_TYPES.test(field.type) ? "picked" : "text";
}

/**
 * Like `kindOf`, with the widgets that are more than one field. Which of them a field is part of
 * depends on the value: "7" is for one box, "482915" for all.
 * @param {Element} field
 * @param {string | null} value
 */
function widgetKindOf(field, value) {
  const kind = kindOf(field);
  if (field.localName === "iframe") return "frame";
  if (field.matches("[role=slider]:not(input), input[type=range]")) return "slider";
  const isMoment = /^(\d{4}-\d\d|\d\d?:\d\d)/.test(value ?? "");
  if ((kind === "other" || (isMoment && kind !== "picked")) && segmentsOf(field)) return "segments";
  if ((kind === "other" || (kind === "text" && value?.length !== 1)) && boxesFrom(field))
    return "boxes";
  const isTypeable = kind !== "other" && !field.matches("[readonly], [inputmode=none]");
  if (!isTypeable && field.matches(CHOOSERS) && !field.matches("input[aria-haspopup=dialog]"))
    return "chooser";
  if (kind !== "other") return kind;
  if (field.matches(TOGGLES)) return "toggle";
  return cellFor(field) ? "cell" : "other";
}

/**
 * What is in the way of editing it, and whether it would take `value` at all.
 * @param {Element} field
 * @param {string | null} value
 */
export function inspectField(field, value) {
  const isDrawnOver = field.localName === "select" && standInFor(field) !== field;
  const kind = isDrawnOver ? "chooser" : widgetKindOf(field, value);
  let obstacle = "";
  if (!isDrawnOver && !isVisible(field) && !isVisible(surfaceOf(field))) obstacle = "not visible";
  else if (isDisabled(field)) obstacle = "disabled";
  else if (!/select|chooser/.test(kind) && field.matches("[readonly], [aria-readonly=true]"))
    obstacle = "read-only";
  let example = null;
  if (value && kind !== "segments" && field instanceof HTMLInputElement && field.type in FORMATS) {
    const probe = document.createElement("input");
    probe.type = field.type === "range" ? "number" : field.type;
    probe.value = value;
    const valid = field.type === "color" ? probe.value === value.toLowerCase() : probe.value !== "";
    if (!valid) example = FORMATS[field.type];
  }
  const wantsKeypress =
    kind === "text" && (hearingKeypress.has(field) || field.hasAttribute("onkeypress"));
  const isEmpty =
    "value" in field &&
    kind === "text" &&
    !field.value &&
    !field.matches(":invalid:not(:required)");
  const type = field.getAttribute("type");
  const isWhole = !field.parentElement?.isContentEditable;
  return { kind, obstacle, example, tag: tagOf(field), type, wantsKeypress, isEmpty, isWhole };
}

/**
 * @param {Element} field
 * @param {"all" | "end" | "caret" | "none"} selection "caret" is the end, unless it has the focus
 * @param {boolean} secret
 */
export function focusField(field, selection, secret) {
  if (secret) masked.add(field);
  const editor = kindOf(field) === "rich" ? nearest(field, `${EDITABLE}, body`) : null;
  const focusable = /** @type {HTMLElement} */ (editor ?? field);
  const hadFocus = focusedElement() === focusable;
  focusable.focus({ preventScroll: true });
  if (!holds(codeEditorOf(field) ?? focusable, focusedElement())) return false;
  if (selection === "none" || (selection === "caret" && hadFocus)) return true;
  if (editor) getSelection()?.selectAllChildren(field);
  else if (kindOf(field) === "text") /** @type {HTMLInputElement} */ (field).select();
  else return true;
  // Unlike setSelectionRange, this works in email and number fields too.
  if (selection !== "all") getSelection()?.modify("move", "forward", "documentboundary");
  return true;
}

/**
 * Offers the text to an editor as a paste, which it takes without adding brackets or indents. The
 * system's clipboard is not touched. Returns whether the editor took it.
 * @param {string} text
 */
export function paste(text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent("paste", {
    clipboardData,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  const caret = () => [focusedElement(), getSelection()?.anchorNode];
  const before = caret();
  if (!(focusedElement() ?? document.body).dispatchEvent(event)) return true;
  // The editor has moved the caret to a hidden box, which it empties as soon as this task ends.
  const hasMoved = caret().some((node, at) => node !== before[at]);
  return hasMoved && document.execCommand("insertText", false, text);
}

/** What an editor would put on the clipboard for its selection, or null if it offers nothing. */
export function copied() {
  const clipboardData = new DataTransfer();
  const event = new ClipboardEvent("copy", {
    clipboardData,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  focusedElement()?.dispatchEvent(event);
  return clipboardData.types.includes("text/plain")
    ? clipboardData.getData("text/plain").replaceAll("\r\n", "\n")
    : null;
}

/** @param {Element} field */
function announceEdit(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Frameworks watch the value property in the page's world, so from here this counts as an edit.
 * @param {Element} field
 * @param {string} value
 */
export function setValue(field, value) {
  /** @type {HTMLInputElement} */ (field).value = value;
  announceEdit(field);
}

/** @param {Element} element */
export function toggleState(element) {
  const css = "[type=checkbox], [type=radio], [aria-checked], [aria-pressed]";
  const inner = fieldFor(element, css);
  const toggle = inner.matches(css) ? inner : (nearest(element, "[aria-checked]") ?? inner);
  const role = roleOf(toggle);
  if (!/checkbox|radio|switch/.test(role) && !toggle.matches("[aria-checked], [aria-pressed]")) {
    return { tag: tagOf(toggle) };
  }
  const checked = statesOf(toggle, role).some(
    (state) => state === "checked" || state === "pressed",
  );
  return { toggle, checked, radio: role.endsWith("radio") };
}

/** @param {Element} select */
export function optionsOf(select) {
  return [.../** @type {HTMLSelectElement} */ (select).options].map((option) => ({
    label: squeeze(option.label),
    value: option.value,
    selected: option.selected,
    disabled: option.matches(":disabled"),
  }));
}

/**
 * Choose options. Where it can, it stops next to the option and returns the arrow key that makes
 * the last step, so that the page gets trusted events.
 * @param {Element} element
 * @param {number[]} indices
 * @param {boolean} byKey
 */
export function chooseOptions(element, indices, byKey) {
  const select = /** @type {HTMLSelectElement} */ (element);
  const [index] = indices;
  const canStop = (/** @type {number} */ at) => {
    const option = select.options[at];
    return option && !option.matches(":disabled") && getComputedStyle(option).display !== "none";
  };
  if (!select.multiple && select.selectedIndex === index) return null;
  const native =
    getComputedStyle(select).appearance !== "base-select" &&
    !hearingKeypress.has(select) &&
    !select.hasAttribute("onkeydown");
  if (byKey && native && !select.multiple && canStop(index) && focusedElement() === select) {
    const from = [index - 1, index + 1].find((at) => select.options[at]);
    if (from !== undefined) {
      select.selectedIndex = from;
      return from < index ? "ArrowDown" : "ArrowUp";
    }
  }
  [...select.options].forEach((option, at) => (option.selected = indices.includes(at)));
  announceEdit(select);
  return null;
}
