// The accessible name computation, as Chromium does it.

import { NOT_CONTENT, isRendered, renderedChildren, squeeze } from "./dom.js";
import { generatedText, transformed } from "./generated.js";
import { isEditingHost, isSecretField, roleOf, shownValue } from "./roles.js";

const CONTAINER_ROLES = new Set(
  `alert alertdialog application article banner blockquote combobox complementary contentinfo dialog
  document feed figure form grid group iframe img listbox log main marquee menu menubar meter
  navigation note progressbar radiogroup row rowgroup scrollbar search separator slider spinbutton status
  table tablist tabpanel timer toolbar tree treegrid`.split(/\s+/),
);
const RANGE_ROLES = /^(slider|spinbutton|scrollbar|progressbar|meter)$/;
const SET_APART_ROLES =
  /^(button|checkbox|radio|switch|tab|menuitem\w*|textbox|searchbox|combobox|listbox|slider|spinbutton)$/;
/** @type {Record<string, string>} */
const CAPTIONS = { fieldset: "legend", figure: "figcaption", table: "caption" };
/** @type {Record<string, string>} */
const DEFAULT_LABELS = { submit: "Submit", reset: "Reset", button: "" };
const ICON_GLYPHS = /\p{Co}/gu;
const DEEPEST_TEXT = 500;

/** @type {Map<Element, HTMLLabelElement[]> | null} */
let labelIndex = null;

/**
 * Many forms tie a label to its field only by a wrapper that holds those two.
 * @param {HTMLLabelElement} label
 */
function fieldBeside(label) {
  const wrapper = label.parentElement;
  if (label.htmlFor || !wrapper || wrapper.childElementCount > 4) return null;
  const [first, field, other] = wrapper.querySelectorAll(
    "label, input:not([type=hidden]), select, textarea",
  );
  return first === label && !other && !field?.matches("label, [type=checkbox], [type=radio]")
    ? field
    : null;
}

/**
 * `element.labels` searches the whole document each time, so one search serves a whole call.
 * @param {Element} element
 */
export function tiedLabels(element) {
  // A custom element can be a form control too.
  if (!("labels" in element) && !element.localName.includes("-")) return [];
  if (element.getRootNode() !== document) {
    const { labels } = /** @type {HTMLInputElement} */ (element);
    return [...(labels ?? [])];
  }
  if (!labelIndex) {
    labelIndex = new Map();
    queueMicrotask(() => (labelIndex = null));
    for (const label of document.querySelectorAll("label")) {
      const control = label.control ?? fieldBeside(label);
      if (control) labelIndex.set(control, [...(labelIndex.get(control) ?? []), label]);
    }
  }
  return labelIndex.get(element) ?? [];
}

/**
 * The name that HTML or SVG gives it without a label.
 * @param {Element} element
 */
export function attributeName(element) {
  const tag = element.localName;
  if (element instanceof HTMLInputElement) {
    if (element.type in DEFAULT_LABELS) return element.value || DEFAULT_LABELS[element.type];
    return element.type === "image" ? element.alt || element.value : "";
  }
  if (tag === "img" || tag === "area") return element.getAttribute("alt") ?? "";
  if (tag === "option" || tag === "optgroup")
    return /** @type {HTMLOptionElement} */ (element).label;
  if (!(element instanceof SVGElement)) return "";
  const title = [...element.children].find((each) => each.localName === "title");
  return title?.textContent ?? element.getAttribute("xlink:title") ?? "";
}

/**
 * Whether what it holds is no part of the name of a link or button around it.
 * @param {Element} element
 * @param {string} role
 */
export function isLeftOutOfNames(element, role) {
  if (!CONTAINER_ROLES.has(role)) return element.localName === "hgroup";
  // Chromium sees through these, and through a table that only lays things out.
  return !element.matches(
    ":is(details, footer, tr, tbody, tfoot, table:not(:has(th, caption))):not([role]), [role=form]",
  );
}

/**
 * Whether an inline element without text still parts the words around it.
 * @param {Element} element
 * @param {string} display
 */
function takesRoom(element, display) {
  const tag = element.localName;
  if (tag === "svg" || tag === "wbr") return true;
  return (tag === "img" || display !== "inline") && element.hasAttribute("title");
}

