// What an action changed, from the mutations that it caused, at a cost that follows their size.

import { WAIT } from "../conventions/waits.js";
import { hear, listen, tell, onLeaving } from "../link.js";
import { linesOfChanges } from "./change_lines.js";
import { CONTROLS, describe } from "./describe.js";
import {
  NOT_CONTENT,
  isRendered,
  parentOf,
  renderedChildren,
  rootsIn,
  squeeze,
} from "../core/dom.js";
import { excerptOf } from "../core/names.js";
import { roleOf } from "../core/roles.js";
import { boxAround, isTuckedAway } from "../core/surfaces.js";

const MOST_PER_KIND = 4;
const MOST_RECORDS = 5000;
const MOST_RESCANNED = 3000;
const MOST_COMPARED = 500;
const STATE_ATTRIBUTE =
  /^(aria-(expanded|checked|selected|pressed|disabled|invalid|valuenow)|disabled)$/;

/** @typedef {{text: string, handle: number, error?: string}} Line */

/** The outermost hidden elements, so that a change of style can be told as "appeared" or "went". */
const hiddenRoots = /** @type {Set<Element>} */ (new Set());
/** Those that have left the page, where style no longer tells. @type {WeakSet<Element>} */
const wasHidden = new WeakSet();
const touchedSinceScan = /** @type {Set<Element>} */ (new Set());
const observedRoots = /** @type {Set<WeakRef<ShadowRoot>>} */ (new Set());
const observer = new MutationObserver(takeMutations);
onLeaving(() => observer.disconnect());
let observing = false;
/** @type {Journal | null} */
let journal = null;

class Journal {
  /** @type {Set<Node>} */ added = new Set();
  /** @type {Map<Node, Node>} */ removedFrom = new Map();
  /** @type {Map<Node, string>} */ oldText = new Map();
  /** @type {Set<Element>} */ restated = new Set();
  /** @type {Set<Element>} */ shown = new Set();
  /** @type {Set<Element>} */ hid = new Set();
  /** @type {Set<EventTarget>} */ scrolled = new Set();
  /** @type {WeakSet<Node>} */ background = new WeakSet();
  /** @type {Set<HTMLInputElement>} */ invalid = new Set();
  /** A script sets a field's value without any mutation. */
  values = new Map(plainFields().map((field) => [field, field.value]));
  /** @type {Set<Element>} */ edited = new Set();
  records = 0;
  lastRecordAt = -Infinity;
  grewAt = -Infinity;
}

function plainFields() {
  const css = "input:not([type=hidden], [type=checkbox], [type=radio]), textarea, select";
  const fields = knownRoots().flatMap((root) => [...root.querySelectorAll(css)]);
  return /** @type {HTMLInputElement[]} */ (fields.slice(0, MOST_COMPARED));
}

/** @param {MutationRecord} record */
function lengthensText({ type, target, oldValue, addedNodes: [added], removedNodes: [removed] }) {
  if (type === "childList" && !removed) return added instanceof Text;
  if (type === "attributes" || (removed && !(added instanceof Text))) return false;
  const [before, now] = [
    oldValue ?? removed.textContent ?? "",
    (added ?? target).textContent ?? "",
  ];
  return (
    now.length > before.length &&
    now.startsWith(before) &&
    !/^\.+$/.test(now.slice(before.length - 1))
  );
}

/** @param {MutationRecord} record */
function togglesTick({ attributeName, oldValue, target }) {
  const has = /** @type {Element} */ (target).classList.contains("checked");
  return attributeName === "class" && has !== (oldValue ?? "").split(" ").includes("checked");
}

