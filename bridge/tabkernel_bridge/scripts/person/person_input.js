// What a person's own input needs: their passwords are reported, and native pop-ups described.

import { listen } from "../link.js";
import { focusedElement } from "../core/dom.js";
import { optionsOf } from "../fields/fields.js";
import { handleOf } from "../core/handles.js";
import { isSensitive } from "../core/locators.js";
import { isSecretField } from "../core/roles.js";

const LONGEST_TYPED_SECRET = 500;
const LONGEST_COPY = 100_000;

/**
 * Each edit of a sensitive field is reported at once, since the page may send it and leave. A
 * message says whether it replaces the last one, which nothing can have sent in between.
 * @param {(message: string) => void} report
 */
export function reportTypedSecrets(report) {
  let [last, replaces, isTyped] = ["", false, false];
  const textIn = (/** @type {Event} */ event) => {
    const field = focusedElement(); // The event does not reach into a closed shadow root.
    if (!(event.isTrusted && field instanceof HTMLInputElement)) return null;
    if (!isSensitive(field, field.labels?.[0]?.textContent ?? field.ariaLabel)) return null;
    if (field.maxLength !== 1) return field.value;
    const boxes = (field.form ?? document).querySelectorAll("input[maxlength='1']");
    return [...boxes].map((box) => /** @type {HTMLInputElement} */ (box).value).join("");
  };
  /** @type {(type: string, hear: (event: any) => unknown) => void} */
  const on = (type, hear) => listen(window, type, hear, true);
  // A script's execCommand gives a trusted input event, but none before it.
  on("beforeinput", (event) => {
    const text = textIn(event);
    isTyped = text !== null;
    replaces &&= text === last;
  });
  on("input", (event) => {
    if (!isTyped) return;
    last = textIn(event) ?? "";
    report(`typed${replaces ? "+" : " "}${last.slice(0, LONGEST_TYPED_SECRET)}`);
    [replaces, isTyped] = [true, false];
  });
  on("pointerdown", () => (replaces = false));
  on("keydown", (event) => (replaces &&= !/^(Enter|Tab)$/.test(event.key)));
}

export const PERSON_INPUT = {
  /** The native list or picker that is open, which no screenshot shows. */
  openPicker() {
    const field = focusedElement();
    if (!field?.matches("select:open, input:open")) return null;
    const { type, value, min, max, step } = /** @type {HTMLInputElement} */ (field);
    const listed = field instanceof HTMLSelectElement ? [...field.options] : null;
    const options =
      listed &&
      optionsOf(field).map((each, at) => {
        const group = listed[at].closest("optgroup");
        const isHidden = [listed[at], group].some(
          (e) => e && getComputedStyle(e).display === "none",
        );
        return { ...each, group: group?.label ?? "", hidden: isHidden };
      });
    const about = options ? { options } : { min, max, step };
    return { handle: handleOf(field), type, value, ...about };
  },
  selectionToCopy() {
    const field = focusedElement();
    return field && isSecretField(field) ? "" : `${getSelection()}`.slice(0, LONGEST_COPY);
  },
};