/** @param {string | null | undefined} text */
function tidyName(text) {
  return text ? squeeze(text.replace(ICON_GLYPHS, "")) : "";
}

/** One element's name, which no other element enters twice. */
export class Naming {
  /** @type {Set<Element>} */
  visited = new Set();
  depth = 0;
  inReference = false;
  /** A hidden element that aria-labelledby refers to is read whole. */
  readsHidden = false;
  readsContainers = false;
  leftOut = false;
  /** Whether style has made the name other than it is written. */
  restyled = false;

  /**
   * @param {Element} element
   * @param {boolean} styled whether to count the text that CSS adds or changes
   */
  constructor(element, styled) {
    this.element = element;
    this.styled = styled;
    this.readsContainers = !styled;
  }

  /** @param {boolean} fromContent */
  name(fromContent) {
    const { element } = this;
    return (
      this.label() ||
      tidyName(this.native(element)) ||
      (fromContent && this.ownContent()) ||
      tidyName(element.getAttribute("title")) ||
      (fromContent && tidyName(element.querySelector("[title]")?.getAttribute("title"))) ||
      tidyName(element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder"))
    );
  }

  label() {
    const { element } = this;
    // A drawn list often takes over a select's label, and is "labelled by" its own value.
    const taken =
      element.id &&
      element.matches("[role=combobox]:not(input, select, button)") &&
      element.ownerDocument.querySelector(`label[for="${CSS.escape(element.id)}"]`);
    if (taken) return tidyName(this.content(taken));
    return (
      tidyName(this.references(element)) ||
      tidyName(element.getAttribute("aria-label")) ||
      tidyName(this.labels(element))
    );
  }

  /** Chromium leaves a link around an article without a name. We give it the article's text. */
  ownContent() {
    const text = tidyName(this.content(this.element));
    if (text || !this.leftOut || this.element.hasAttribute("title")) return text;
    this.readsContainers = true;
    this.visited.clear();
    return tidyName(this.content(this.element));
  }

  /** @param {Element} element */
  references(element) {
    if (this.inReference || !element.hasAttribute("aria-labelledby")) return "";
    const { visited } = this;
    this.inReference = true;
    const parts = element.ariaLabelledByElements ?? referredBy(element, "aria-labelledby");
    const texts = parts.map((part, at) => {
      this.readsHidden = !isRendered(part) || part.closest("[aria-hidden=true]") !== null;
      // An element may be listed twice, but a label that was listed is not read again as a label.
      this.visited = new Set(parts.slice(0, at).filter((each) => each !== part));
      const text = this.part(part);
      for (const each of this.visited) if (each !== element) visited.add(each);
      return text;
    });
    this.visited = visited;
    this.inReference = this.readsHidden = false;
    return texts.join(" ").trim();
  }

  /** @param {Element} element */
  labels(element) {
    const labels = tiedLabels(element).filter((label) => !this.visited.has(label));
    if (!labels.length) return "";
    this.visited.add(element);
    const read = (/** @type {Element} */ label) =>
      this.references(label) ||
      label.getAttribute("aria-label")?.trim() ||
      this.content(label).trim() ||
      label.getAttribute("title");
    return labels.map(read).join(" ").trim();
  }

  /** @param {Element} element */
  native(element) {
    if (!Object.hasOwn(CAPTIONS, element.localName)) return attributeName(element);
    const caption = element.querySelector(`:scope > ${CAPTIONS[element.localName]}`);
    return caption ? this.part(caption).trim() : "";
  }

  /**
   * What an element adds to the name of another, with spaces around it if it stands apart.
   * @param {Element} element
   * @returns {string}
   */
  part(element) {
    const tag = element.localName;
    if (NOT_CONTENT.has(tag) || this.visited.has(element) || this.depth > DEEPEST_TEXT) return "";
    if (element instanceof SVGElement && /^(desc|metadata|defs)$/.test(tag)) return "";
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === "none" && !this.readsHidden) return "";
    const isInline = display.startsWith("inline") && tag !== "br";
    if (!this.readsHidden && (element.ariaHidden === "true" || element.hasAttribute("inert"))) {
      return isInline ? "" : " ";
    }
    const role = roleOf(element);
    const isShown = this.shows(style);
    const given = isShown && this.givenName(element, role);
    if (given) return ` ${given} `;
    const text = this.skips(element, role) ? "" : this.content(element, style);
    if (isShown && (role || this.inReference) && !text.trim()) {
      return ` ${element.getAttribute("title") || element.getAttribute("placeholder") || text} `;
    }
    if (SET_APART_ROLES.test(role)) return ` ${text} `;
    if (!text) return isInline && !takesRoom(element, display) ? "" : " ";
    // Chromium also sets apart what has no box, such as a slot.
    if (display === "contents" || (this.readsHidden && !isRendered(element))) {
      this.restyled = true;
      if (this.styled) return ` ${text} `;
    }
    return display === "inline" || display === "contents" ? text : ` ${text} `;
  }

