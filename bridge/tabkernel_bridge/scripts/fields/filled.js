// The fields that actions have filled, which are read again before a button is pressed.

import { describe } from "../model/describe.js";
import { isVisible, nearest } from "../core/dom.js";
import { currentField, readField } from "./entries.js";
import { kindOf, optionsOf, toggleState } from "./fields.js";
import { isUsable } from "../core/query.js";
import { BUTTONS } from "../core/wording.js";

const MOST_FILLED = 200;
const FORMS = "form, dialog, [role=dialog], [role=form]";

/** What each held when it was last dealt with. @type {Map<Element, string>} */
const filledFields = new Map();
let hasPressedButton = false;

/** @param {Element} field */
function heldBy(field) {
  const kind = kindOf(field);
  if (kind === "toggle") return toggleState(field).checked ? "checked" : "unchecked";
  if (kind !== "select") return readField(field).value ?? "";
  return optionsOf(field)
    .filter(({ selected }) => selected)
    .map(({ label }) => label)
    .join(", ");
}

/**
 * Call when an action has settled.
 * @param {Element[]} edited the fields that it gave input to
 */
export function noteFilled(edited) {
  const hasChosen = edited.some((each) => each.matches("[type=radio]"));
  for (const [old, value] of [...filledFields]) {
    const field = currentField(old);
    // A button, a suggestion or a calendar may rightly change a field, but only a button empties it.
    const isExplained =
      field &&
      heldBy(field) !== value &&
      (hasPressedButton ||
        (hasChosen && field.matches("[type=radio]")) ||
        (!edited.length && kindOf(field) !== "select" && heldBy(field) !== ""));
    if (!field || isExplained || edited.includes(field)) filledFields.delete(old);
  }
  for (const field of edited.flatMap((each) => currentField(each) ?? [])) {
    const isSearch = field.matches("[role=combobox]:not(select), [aria-autocomplete=list]");
    if (/text|picked|select|toggle/.test(kindOf(field)) && !isSearch && heldBy(field) !== "")
      filledFields.set(field, heldBy(field));
  }
  if (filledFields.size > MOST_FILLED) filledFields.delete([...filledFields.keys()][0]);
}

export const isButtonPressed = () => hasPressedButton;

/** @param {boolean} isPressed whether the action that begins presses a button, or Enter */
export function notePress(isPressed) {
  hasPressedButton = isPressed;
}

/**
 * Those on the same form that no longer hold what they were given. Each is told once.
 * @param {Element | null} control
 */
export function changedSinceFilled(control) {
  if (!filledFields.size) return [];
  const form = /** @type {HTMLButtonElement | null} */ (control)?.form ?? nearest(control, FORMS);
  return [...filledFields].flatMap(([old, expected]) => {
    const field = currentField(old);
    if (!field || !(isVisible(field) || isUsable(field)) || field.matches(":disabled")) return [];
    const own = /** @type {HTMLInputElement} */ (field).form ?? nearest(field, FORMS);
    const value = heldBy(field);
    if (value === expected || (form && own !== form && !form.contains(field))) return [];
    filledFields.delete(old);
    const description = describe(field, 40).replace(/(?<="|\]): .*| \[(un)?checked\]/, "");
    return [{ ...readField(field), value, expected, description }];
  });
}

/**
 * What pressing it may do.
 * @param {Element} target
 * @returns {"submit" | "link" | "button" | null}
 */
export function pressKindOf(target) {
  const control = /** @type {any} */ (nearest(target, `${BUTTONS}, [role=tab], [role=menuitem]`));
  if (!control || nearest(target, "[role=option], [role=combobox], [aria-haspopup=listbox]"))
    return null;
  if (control.form && /submit|image/.test(control.type))
    return control.formNoValidate ? "button" : "submit";
  const isLink = control.matches(
    "[role=link], [role=tab], a[href]:not([href='#'], [href^=javascript])",
  );
  return isLink ? "link" : "button";
}