/** @param {MutationRecord[]} records */
function takeMutations(records) {
  const background = journal !== null && tell("background?");
  if (journal && records.length && !background) journal.lastRecordAt = performance.now();
  for (const record of records) {
    const { target, addedNodes, removedNodes, attributeName, oldValue } = record;
    const restyled =
      attributeName && /** @type {Element} */ (target).getAttribute(attributeName) !== oldValue;
    for (const node of restyled ? [target] : addedNodes) {
      if (node instanceof Element && touchedSinceScan.size < MOST_RESCANNED)
        touchedSinceScan.add(node);
      if (background) journal?.background.add(node);
    }
    if (journal && !background && lengthensText(record)) journal.grewAt = performance.now();
    if (!journal || background || journal.records++ > MOST_RECORDS) continue;
    for (const node of removedNodes)
      if (!journal.added.delete(node)) journal.removedFrom.set(node, target);
    for (const node of addedNodes) journal.added.add(node);
    if (record.type === "characterData" && !journal.oldText.has(target)) {
      journal.oldText.set(target, oldValue ?? "");
    }
    if (restyled && (STATE_ATTRIBUTE.test(attributeName) || togglesTick(record)))
      journal.restated.add(/** @type {Element} */ (target));
  }
}

/** @param {Document | ShadowRoot} root */
function observe(root) {
  const all = {
    subtree: true,
    childList: true,
    attributeOldValue: true,
    characterDataOldValue: true,
  };
  observer.observe(root, all);
  if (root instanceof ShadowRoot) observedRoots.add(new WeakRef(root));
}

/** @param {ShadowRoot} root */
export function observeNewRoot(root) {
  if (observing) observe(root);
}

/** The document and its shadow roots, as far as they are known without a search. */
export function knownRoots() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const reference of observedRoots) {
    const root = reference.deref();
    if (root) roots.push(root);
    else observedRoots.delete(reference);
  }
  return roots;
}

/**
 * @param {Element[]} pending
 * @param {number} budget
 */
function scanForHidden(pending, budget) {
  const seen = new Set();
  for (let element; seen.size < budget && (element = pending.pop());) {
    if (seen.has(element) || NOT_CONTENT.has(element.localName) || hiddenRoots.has(element))
      continue;
    seen.add(element);
    if (isRendered(element, true)) {
      if (element.localName === "select" || element.localName === "svg") continue;
      for (const child of renderedChildren(element))
        if (child instanceof Element) pending.push(child);
      continue;
    }
    const parent = parentOf(element);
    if (!parent || !isRendered(parent, true)) continue;
    hiddenRoots.add(element);
    if (!journal?.shown.delete(element)) journal?.hid.add(element);
  }
}

function rescan() {
  takeMutations(observer.takeRecords());
  const pending = [...touchedSinceScan].filter((element) => element.isConnected);
  touchedSinceScan.clear();
  const revealed = [];
  for (const element of hiddenRoots) {
    if (!element.isConnected) {
      journal?.removedFrom.delete(element);
      wasHidden.add(element);
    } else if (isRendered(element, true)) revealed.push(element);
    else continue;
    hiddenRoots.delete(element);
  }
  scanForHidden(pending, MOST_RESCANNED);
  for (const element of revealed) if (!journal?.hid.delete(element)) journal?.shown.add(element);
  const current = journal;
  journal = null; // What is hidden inside these was hidden before, too.
  scanForHidden(revealed, MOST_RESCANNED);
  journal = current;
}

/** @param {Event} event */
function noteEdit(event) {
  const [field] = event.composedPath();
  if (!journal || !(field instanceof Element)) return;
  journal.restated.add(field);
  journal.edited.add(field);
}

/** @param {Event} event */
function noteScroll(event) {
  if (event.target) journal?.scrolled.add(event.target);
}

/** @param {Event} event */
function noteInvalid(event) {
  journal?.invalid.add(/** @type {HTMLInputElement} */ (event.target));
}

/** The browser's own bubble is not in the page, so a form that it stops would seem to do nothing. */
export function complaints() {
  return [...(journal?.invalid ?? [])]
    .filter((each) => each.matches(":user-invalid") && !each.form?.noValidate)
    .slice(0, MOST_PER_KIND)
    .map((each) => `${describe(each, 40)}: ${each.validationMessage}`);
}

