// What a field holds after an entry. Many fields correct or drop a value only as they lose the
// focus, so the focus leaves and comes back. Where that would close something, the check is made
// when a later action moves the focus.

import { successorOf } from "../core/handles.js";
import { editorText } from "../editors.js";
import { listen } from "../link.js";
import { freshElements } from "../core/journal.js";
import { describe } from "../model/describe.js";
import { focusedElement, isVisible, nearest, pageLanguage } from "../core/dom.js";
import { kindOf } from "./fields.js";
import { nextTask } from "../core/motion.js";
import { editableText } from "../core/names.js";
import { isSecretField } from "../core/roles.js";
import { suggestionFor } from "./suggestions.js";
import { boxAround, codeEditorOf, floatingAround } from "../core/surfaces.js";

export const SUGGESTS =
  "[role=combobox], [role=combobox] *, [aria-autocomplete]:not([aria-autocomplete=none]), [aria-expanded=true], [type=search], [role=searchbox]";
const PASSING =
  "[role=gridcell], [role=menu], [role=listbox], [role=tooltip], [role=tree], [role=treeitem], [popover]";

/** @type {{field: Element, pageFocused: boolean, leaves: boolean, wasLeft: boolean, sawInput: boolean, before: string, suggestion?: Element | null, beforeLeaving?: string | null} | null} */
let entry = null;
/** @type {{field: Element, value: string, around: string | null} | null} */
let unchecked = null;

/**
 * Call before the field is given the focus.
 * @param {Element} field
 * @param {boolean} leaves
 * @param {boolean} [mayHaveFocus] false if it has the focus only through this entry
 */
export function beginEntry(field, leaves, mayHaveFocus = true) {
  const pageFocused =
    mayHaveFocus && focusedElement() === field && !(entry?.field === field && !entry.pageFocused);
  const before = field instanceof HTMLInputElement ? field.value.slice(0, 20) : "";
  entry = { field, pageFocused, leaves, wasLeft: false, sawInput: false, before };
  if (unchecked?.field === field) unchecked = null;
}

export const sawInput = () => Boolean(entry?.sawInput);

/** The suggestion that says what the last entry typed, while it is on show. */
export function lastSuggestion() {
  return entry?.suggestion?.isConnected && isVisible(entry.suggestion) ? entry.suggestion : null;
}

/** For a second way of entering the same text. */
export function repeatEntry() {
  if (entry) entry.wasLeft = false;
}

/** @param {Element} field */
export function readField(field) {
  const [kind, editor] = [kindOf(field), codeEditorOf(field)];
  const own = () => ("value" in field && kind !== "rich" ? `${field.value}` : editableText(field));
  const value = kind === "code" ? editor && editorText(editor) : own();
  const maxLength = "maxLength" in field ? Number(field.maxLength) : -1;
  const { sawInput = false, beforeLeaving = value } = entry ?? {};
  const changedOnLeaving = beforeLeaving !== value;
  return {
    value,
    maxLength,
    secret: isSecretField(field),
    kind,
    language: pageLanguage(),
    before: entry?.field === field && !isSecretField(field) ? entry.before : "",
    isEditor: editor !== null,
    sawInput,
    changedOnLeaving,
  };
}

/**
 * The field, or the one that the page has drawn in its place.
 * @param {Element | undefined} field
 */
export function currentField(field = entry?.field) {
  if (!field || field.checkVisibility()) return field ?? null;
  const [id, name] = ["id", "name"].map((each) => CSS.escape(field.getAttribute(each) ?? ""));
  const twins =
    id || name
      ? document.querySelectorAll(id ? `#${id}` : `${field.localName}[name="${name}"]`)
      : [];
  if (!field.isConnected) return twins.length === 1 ? twins[0] : successorOf(field);
  // A field that only shows the value may take over again when its editor loses the focus.
  const shown = [...twins].filter(
    (each) => each.parentElement === field.parentElement && isVisible(each),
  );
  return shown.length === 1 && kindOf(field) === "text" ? shown[0] : field;
}

/** @param {NonNullable<typeof entry>} current */
function mayLeave({ field, pageFocused, leaves }) {
  if (!leaves || !/text|picked/.test(kindOf(field))) return false;
  if (field.matches(SUGGESTS) || nearest(field, PASSING) || entry?.suggestion) return false;
  const isNumber = field.matches(
    "[type=number], [role=spinbutton], [inputmode=numeric], [inputmode=decimal]",
  );
  // A field that the page has put the focus in may be there only until it loses it.
  if (pageFocused && !(isNumber && nearest(field, "form, dialog, [role=dialog]"))) return false;
  const { bottom } = field.getBoundingClientRect();
  return !freshElements().some((each) => {
    const popUp = isVisible(each) && floatingAround(each, field);
    return (
      popUp &&
      each.getBoundingClientRect().height > 10 &&
      Math.abs(popUp.getBoundingClientRect().top - bottom) < 30
    );
  });
}

/** Takes the focus away and gives it back, once for each entry. Returns whether it did. */
export async function leaveField() {
  if (!entry || entry.wasLeft || focusedElement() !== entry.field) return false;
  entry.wasLeft = true;
  const field = /** @type {HTMLElement} */ (entry.field);
  entry.suggestion = suggestionFor(field);
  if (!mayLeave(entry)) {
    const around = field.matches("[role=combobox]") ? boxAround(field).textContent : null;
    if (kindOf(field) === "text")
      unchecked = { field, value: readField(field).value ?? "", around };
    return false;
  }
  entry.beforeLeaving = readField(field).value;
  await leaveAndReturn(field, currentField);
  return true;
}

/**
 * Many widgets hand their value to the app only when they are left.
 * @param {Element | null} field
 * @param {() => Element | null} [fieldNow] since leaving may redraw it
 */
export async function leaveAndReturn(field, fieldNow = () => field) {
  /** @type {HTMLElement | null} */ (field)?.blur();
  await nextTask();
  const isFree = !focusedElement()?.matches("input, textarea, select, button");
  if (isFree) /** @type {HTMLElement | null} */ (fieldNow())?.focus({ preventScroll: true });
}

/** An earlier entry that its field changed on losing the focus. */
export function changedOnLeaving() {
  if (!unchecked || focusedElement() === unchecked.field) return null;
  const { field, value, around } = unchecked;
  unchecked = null;
  const now = field.isConnected && isVisible(field) && readField(field);
  // A form that was sent is emptied, but a list that drops its search text has chosen nothing.
  const isDropped =
    now &&
    around !== null &&
    !around.includes(value) &&
    !boxAround(field).textContent?.includes(value);
  if (!now || now.value === value || !(now.value || isDropped)) return null;
  return { ...now, expected: value, description: describe(field, 40).replace(/(?<="|\]): .*/, "") };
}

export function watchEntries() {
  listen(window, "input", () => entry && (entry.sawInput = true), true);
  listen(
    window,
    "keydown",
    ({ key, target }) => key !== "Tab" && target === unchecked?.field && (unchecked = null),
    true,
  );
  listen(
    window,
    "pointerdown",
    (event) => {
      const [hit] = event.composedPath();
      const picks =
        unchecked &&
        hit instanceof Element &&
        (floatingAround(hit, unchecked.field) || nearest(hit, "[role=option], li"));
      if (picks) unchecked = null;
    },
    true,
  );
}
