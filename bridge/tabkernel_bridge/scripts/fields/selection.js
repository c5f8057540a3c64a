// Finding a run of text in an editor, in order to select it.

import { focusedElement, isRendered } from "../core/dom.js";
import { copied, kindOf } from "./fields.js";
import { elementOf, handleOf } from "../core/handles.js";
import { nextFrame } from "../core/motion.js";
import { codeEditorOf } from "../core/surfaces.js";

/**
 * Where the text is drawn. Any white space matches any other, or a break between paragraphs.
 * @param {Element} scope
 * @param {string} text
 */
function rangesOf(scope, text) {
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
  /** @type {{node: Text, start: number}[]} */
  const pieces = [];
  let whole = "";
  for (let node; (node = /** @type {Text | null} */ (walker.nextNode()));) {
    if (!node.parentElement || !isRendered(node.parentElement)) continue;
    pieces.push({ node, start: whole.length });
    whole += node.data;
  }
  const pattern = text
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/\s*\n\s*/g, "\\s*")
    .replace(/ /g, "\\s");
  return [...whole.matchAll(new RegExp(pattern, "g"))].slice(0, 100).map(({ index, 0: match }) => {
    const end = index + match.length;
    const [first, last] = [index + 1, end].map(
      (at) => pieces.findLast(({ start }) => start < at) ?? pieces[0],
    );
    const range = document.createRange();
    range.setStart(first.node, index - first.start);
    range.setEnd(last.node, end - last.start);
    return range;
  });
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const SELECTING = {
  drawnText: (handle) => handleOf(codeEditorOf(elementOf(handle)) ?? elementOf(handle)),
  countText: (handle, text) => rangesOf(elementOf(handle), text).length,
  /** The point just inside one end of the text, brought into view. */
  async endOfText(handle, text, isStart) {
    const [range] = rangesOf(elementOf(handle), text);
    const edge = () =>
      [...range.getClientRects()].filter(({ width }) => width).at(isStart ? 0 : -1);
    /** @type {any} */ (
      (isStart ? range.startContainer : range.endContainer).parentElement
    ).scrollIntoViewIfNeeded();
    await nextFrame();
    const box = edge();
    return box ? { x: isStart ? box.left + 1 : box.right - 1, y: box.top + box.height / 2 } : null;
  },
  selectRange(handle, text) {
    const [{ startContainer, startOffset, endContainer, endOffset }] = rangesOf(
      elementOf(handle),
      text,
    );
    getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
  },
  /** Returns false for an email or number field, whose caret only keys can move. */
  placeCaret(handle, offset) {
    const field = /** @type {HTMLInputElement} */ (elementOf(handle));
    if (codeEditorOf(field) || typeof field.selectionStart !== "number") return false;
    field.setSelectionRange(offset, offset);
    return true;
  },
  selectedText() {
    const field = focusedElement();
    return (field && kindOf(field) === "code" ? copied() : null) ?? `${getSelection()}`;
  },
};
