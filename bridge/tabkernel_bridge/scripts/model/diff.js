// The difference between two models. Nodes are paired by what they say, so a redraw is no change.

import { below, itemsOf } from "./tree.js";

/**
 * @typedef {import("./tree.js").PageNode} PageNode
 * @typedef {{old: PageNode, now: PageNode, isSure: boolean}} Pair sure, unless it has a twin
 * @typedef {{kind: "appeared" | "went" | "changed", node: PageNode, old?: PageNode, note?: string}} Difference
 */

const MOST_COMPARED = 2500;
const NEIGHBOURS = 30;
const PASSING_STATES = /^(clickable|draggable|busy)$/;

/** FNV-1a. Skills keep timers by it, so it must not change. @param {string} text */
export function hashOfText(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x1000193);
  return hash;
}

/** A hash of its roles and words. States and the values of fields are no part of who it is. */
function hashOf(/** @type {PageNode} */ node) {
  if (node.hash !== undefined) return node.hash;
  let hash = hashOfText(node.role + node.name + (node.role === "text" ? node.value : ""));
  for (const child of node.children) if (child.size) hash = (hash * 31 + hashOf(child)) | 0;
  return (node.hash = hash);
}

/** @param {PageNode} node */
export function wordsIn(node) {
  return new Set(
    below(node)
      .map((each) => (each.role === "text" ? each.value : each.name))
      .filter(Boolean)
      .take(200),
  );
}

/**
 * Two long lists without the start and the end that they share, but for a margin.
 * @param {PageNode[]} olds
 * @param {PageNode[]} nows
 */
function changedStretch(olds, nows) {
  const shorter = Math.min(olds.length, nows.length);
  let [start, end] = [0, 0];
  while (start < shorter && olds[start] === nows[start]) start++;
  while (start + end < shorter && olds.at(-1 - end) === nows.at(-1 - end)) end++;
  const [from, cut] = [start, end].map((each) => Math.max(each - NEIGHBOURS, 0));
  return [olds, nows].map((each) => each.slice(from, each.length - cut));
}

/**
 * @param {PageNode} oldParent
 * @param {PageNode} parent
 * @returns {{pairs: Pair[], went: PageNode[], appeared: PageNode[]}} pairs in the new order,
 * which may leave out nodes that are the very same
 */
