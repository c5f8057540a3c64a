// A ref follows its element through a redraw, if one element has taken its place with the same
// role, name and row, and the page around it is still about the same thing.

import { passHandle } from "../core/handles.js";
import { pairChildren, wordsIn } from "./diff.js";
import { below, itemsOf } from "./tree.js";

/**
 * @typedef {import("./tree.js").PageNode} PageNode
 * @typedef {import("./diff.js").Pair} NodePair
 */

const SCOPES = /^(main|dialog|alertdialog|complementary|navigation|banner|contentinfo)$/;
const LIVE = /^(status|alert|log|timer)$/;
const MOST_RECOUNTED = 2;

/** @param {string} text */
const withoutDigits = (text) => text.replace(/\d[\d.,:]*/g, "0").replace(/s\b/g, "");

/**
 * Whether it has lost no text but a count or two. What it has gained says nothing against it.
 * @param {Iterable<string>} old
 * @param {Set<string>} now
 */
function keepsWords(old, now) {
  const lost = [...old].filter((each) => !now.has(each));
  const counts = new Set(lost.length ? [...now].map(withoutDigits) : []);
  return lost.length <= MOST_RECOUNTED && lost.every((each) => counts.has(withoutDigits(each)));
}

/**
 * What a part of the page is about.
 * @param {PageNode} scope
 */
function subjectOf(scope) {
  /** @type {Record<"headings" | "texts" | "values", string[]>} */
  const { headings, texts, values } = { headings: [], texts: [], values: [] };
  /** @type {Set<PageNode>} */
  const items = new Set();
  const isAside = (/** @type {PageNode} */ each) =>
    items.has(each) || LIVE.test(each.role) || (each !== scope && SCOPES.test(each.role));
  for (const node of below(scope, isAside)) {
    if (isAside(node)) continue;
    for (const item of itemsOf(node)) if (item.hasControls) items.add(item);
    if (node.role === "heading") headings.push(node.name);
    else if (node.value) (node.role === "text" ? texts : values).push(node.value);
  }
  const inRows = [...items].flatMap((item) => [...below(item)].filter((e) => e.role !== "text"));
  const named = inRows.filter((each) => each.role === "heading").map((each) => each.name);
  return {
    headings: [...headings, ...named],
    texts,
    values: [...values, ...inRows.map((e) => e.value)],
  };
}

/**
 * @param {NodePair} scope
 * @param {boolean} byHeadings enough for an element whose row says what it is about
 */
function keepsSubject({ old, now }, byHeadings) {
  const [before, after] = [subjectOf(old), subjectOf(now)];
  const values = new Set(after.values);
  return (
    before.headings.slice(0, 3).every((each) => after.headings.includes(each)) &&
    (byHeadings ||
      (keepsWords(before.texts, new Set(after.texts)) &&
        before.values.filter((each) => each && !values.has(each)).length <= 1))
  );
}

/**
 * @param {PageNode} old
 * @param {PageNode} now
 */
export function followRedraws(old, now) {
  /** @param {NodePair} pair */
  const scopeOf = (pair) => {
    /** @type {boolean[]} */
    const known = [];
    return (/** @type {boolean} */ inRow) => (known[+inRow] ??= keepsSubject(pair, inRow));
  };
  /**
   * @param {NodePair} pair
   * @param {(inRow: boolean) => boolean} isSameSubject
   * @param {() => boolean | null} isSameRow null outside any row
   */
  function follow(pair, isSameSubject, isSameRow) {
    const { old, now, isSure } = pair;
    if (old === now || !isSure || now.role === "text") return;
    if (SCOPES.test(now.role)) isSameSubject = scopeOf(pair);
    if (!old.element.isConnected && old.role === now.role && old.name === now.name) {
      const holds = () => {
        const verdict = isSameRow();
        return verdict !== false && isSameSubject(verdict !== null);
      };
      passHandle(old.element, now.element, holds);
    }
    if (!old.children.length) return;
    /** @type {Set<PageNode> | undefined} */
    let items;
    for (const inner of pairChildren(old, now).pairs) {
      const isSame = () => {
        if (!(items ??= itemsOf(old)).has(inner.old)) return isSameRow();
        const [before, after] = [wordsIn(inner.old), wordsIn(inner.now)];
        // Its first words name it, whatever its figures and buttons say now.
        const texts = [...below(inner.old)].filter((e) => e.role === "text").map((e) => e.value);
        const [label] = [...before].filter((each) => /[\p{L}\p{N}]/u.test(each));
        return after.has(label) && keepsWords(texts, after) && isSameRow() !== false;
      };
      follow(inner, isSameSubject, isSame);
    }
  }
  const whole = { old, now, isSure: true };
  follow(whole, scopeOf(whole), () => null);
}
