// ARIA roles and states, after the HTML accessibility mappings.

import { listening, masked, nearest } from "./dom.js";

/** @param {string} text */
const words = (text) => new Set(text.trim().split(/\s+/));

export const INTERACTIVE_ROLES = words(`button link textbox searchbox checkbox radio combobox
  listbox option menuitem menuitemcheckbox menuitemradio slider spinbutton switch tab treeitem`);
const KNOWN_ROLES = new Set([
  ...INTERACTIVE_ROLES,
  ...words(`alert alertdialog application article banner blockquote caption cell code columnheader
  complementary contentinfo definition deletion dialog document emphasis feed figure form generic
  grid gridcell group heading img image insertion list listitem log main marquee math menu menubar
  meter navigation none note paragraph presentation progressbar radiogroup region row rowgroup
  rowheader scrollbar search separator status strong table tablist tabpanel term timer toolbar
  tooltip tree treegrid`),
]);

/** @type {Map<string, string>} */
const ROLE_BY_TAG = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    blockquote: "blockquote",
    button: "button",
    caption: "caption",
    code: "code",
    dd: "definition",
    details: "group",
    dialog: "dialog",
    dt: "term",
    em: "emphasis",
    fieldset: "group",
    figure: "figure",
    form: "form",
    frame: "iframe",
    hr: "separator",
    iframe: "iframe",
    li: "listitem",
    main: "main",
    math: "math",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    optgroup: "group",
    option: "option",
    output: "status",
    p: "paragraph",
    progress: "progressbar",
    search: "search",
    strong: "strong",
    summary: "button",
    table: "table",
    tbody: "rowgroup",
    td: "cell",
    textarea: "textbox",
    tfoot: "rowgroup",
    thead: "rowgroup",
    tr: "row",
    ul: "list",
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, "heading"])),
  }),
);

/** @type {Record<string, string>} */
const ROLE_BY_INPUT = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  hidden: "",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};
const ARIA_STATES = ["checked", "pressed", "selected", "expanded", "invalid", "busy", "current"];

/**
 * The role, or "" for an element that means nothing by itself.
 * @param {Element} element
 */
export function roleOf(element) {
  const given = element.getAttribute("role")?.toLowerCase().split(" ");
  const role = given?.find((each) => KNOWN_ROLES.has(each));
  if (!role) return implicitRole(element);
  if (role === "none" || role === "presentation" || role === "generic") {
    return element.matches("a[href], button, input, select, textarea") ? implicitRole(element) : "";
  }
  return role === "image" ? "img" : role;
}

/** @param {string} role */
export function isKnownRole(role) {
  return KNOWN_ROLES.has(role) || role === "iframe";
}

/**
 * CSS for the elements that may have the role, which are far fewer than all.
 * @param {string} role
 */
export function selectorForRole(role) {
  const tags = [...ROLE_BY_TAG].filter(([, each]) => each === role).map(([tag]) => tag);
  const byContext =
    "input, select, img, svg, canvas, header, footer, section, th, [contenteditable]";
  return [...tags, role === "link" ? "a, area" : byContext, "[role]"].join();
}

/** @param {Element} element */
function implicitRole(element) {
  const tag = element.localName;
  const named = () => element.matches("[aria-label], [aria-labelledby]");
  switch (tag) {
    case "a":
    case "area":
      return element.matches("[href], [onclick]") || listening.has(element) ? "link" : "";
    case "input": {
      const input = /** @type {HTMLInputElement} */ (element);
      return input.list && input.type !== "range"
        ? "combobox"
        : (ROLE_BY_INPUT[input.type] ?? "textbox");
    }
    case "select": {
      const select = /** @type {HTMLSelectElement} */ (element);
      return select.multiple || select.size > 1 ? "listbox" : "combobox";
    }
    case "img":
      return element.getAttribute("alt") === "" && !named() ? "" : "img";
    case "svg":
    case "canvas":
      return tag === "canvas" || named() || element.querySelector(":scope > title") ? "img" : "";
    case "header":
    case "footer":
      if (element.parentElement?.closest("article, aside, main, nav, section")) return "";
      return tag === "header" ? "banner" : "contentinfo";
    case "section":
      return named() ? "region" : "";
    case "th": {
      const scope = element.getAttribute("scope") ?? "";
      const besideData = !element.closest("thead") && element.parentElement?.querySelector("td");
      return scope.startsWith("row") || (!scope && besideData) ? "rowheader" : "columnheader";
    }
  }
  return isEditingHost(element) ? "textbox" : (ROLE_BY_TAG.get(tag) ?? "");
}

