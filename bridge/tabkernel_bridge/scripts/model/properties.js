// Single facts about an element, or about its document, as `get_property` names them.

import { Refusal, focusedElement, isVisible, nearest, squeeze } from "../core/dom.js";
import { elementOf, handleOf } from "../core/handles.js";
import { nameOf } from "../core/names.js";
import { runSearch } from "../core/query.js";
import { isDisabled, isSecretField, shownValue } from "../core/roles.js";
import { accessibleDescription, namedBy, strictRole, wholeText } from "../core/strict.js";
import { optionsOf, toggleState } from "../fields/fields.js";
import { outline } from "./outline.js";

const VALUE_HOLDERS = "input, textarea, select";
const MAY_BE_READ_ONLY =
  /^(checkbox|combobox|grid|gridcell|listbox|radiogroup|slider|spinbutton|textbox|searchbox|switch)$/;

/** The field of a label, or else the element itself. @type {(element: Element) => any} */
const labelledField = (element) =>
  element.matches(VALUE_HOLDERS)
    ? element
    : (/** @type {any} */ (nearest(element, "label"))?.control ?? element);

/** @type {(message: string) => never} */
const refuse = (message) => {
  throw new Refusal(message);
};

/** @type {Record<string, (element: Element, argument: string) => unknown>} */
const PROPERTY_READERS = {
  ref: handleOf,
  text: (element) => wholeText(element),
  text_content: (element) => element.textContent,
  inner_text: (element) =>
    element instanceof HTMLElement ? element.innerText : refuse("Node is not an HTMLElement."),
  inner_html: (element) => element.innerHTML,
  attribute: (element, name) => element.getAttribute(name),
  css: (element, name) => getComputedStyle(element).getPropertyValue(name),
  value(element) {
    const field = labelledField(element);
    if (!field.matches(VALUE_HOLDERS)) refuse("Node is not an <input>, <textarea> or <select>.");
    return isSecretField(field) ? shownValue(field) : field.value;
  },
  values(element) {
    const field = labelledField(element);
    if (!field.matches("select[multiple]"))
      refuse("Not a select element with a multiple attribute.");
    return [...field.selectedOptions].map((option) => option.value);
  },
  options(element) {
    const field = labelledField(element);
    const isList = field instanceof HTMLSelectElement;
    return isList ? { multiple: field.multiple, options: optionsOf(field) } : null;
  },
  empty: (element) =>
    !(element.matches("input, textarea")
      ? labelledField(element).value
      : element.textContent?.trim()),
  checked(element) {
    const { toggle, checked } = toggleState(element);
    if (!toggle) refuse("Not a checkbox or radio button.");
    return toggle?.matches("[type=checkbox]:indeterminate, [aria-checked=mixed]")
      ? "mixed"
      : checked;
  },
  visible: isVisible,
  enabled: (element) => !isDisabled(labelledField(element)),
  editable(element) {
    const field = labelledField(element);
    const isField = field.matches(VALUE_HOLDERS) || field.isContentEditable;
    if (!isField && !MAY_BE_READ_ONLY.test(strictRole(field))) refuse("It is not a field.");
    return !isDisabled(field) && !field.matches("[readonly], [aria-readonly=true]");
  },
  focused: (element) => focusedElement() === element,
  role: strictRole,
  accessible_name: (element) => squeeze(nameOf(element, strictRole(element))),
  accessible_description: accessibleDescription,
  accessible_error_message: (element) =>
    namedBy(element, "aria-errormessage")
      .filter(() => element.matches(":invalid, [aria-invalid]:not([aria-invalid=false])"))
      .map((each) => wholeText(each))
      .join(" "),
  box(element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.getClientRects().length ? { x, y, width, height } : null;
  },
  viewport_ratio: (element) =>
    new Promise((resolve) => {
      const observer = new IntersectionObserver(([entry]) => {
        observer.disconnect();
        resolve(entry.intersectionRatio);
      });
      observer.observe(element);
    }),
  outline: (element) => outline(element, true),
  title: () => document.title,
  url: () => location.href,
  ready_state: () => document.readyState,
  viewport: () => ({ width: innerWidth, height: innerHeight }),
  content: () =>
    (document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "") +
    document.documentElement.outerHTML,
};

/** @type {(element: Element, name: string, argument: string | null) => unknown} */
const propertyOf = (element, name, argument) => PROPERTY_READERS[name](element, argument ?? "");

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const PROPERTIES = {
  property: (handle, name, argument) => propertyOf(elementOf(handle), name, argument),
  properties: (search, name, argument) =>
    Promise.all(runSearch(search).elements.map((each) => propertyOf(each, name, argument))),
  setFocus(handle, state) {
    const field = labelledField(elementOf(handle));
    if (state === "blurred") return field.blur();
    const hadFocus = focusedElement() === field;
    field.focus();
    if (state === "selected")
      return field.select ? field.select() : getSelection()?.selectAllChildren(field);
    return hadFocus || field.selectionStart === null ? undefined : field.setSelectionRange?.(0, 0);
  },
};
