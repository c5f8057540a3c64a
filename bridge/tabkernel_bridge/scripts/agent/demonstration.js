// Reports what a person does, so that it can be recorded as steps.

import { listen } from "../link.js";
import { CONTROLS } from "./describe.js";
import { focusedElement, nearest } from "./dom.js";
import { readField } from "./entries.js";
import { recordOf } from "./locators.js";
import { begin, report } from "./settle.js";

// Their clicks are recorded as the edits that they lead to.
const EDITED =
  "input:not([type=submit], [type=button], [type=reset], [type=image], [readonly]), textarea, select, option, [contenteditable]";
const COMMAND_KEYS = /^(Enter|Escape|ArrowUp|ArrowDown|F\d+)$/;

/** @param {(message: string) => void} send */
export function reportPerson(send) {
  /**
   * @param {string} command
   * @param {Element | null} element
   * @param {object} args
   */
  const step = (command, element, args) => {
    const target = element && recordOf(element, false);
    send(JSON.stringify({ command, target, args, changes_before: report().changes }));
    begin();
  };
  /** @type {(type: string, handle: (element: Element, event: any) => void) => void} */
  const on = (type, handle) =>
    listen(
      window,
      type,
      (event) => {
        const [element] = event.composedPath();
        if (event.isTrusted && element instanceof Element) handle(element, event);
      },
      true,
    );

  // At the press, because by the click a menu may have closed.
  on("pointerdown", (element, event) => {
    const label = /** @type {HTMLLabelElement | null} */ (nearest(element, "label"));
    const control = nearest(
      element,
      CONTROLS.replace(
        "[role]",
        "[role=button], [role=link], [role=option], [role=tab], [role^=menuitem]",
      ),
    );
    if (event.button || element === document.documentElement) return;
    if (control ? control.matches(EDITED) : label?.control) return;
    step("browser_click", control ?? element, {});
  });
  on("input", (element) => {
    if (element instanceof HTMLSelectElement) {
      const labels = [...element.selectedOptions].map((option) => option.label);
      step("browser_select_option", element, { option: element.multiple ? labels : labels[0] });
    } else if (element.matches("[type=checkbox], [type=radio]")) {
      step("browser_check", element, { checked: element.matches(":checked") });
    } else if (element.matches("[type=file]")) {
      step("browser_file_upload", element, {});
    } else {
      step("browser_fill", element, { value: readField(element).value ?? "" });
    }
  });
  on("keydown", (element, event) => {
    const editing = element.matches(EDITED);
    const presses =
      /^(Enter| )$/.test(event.key) && element.matches("button, a[href], summary, [type=submit]");
    const held = ["Control", "Alt", "Meta"].filter((name) => event.getModifierState(name));
    const isShortcut = held.length > 0 && !editing && event.key.length === 1;
    const edits =
      element.matches("textarea, select, [contenteditable], [type=radio]") &&
      event.key !== "Escape";
    if (presses) step("browser_click", focusedElement(), {});
    else if (isShortcut || (COMMAND_KEYS.test(event.key) && !edits)) {
      step("browser_press_key", null, { key: [...held, event.key].join("+") });
    }
  });
}