  /**
   * A control that is itself invisible keeps its name, so that an error can say so.
   * @param {CSSStyleDeclaration} style
   */
  shows(style) {
    return (
      this.readsHidden ||
      style.visibility === "visible" ||
      getComputedStyle(this.element).visibility !== "visible"
    );
  }

  /**
   * @param {Element} element
   * @param {string} role
   */
  skips(element, role) {
    if (/^(input|select|textarea|iframe)$/.test(element.localName) || isSecretField(element))
      return true;
    if (this.inReference || this.readsContainers || !isLeftOutOfNames(element, role)) return false;
    return (this.leftOut = true);
  }

  /**
   * The value of an embedded field, or a name that is not its content.
   * @param {Element} element
   * @param {string} role
   */
  givenName(element, role) {
    // Most elements in a name are spans with a class at most, and a big page has thousands.
    if (
      element.localName === "span" &&
      !element.matches("[role], [aria-label], [aria-labelledby], [contenteditable]")
    )
      return "";
    const isDecoration = !role && element.matches("[role=none], [role=presentation]");
    return (
      (element !== this.element && this.value(element, role)) ||
      this.references(element) ||
      (element.localName !== "slot" && element.getAttribute("aria-label")?.trim()) ||
      this.labels(element) ||
      (isDecoration || element.localName === "figure" ? "" : this.native(element))
    );
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @returns {string}
   */
  value(element, role) {
    if (!role) return "";
    if (isSecretField(element)) return shownValue(element);
    if (RANGE_ROLES.test(role))
      return element.getAttribute("aria-valuetext") ?? shownValue(element);
    if (element instanceof HTMLSelectElement) {
      return [...element.selectedOptions].map((option) => option.label).join(" ");
    }
    if (/^(input|textarea)$/.test(element.localName) || isEditingHost(element))
      return shownValue(element);
    if (role === "listbox") {
      const chosen = [...element.querySelectorAll("[aria-selected=true]")];
      return chosen.map((each) => this.part(each)).join(" ");
    }
    return /^(textbox|searchbox|combobox)$/.test(role) ? this.content(element).trim() : "";
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} [style]
   */
  content(element, style = getComputedStyle(element)) {
    this.visited.add(element);
    this.depth++;
    const showsText = this.shows(style) || (!this.styled && element.localName === "label");
    const isStyled = this.styled && (!this.readsHidden || isRendered(element));
    const isFolded = element.localName === "details" && !element.hasAttribute("open");
    let text = "";
    for (const child of renderedChildren(element)) {
      if (isFolded && child.nodeName !== "SUMMARY") continue;
      if (child instanceof Element) {
        if (child !== this.element || this.inReference) text += this.part(child);
        else text += " ";
      } else if (child instanceof Text && showsText) {
        const shown = isStyled ? transformed(child.data, style.textTransform) : child.data;
        this.restyled ||= shown !== child.data;
        text += shown;
      }
    }
    for (const owned of referredBy(element, "aria-owns")) text += ` ${this.part(owned)}`;
    this.depth--;
    if (!isStyled || !(element instanceof HTMLElement) || /^(img|br)$/.test(element.localName))
      return text;
    const whole = generatedText(element, "::before") + text + generatedText(element, "::after");
    this.restyled ||= whole.length > text.length;
    return whole;
  }
}

/**
 * @param {Element} element
 * @param {string} attribute a list of ids
 */
export function referredBy(element, attribute) {
  const ids = element.getAttribute(attribute);
  if (!ids) return [];
  const root = /** @type {Document} */ (element.getRootNode());
  return ids.split(/\s+/).flatMap((id) => root.getElementById?.(id) ?? []);
}
