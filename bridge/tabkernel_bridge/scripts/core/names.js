// Accessible names, and text as a reader sees it.

import { CODE_EDITORS, editorText } from "../editors.js";
import { Naming, attributeName, tiedLabels } from "./accname.js";
import { NOT_CONTENT, isRendered, renderedChildren, rootsIn } from "./dom.js";
import { shownValue } from "./roles.js";

export const NAMED_BY_CONTENT = new Set(
  `button link heading cell gridcell columnheader rowheader row option tab treeitem menuitem
  menuitemcheckbox menuitemradio checkbox radio switch tooltip`.split(/\s+/),
);

// A font draws their text, such as "arrow_drop_down", as a picture.
const WORDED_ICONS =
  "[aria-hidden=true]:is([class*=material-icons], [class*=material-symbols], mat-icon)";

export const labelsOf = tiedLabels;

/**
 * The name that a label or an ARIA attribute gives it, as written.
 * @param {Element} element
 */
export function labelOf(element) {
  return new Naming(element, false).label() || new Naming(element, true).label();
}

/**
 * The name that Chromium gives it. Where that is none, one that the markup suggests.
 * @param {Element} element
 * @param {string} role
 * @param {boolean} [fromContent]
 */
export function nameOf(element, role, fromContent = NAMED_BY_CONTENT.has(role)) {
  return new Naming(element, true).name(fromContent);
}

/**
 * Its name without what CSS adds or changes, such as an arrow, a required mark or capitals.
 * @param {Element} element
 * @param {string} role
 */
export function writtenName(element, role) {
  return new Naming(element, false).name(NAMED_BY_CONTENT.has(role)) || nameOf(element, role);
}

const MOST_DROP_DOWNS = 100;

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
      if (!isShown(next) || (next !== node && next.matches(WORDED_ICONS))) continue;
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
    return shownValue(element) || attributeName(element);
  }
  const isEditor = element.matches(`${CODE_EDITORS}, [role=textbox]`);
  const editor = isEditor && element.closest(CODE_EDITORS);
  const code = editor ? editorText(editor) : null;
  if (code !== null) return code;
  if (element.matches(":read-write")) return editableText(element);
  const composed = rootsIn(element).length > 1 || element.matches("slot, :has(slot)");
  if (element instanceof HTMLElement && !composed) {
    let text = element.innerText;
    // It lists every option of a drop-down, of which the page shows one.
    for (const list of [...element.querySelectorAll("select")].slice(0, MOST_DROP_DOWNS)) {
      const options = `\n${list.innerText}\n`;
      if (!list.multiple && list.size < 2 && list.length > 1 && isRendered(list))
        text = `\n${text}\n`.replace(options, () => `\n${list.selectedOptions[0]?.label ?? ""}\n`);
    }
    text = text.trim();
    // A code editor draws each space as one that does not break.
    return text.includes("\xa0") && element.closest(CODE_EDITORS)
      ? text.replaceAll("\xa0", " ")
      : text;
  }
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