/** @param {Element} element */
export function isEditingHost(element) {
  return (
    element.hasAttribute("contenteditable") &&
    element instanceof HTMLElement &&
    element.isContentEditable &&
    !element.parentElement?.isContentEditable
  );
}

/** @param {Element} element */
export function isDisabled(element) {
  return nearest(element, ":disabled:not(fieldset), [aria-disabled=true]") !== null;
}

/**
 * Such as "checked", "pressed=mixed" and "level=2".
 * @param {Element} element
 * @param {string} role
 */
export function statesOf(element, role) {
  const states = [];
  if (role === "heading") {
    const level = Number(element.getAttribute("aria-level")) || Number(element.localName[1]) || 2;
    states.push(`level=${level}`);
  }
  if (element instanceof HTMLInputElement) {
    if (element.indeterminate) states.push("checked=mixed");
    else if (element.checked) states.push("checked");
    if (/^(date|time|month|week|color|file|password)/.test(element.type)) {
      states.push(`type=${element.type}`);
    }
  } else if (element instanceof HTMLOptionElement) {
    if (element.selected) states.push("selected");
  } else if (element.localName === "summary" && element.parentElement?.hasAttribute("open")) {
    states.push("expanded");
  }
  if (role !== "link" && INTERACTIVE_ROLES.has(role)) {
    if (isDisabled(element)) states.push("disabled");
    if (element.matches("[readonly], [aria-readonly=true]")) states.push("readonly");
    if (element.matches(":required, [aria-required=true]")) states.push("required");
  } else if (element.getAttribute("aria-disabled") === "true") {
    states.push("disabled");
  }
  for (const attribute of element.getAttributeNames()) {
    const name = attribute.startsWith("aria-") ? attribute.slice(5) : "";
    const value = ARIA_STATES.includes(name) && element.getAttribute(attribute);
    const state = value === "mixed" ? `${name}=mixed` : name;
    if (value && value !== "false" && !states.includes(state)) states.push(state);
  }
  if (!states.length && element.classList.contains("checked")) states.push("class=checked");
  // A group of plain buttons or tabs often shows its choice by style alone.
  const isPlain = !states.length && (role === "button" || role === "") && !element.ariaPressed;
  if (isPlain && /(^|\s)(\w+-+){0,2}active(\s|$)/.test(element.getAttribute("class") ?? "")) {
    if (role || getComputedStyle(element).cursor === "pointer") states.push("class=active");
  }
  return states;
}

/** @param {Element} element */
export function isSecretField(element) {
  return (
    masked.has(element) || (element instanceof HTMLInputElement && element.type === "password")
  );
}

/**
 * What a field holds, as it may be shown.
 * @param {Element} element
 */
export function shownValue(element) {
  let value = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? "";
  if (element instanceof HTMLSelectElement) {
    value = [...element.selectedOptions].map((option) => option.label).join(", ");
  } else if (element instanceof HTMLInputElement) {
    if (element.files) value = [...element.files].map((file) => file.name).join(", ");
    else if (!/^(checkbox|radio|button|submit|reset|image)$/.test(element.type)) {
      value = element.value;
    }
  } else if (element.matches("textarea, progress, meter")) {
    value = `${/** @type {HTMLTextAreaElement} */ (element).value}`;
  } else if (isEditingHost(element)) {
    value = /** @type {HTMLElement} */ (element).innerText.trim();
  }
  return value && isSecretField(element) ? "••••••" : value;
}
