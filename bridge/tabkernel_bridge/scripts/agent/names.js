// Accessible names, and text as a reader sees it.

import { CODE_EDITORS, editorText } from "../editors.js";
import { NOT_CONTENT, isRendered, renderedChildren, rootsIn, squeeze } from "./dom.js";
import { shownValue } from "./roles.js";

export const NAMED_BY_CONTENT = new Set(
  `button link heading cell gridcell columnheader rowheader row option tab treeitem menuitem
  menuitemcheckbox menuitemradio checkbox radio switch tooltip`.split(/\s+/),
);
/** @type {Record<string, string>} */
const CAPTIONS = { fieldset: "legend", figure: "figcaption", table: "caption", svg: "title" };
/** @type {Record<string, string>} */
const DEFAULT_LABELS = { submit: "Submit", reset: "Reset", button: "" };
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
export function labelsOf(element) {
  if (!("labels" in element)) return [];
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
 * The name that a label or an ARIA attribute gives it.
 * @param {Element} element
 */
export function labelOf(element) {
  // A drawn list often takes over a select's label, and is "labelled by" its own value.
  const taken =
    element.matches("[role=combobox][id]:not(input, select, button)") &&
    element.ownerDocument.querySelector(`label[for="${CSS.escape(element.id)}"]`);
  if (taken) return squeeze(contentOf(taken));
  const ids = element.getAttribute("aria-labelledby");
  if (ids) {
    const root = /** @type {Document} */ (element.getRootNode());
    const parts = ids.split(/\s+/).map((id) => root.getElementById?.(id));
    const texts = parts.map(
      (part) => part && (part.ariaLabel || (isRendered(part) ? contentOf(part) : part.textContent)),
    );
    if (squeeze(texts.join(" "))) return squeeze(texts.join(" "));
  }
  const labels = () => labelsOf(element).map((label) => contentOf(label, element));
  return squeeze(element.getAttribute("aria-label")) || squeeze(labels().join(" "));
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {boolean} [fromContent]
 */
export function nameOf(element, role, fromContent = NAMED_BY_CONTENT.has(role)) {
  return (
    labelOf(element) ||
    squeeze(nativeName(element)) ||
    (fromContent && squeeze(contentOf(element))) ||
    squeeze(element.getAttribute("title")) ||
    (fromContent && squeeze(element.querySelector("[title]")?.getAttribute("title"))) ||
    squeeze(element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder"))
  );
}

/** @param {Element} element */
function nativeName(element) {
  const tag = element.localName;
  if (element instanceof HTMLInputElement) {
    if (element.type in DEFAULT_LABELS) return element.value || DEFAULT_LABELS[element.type];
    return element.type === "image" ? element.alt : "";
  }
  if (tag === "img" || tag === "area") return element.getAttribute("alt");
  if (tag === "option" || tag === "optgroup")
    return /** @type {HTMLOptionElement} */ (element).label;
  if (!Object.hasOwn(CAPTIONS, tag)) return "";
  return element.querySelector(`:scope > ${CAPTIONS[tag]}`)?.textContent;
}

/**
 * Text from ::before or ::after, without the private characters of icon fonts.
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
  const text = /^"(.*)"$/.exec(getComputedStyle(element, pseudo).content)?.[1];
  return text ? text.replace(/[\uE000-\uF8FF]|\\[a-f\d]+ ?|\\/g, "") : "";
}

/**
 * @param {Element} element
 * @param {Element} [except]
 */
function contentOf(element, except) {
  const text = innerContent(element, except, 0);
  return text.trim() || generatedText(element, "::before") + generatedText(element, "::after");
}

/**
 * @param {Element} element
 * @param {Element | undefined} except
 * @param {number} depth
 * @returns {string}
 */
function innerContent(element, except, depth) {
  let text = "";
  for (const child of renderedChildren(element)) {
    if (child instanceof Text) text += child.data;
    if (!(child instanceof Element) || child === except || depth > DEEPEST_TEXT) continue;
    if (NOT_CONTENT.has(child.localName) || child.getAttribute("aria-hidden") === "true") continue;
    const { display, visibility } = getComputedStyle(child);
    if (display === "none" || visibility !== "visible") continue;
    const own = child.getAttribute("aria-label") || nativeName(child) || shownValue(child);
    const inline = !own && (display === "inline" || display === "contents");
    const gap = inline && child.localName !== "br" ? "" : " ";
    const isField = child.localName === "select" || child.localName === "textarea";
    text += gap + (own || (isField ? "" : innerContent(child, except, depth + 1))) + gap;
  }
  return text;
}

/**
 * The start of a node's text, at a cost that does not grow with the node.
 * @param {Node} node
 * @param {number} length
 */
export function excerptOf(node, length) {
  // Style says nothing about the inside of what is hidden or removed, so attributes have to do.
  const onShow = node instanceof Element && node.isConnected && isRendered(node);
  const isShown = (/** @type {Element} */ each) =>
    each === node || (onShow ? isRendered(each) : !each.hasAttribute("hidden"));
  let text = "";
  /** @type {(Node | string)[]} */
  const pending = [node];
  for (let steps = 0; steps < 400 && pending.length && text.trim().length <= length; steps++) {
    const next = pending.pop();
    if (next instanceof Element) {
      if (NOT_CONTENT.has(next.localName) || next.matches("textarea, select")) continue;
      if (!isShown(next)) continue;
      const gap = next.matches("a, b, i, em, strong, span, code") ? "" : " ";
      pending.push(gap, ...renderedChildren(next, 50).reverse(), gap);
    } else if (next instanceof Text || typeof next === "string") {
      const more = typeof next === "string" ? next : next.data.slice(0, 2000);
      text = (text + more).replace(/\s+/g, " ");
    }
  }
  return text.trim();
}

/**
 * An editor's paragraphs are its lines, but innerText puts an empty line between them.
 * @param {Element} editor
 */
export function editableText(editor) {
  const lines = [...editor.childNodes].filter(
    (node) => !(node instanceof Comment) && !(node instanceof Text && !node.data.trim()),
  );
  const isLine = (/** @type {Node} */ node) =>
    node instanceof HTMLElement &&
    !getComputedStyle(node).display.startsWith("inline") &&
    node.localName !== "br";
  const textOf = (/** @type {any} */ each) => each.innerText.replace(/\n$/, "");
  const text =
    lines.length && lines.every(isLine)
      ? lines
          .filter((each) => isRendered(/** @type {Element} */ (each)))
          .map(textOf)
          .join("\n")
      : textOf(editor);
  return text
    .replace(/[\u200b\ufeff]/g, "")
    .replaceAll("\u00a0", " ")
    .trimEnd();
}

/**
 * @param {Element} element
 * @returns {string}
 */
export function visibleText(element) {
  if (element.matches("input, textarea, select")) {
    return shownValue(element) || (nativeName(element) ?? "");
  }
  const code = element.matches(CODE_EDITORS) ? editorText(element) : null;
  if (code !== null) return code;
  if (element.matches(":read-write")) return editableText(element);
  const composed = rootsIn(element).length > 1 || element.matches("slot, :has(slot)");
  if (element instanceof HTMLElement && !composed) return element.innerText.trim();
  // innerText knows nothing of shadow roots and slots.
  return composedText(element)
    .replace(/ *\n[ \n]*/g, "\n")
    .trim();
}

/**
 * @param {Element} element
 * @param {string} [without] CSS for what to leave out
 * @returns {string}
 */
export function composedText(element, without) {
  if (without && element.matches(without)) return "";
  const { display, visibility } = getComputedStyle(element);
  if (display === "none" || NOT_CONTENT.has(element.localName)) return "";
  const parts = renderedChildren(element).map((child) => {
    if (child instanceof Element) return composedText(child, without);
    return child instanceof Text && visibility === "visible" ? child.data.replace(/\s+/g, " ") : "";
  });
  if (display === "table-cell") return `${parts.join("")}\t`;
  const gap = /^(inline|contents)/.test(display) && element.localName !== "br" ? "" : "\n";
  return gap + parts.join("") + gap;
}