export function beginJournal() {
  journal = null;
  if (!observing && document.documentElement) {
    observing = true;
    hear("editing?", () => performance.now() - (journal?.lastRecordAt ?? -Infinity) < WAIT.editing);
    hear("writing?", () => {
      takeMutations(observer.takeRecords());
      return performance.now() - (journal?.grewAt ?? -Infinity) < WAIT.editing;
    });
    for (const root of rootsIn(document)) observe(/** @type {Document | ShadowRoot} */ (root));
    scanForHidden([document.documentElement], Infinity);
  }
  rescan();
  journal = new Journal();
  listen(window, "input", noteEdit, true);
  listen(window, "scroll", noteScroll, true);
  listen(window, "invalid", noteInvalid, true);
}

export function endJournal() {
  journal = null;
}

/** The last few elements that the action added, showed or reworded. */
export function freshElements() {
  if (!journal) return [];
  rescan();
  const { added, shown, oldText, restated } = journal;
  return [added, shown, oldText.keys(), restated]
    .flatMap((nodes) => [...nodes].slice(-30))
    .flatMap((node) => (node instanceof Element ? node : parentOf(node)) ?? [])
    .filter((each) => each.isConnected);
}

/** The fields that have had input during the action. */
export function editedFields() {
  return [...(journal?.edited ?? [])];
}

/** How many things other than fields and buttons the action has added, removed or reworded. */
export function contentChangeCount() {
  if (!journal) return 0;
  const { added, removedFrom, shown, hid, oldText } = journal;
  const nodes = [...added, ...shown, ...hid, ...oldText.keys(), ...removedFrom.values()].slice(
    0,
    200,
  );
  const boxes = editedFields()
    .filter((each) => each.isConnected)
    .map(boxAround);
  const isContent = (/** @type {Node} */ node) => !boxes.some((box) => box.contains(node));
  const weight = (/** @type {Node} */ node) =>
    node instanceof Element && node.matches("tr, li, [role=row], :has(tr, li, [role=row])") ? 2 : 1;
  const places = new Set(
    nodes.filter(isContent).map((node) => (node instanceof Text ? parentOf(node) : node)),
  );
  return [...places].reduce((sum, node) => sum + (node ? weight(node) : 0), 0);
}

export function mutationCount() {
  return journal?.records ?? 0;
}

/** @param {Node} node */
export function isBackground(node) {
  return journal !== null && isWithin(node, journal.background, true);
}

/**
 * @param {Node} node
 * @param {{has(node: Node): boolean}} nodes
 * @param {boolean} [orSelf]
 */
function isWithin(node, nodes, orSelf = false) {
  for (let above = orSelf ? node : parentOf(node); above; above = parentOf(above)) {
    if (nodes.has(above)) return true;
  }
  return false;
}

/** @param {Element} element */
function hasContent(element) {
  const things = `:is(${CONTROLS}, img, canvas, iframe, video):not([role=alert], [role=status])`;
  return excerptOf(element, 1) !== "" || element.matches(things) || element.querySelector(things);
}

/**
 * Elements whose own text changed, with the text that they lost.
 * @param {Journal} from
 */
function rewordings({ added, removedFrom, oldText }) {
  /** @type {Map<Element, string>} */
  const before = new Map();
  /** @type {(parent: Node | null, text: string) => void} */
  const note = (parent, text) => {
    const element = parent instanceof ShadowRoot ? parent.host : parent;
    if (element instanceof Element) before.set(element, (before.get(element) ?? "") + text);
  };
  for (const node of added) if (node instanceof Text && node.data.trim()) note(node.parentNode, "");
  for (const [node, parent] of removedFrom)
    if (node instanceof Text && node.data.trim()) note(parent, node.data);
  for (const [node, text] of oldText) {
    if (node instanceof Text && node.data !== text && !added.has(node)) note(node.parentNode, text);
  }
  return before;
}

