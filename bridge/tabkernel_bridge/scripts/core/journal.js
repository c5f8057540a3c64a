// What has happened in the page during an action, and whether the action or the page itself did it.

import { WAIT } from "../conventions/waits.js";
import { hear, listen, tell } from "../link.js";
import { currentModel, listeners, pollStyles, takeMutations, touch } from "../model/current.js";
import { describe } from "../model/describe.js";
import { differences } from "../model/diff.js";
import { holds, parentOf } from "./dom.js";

const MOST_PER_KIND = 4;
const MOST_RECORDS = 5000;
const MOST_FRESH = 60;

/** @type {Journal | null} */
let journal = null;
let isListening = false;

class Journal {
  before = currentModel();
  /** For each node that was touched, whether the action did that. @type {WeakMap<Node, boolean>} */
  isCaused = new WeakMap();
  /** @type {Set<Node>} */ fresh = new Set();
  /** @type {Set<Element>} */ restyled = new Set();
  /** @type {Set<EventTarget>} */ scrolled = new Set();
  /** @type {Set<HTMLInputElement>} */ invalid = new Set();
  /** @type {Set<Element>} */ edited = new Set();
  reported = this.before;
  /** As of that report. @type {Element[]} */ appeared = [];
  records = 0;
  lastRecordAt = -Infinity;
  grewAt = -Infinity;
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

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  if (!journal || !records.length) return;
  const { isCaused, fresh, restyled } = journal;
  const isOurs = !tell("background?");
  if (isOurs) journal.lastRecordAt = performance.now();
  for (const record of records) {
    const { target, addedNodes, removedNodes, attributeName } = record;
    if (isOurs && lengthensText(record)) journal.grewAt = performance.now();
    if (isOurs && journal.records++ > MOST_RECORDS) continue;
    for (const node of record.type === "childList" ? [...addedNodes, ...removedNodes] : [target]) {
      const subject = node instanceof Text ? (parentOf(node) ?? target) : node;
      isCaused.set(subject, isOurs || Boolean(isCaused.get(subject)));
    }
    if (!isOurs) continue;
    if (attributeName) restyled.add(/** @type {Element} */ (target));
    if (!attributeName?.startsWith("aria-") && record.type !== "characterData") {
      for (const node of addedNodes) fresh.add(node);
    } else fresh.add(target);
  }
}

/** @param {Event} event */
function noteEdit(event) {
  const [field] = event.composedPath();
  if (!journal || !(field instanceof Element)) return;
  journal.fresh.add(field);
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
  if (!document.documentElement) return;
  if (!isListening) {
    isListening = true;
    listeners.mutated = noteMutations;
    listeners.revealed = (element) => void journal?.fresh.add(element);
    hear("editing?", () => performance.now() - (journal?.lastRecordAt ?? -Infinity) < WAIT.editing);
    hear("writing?", () => {
      takeMutations();
      return performance.now() - (journal?.grewAt ?? -Infinity) < WAIT.editing;
    });
  }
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
  pollStyles();
  return [...journal.fresh]
    .flatMap(
      (node) => (node.isConnected && (node instanceof Element ? node : parentOf(node))) || [],
    )
    .slice(-MOST_FRESH);
}

/** The fields that have had input during the action. */
export function editedFields() {
  return [...(journal?.edited ?? [])];
}

/** Whether the last action has brought it up. @param {Element} element */
export function hasAppeared(element) {
  return Boolean(journal?.appeared.some((each) => holds(each, element)));
}

export function hasChangedSinceReport() {
  return journal !== null && causedDifferences(journal.reported, currentModel()).length > 0;
}

export function mutationCount() {
  return journal?.records ?? 0;
}

/** Whether the page changed it by itself, as it does a clock. @param {Node} node */
export function isBackground(node) {
  let above = /** @type {Node | null} */ (node);
  while (above && !journal?.isCaused.has(above)) above = parentOf(above);
  return above !== null && !journal?.isCaused.get(above) && !journal?.fresh.has(node);
}

/**
 * @param {import("../model/tree.js").PageNode} old
 * @param {import("../model/tree.js").PageNode} now
 */
export function causedDifferences(old, now) {
  return differences(old, now).filter(({ node }) => !isBackground(node.element));
}

/** How the page differs by the action's doing, and the pane that it has scrolled. */
export function effects() {
  if (!journal) return null;
  takeMutations();
  // A transition may have ended since the last look.
  for (const element of journal.restyled) touch(element, true);
  const { before, scrolled } = journal;
  const now = currentModel();
  const found = causedDifferences(before, now);
  journal.reported = now;
  journal.appeared = found.flatMap(({ kind, node }) =>
    kind === "appeared" && node.role !== "text" ? node.element : [],
  );
  const canScroll = (/** @type {EventTarget} */ each) =>
    !(each instanceof Element) ||
    each.scrollHeight > each.clientHeight ||
    each.scrollWidth > each.clientWidth;
  return { found, size: now.size, pane: [...scrolled].find(canScroll) };
}