export function pairChildren(oldParent, parent) {
  const [olds, nows] = changedStretch(oldParent.children, parent.children).map((children) =>
    children.filter((n) => !n.isFaded),
  );
  const free = new Set(olds);
  /** @type {Map<PageNode, Pair>} */
  const paired = new Map();
  /** @type {(now: PageNode, old: PageNode | undefined, isSure?: boolean) => void} */
  const pair = (now, old, isSure = true) => {
    if (old && free.delete(old)) paired.set(now, { old, now, isSure });
  };
  const single = () => nows.filter((each) => !paired.has(each));

  for (const now of nows) pair(now, now);
  const byElement = new Map([...free].map((old) => [old.role !== "text" && old.element, old]));
  const sameElement = (/** @type {PageNode} */ now) =>
    now.role === "text" ? undefined : byElement.get(now.element);
  for (const now of single()) {
    const old = sameElement(now);
    if (old && (!old.size || !now.size || hashOf(old) === hashOf(now))) pair(now, old);
  }
  const twins = Map.groupBy([...free].reverse(), hashOf);
  for (const [signature, group] of Map.groupBy(single(), hashOf)) {
    const isSure = group.length === 1 && twins.get(signature)?.length === 1;
    for (const now of group) pair(now, twins.get(signature)?.pop(), isSure);
  }

  // What is left has changed inside. Words that its neighbours have too, such as "Edit", say nothing.
  const [leftOld, leftNow] = [[...free], single()];
  const isMany = leftOld.length * leftNow.length > MOST_COMPARED;
  const compared =
    leftOld.length && leftNow.length && !isMany ? [...olds.slice(0, NEIGHBOURS), ...leftOld] : [];
  const words = new Map([...new Set(compared)].map((each) => [each, wordsIn(each)]));
  const holders = Map.groupBy(
    [...words.values()].flatMap((each) => [...each]),
    String,
  );
  /** @type {(now: PageNode, old: PageNode) => boolean} */
  const isInPlace = (now, old) =>
    paired.get(nows[nows.indexOf(now) - 1])?.old === olds[olds.indexOf(old) - 1];
  for (const now of leftNow) {
    const [kept, said] = [sameElement(now), isMany ? null : wordsIn(now)];
    const share = (/** @type {PageNode} */ old) => {
      const own = [...(words.get(old) ?? [])].filter((each) => holders.get(each)?.length === 1);
      return own.filter((each) => said?.has(each)).length / (own.length || 1);
    };
    const isOtherRow = /^(row|listitem)$/.test(now.role) && now.size > 2 && !isMany;
    if (kept && !(isOtherRow && !share(kept))) pair(now, kept);
    if (kept || isMany) continue;
    const alike = [...free].filter(
      (old) =>
        old.role === now.role &&
        (now.role === "text" ||
          (!old.element.isConnected && old.element.localName === now.element.localName)),
    );
    const sharing = alike.filter(share).sort((a, b) => share(b) - share(a));
    const [best] = sharing;
    if (best && (share(best) >= 0.5 || isInPlace(now, best))) pair(now, best, sharing.length === 1);
    else if (now.size <= 1)
      pair(
        now,
        alike.find((old) => old.size <= 1 && isInPlace(now, old)),
      );
  }
  return {
    pairs: nows.flatMap((each) => paired.get(each) ?? []),
    went: [...free].filter((each) => each.size),
    appeared: single().filter((each) => each.size),
  };
}

/** @param {PageNode} node */
function ownState({ name, value, states }) {
  return `${name}\n${value}\n${states.filter((each) => !PASSING_STATES.test(each))}`;
}

/** Such as "not bold", for a row that has been marked as read. @param {Pair} pair */
function restyling({ old, now }) {
  if (old.isStruck !== now.isStruck) return now.isStruck ? "struck" : "not struck";
  return old.bold === now.bold ? "" : now.bold > old.bold ? "bold" : "not bold";
}

/**
 * @param {PageNode} old
 * @param {PageNode} now
 * @param {Difference[]} found
 */
export function differences(old, now, found = []) {
  if (old === now) return found;
  const isOwn = ownState(old) !== ownState(now);
  // An element that holds only a text, or is named by it, says more than that text alone.
  const texts = [...old.children, ...now.children];
  const isText = now.role !== "text" && texts.length <= 2 && texts.every((e) => e.role === "text");
  if (isText && old.size !== now.size && !isOwn) {
    found.push(now.size ? { kind: "appeared", node: now } : { kind: "went", node: old });
  } else if (isOwn || (isText && hashOf(old) !== hashOf(now))) {
    found.push({ kind: "changed", node: now, old });
  }
  if (isText || now.element.localName === "select") return found;
  const { pairs, went, appeared } = pairChildren(old, now);
  for (const node of appeared) found.push({ kind: "appeared", node });
  for (const node of went) found.push({ kind: "went", node });
  let items;
  for (const pair of pairs) {
    const count = found.length;
    differences(pair.old, pair.now, found);
    const note = found.length === count && restyling(pair);
    if (note && (items ??= itemsOf(now)).has(pair.now))
      found.push({ kind: "changed", node: pair.now, note });
  }
  const [stretch] = changedStretch(old.children, now.children);
  const places = new Map(stretch.map((each, at) => [each, at]));
  const order = pairs.flatMap((each) => (each.now.size ? (places.get(each.old) ?? 0) : []));
  if (order.some((place, at) => place < order[at - 1]))
    found.push({ kind: "changed", node: now, note: "reordered" });
  return found;
}