/** @param {Element} element */
function ownWords(element) {
  return squeeze([...element.childNodes].map((n) => (n instanceof Text ? n.data : "")).join(""));
}

/**
 * A list that is drawn anew would hide the few items in which it differs.
 * @param {Element[]} drawn
 * @param {Element[]} erased
 * @param {Map<Node, Node>} removedFrom
 */
function withoutRedrawn(drawn, erased, removedFrom) {
  const many = (/** @type {Element[]} */ all) =>
    all.length > MOST_PER_KIND && all.length < MOST_COMPARED;
  if (!many(drawn) || !many(erased)) return [drawn, erased];
  const left = new Map(erased.map((each) => [each, each.textContent]));
  const fresh = drawn.filter(({ parentNode, textContent }) => {
    const twin = erased.find(
      (old) => left.get(old) === textContent && removedFrom.get(old) === parentNode,
    );
    return !(twin && left.delete(twin));
  });
  return fresh.length || left.size ? [fresh, [...left.keys()]] : [drawn, erased];
}

/**
 * The coloured words of one piece of code are that piece.
 * @param {Element[]} elements
 */
function asPassages(elements) {
  const isWord = (/** @type {Element} */ each) => each.localName === "span" && !roleOf(each);
  const words = Map.groupBy(elements.filter(isWord), parentOf);
  const whole = (/** @type {Element} */ each) =>
    (isWord(each) && (words.get(parentOf(each))?.length ?? 0) > 2 && parentOf(each)) || each;
  return [...new Set(elements.map(whole))];
}

/** @param {EventTarget} target */
function canScroll(target) {
  return (
    !(target instanceof Element) ||
    target.scrollHeight > target.clientHeight ||
    target.scrollWidth > target.clientWidth
  );
}

/** @returns {Line[]} */
export function changedLines() {
  if (!journal) return [];
  rescan();
  const { added, removedFrom, restated, shown, hid, scrolled } = journal;
  const isNew = { has: (/** @type {any} */ node) => added.has(node) || shown.has(node) };
  const isPresent = (/** @type {Element} */ each) =>
    each.isConnected && !NOT_CONTENT.has(each.localName) && isRendered(each, true);
  const outermost = (/** @type {Iterable<Node>} */ nodes) =>
    [...nodes].filter((node) => node instanceof Element).filter((each) => !isWithin(each, isNew));

  const drawn = outermost(new Set([...added, ...shown])).filter(
    (each) => isPresent(each) && !journal?.background.has(each) && hasContent(each),
  );
  const wasOutOfSight = (/** @type {Element} */ each) => {
    const parent = removedFrom.get(each);
    return parent && isWithin(parent, hiddenRoots, true) && !isWithin(parent, hid, true);
  };
  const erased = outermost([...removedFrom.keys(), ...hid])
    .filter((each) => !isPresent(each) && !added.has(each) && !isBackground(each))
    .filter((each) => excerptOf(each, 1) && !wasOutOfSight(each));
  const [fresh, went] = withoutRedrawn(drawn, erased, removedFrom);
  const appeared = asPassages(fresh);
  const reworded = [...rewordings(journal)].filter(
    ([each, old]) =>
      isPresent(each) &&
      !isWithin(each, isNew, true) &&
      ![excerptOf(each, 400), ownWords(each)].includes(squeeze(old)),
  );
  const refilled = [...journal.values]
    .filter(([field, old]) => field.value && field.value !== old && !isTuckedAway(field))
    .map(([field]) => field);
  const changed = outermost(new Set([...restated, ...refilled])).filter(
    (each) => each.isConnected && !isNew.has(each),
  );

  const panes = [...scrolled].filter(canScroll);
  const wasShown = (/** @type {Element} */ each) => !wasHidden.has(each) && !hiddenRoots.has(each);
  return linesOfChanges({ appeared, reworded, changed, went, pane: panes[0], wasShown });
}
