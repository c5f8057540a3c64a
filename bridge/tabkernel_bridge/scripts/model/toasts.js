// Remembers the messages that an action raised, since they may be gone before anybody asks.

import { NAMED_TOASTS } from "../conventions/words.js";
import { listen, onLeaving } from "../link.js";
import { knownRoots } from "./current.js";
import { holds, isRendered, isVisible, nearest, rootsIn } from "../core/dom.js";
import { floatingMessage, revealedBy } from "./floating.js";
import { handleOf } from "../core/handles.js";
import { excerptOf } from "../core/names.js";

const TOASTS = `[role=alert], [role=status], [aria-live]:not([aria-live=off]), [class*=flash i], ${NAMED_TOASTS}`;
const TOAST_WATCH_MS = 30_000;
const TOAST_SCAN_MS = 30;
const MOST_TOAST_RECORDS = 300;

/** @type {{element: Element, text: string, floats: boolean, isRepeat: boolean}[]} */
let raised = [];
/** @type {Map<Element, string>} */
let onShow = new Map();
let toastsWatchedUntil = 0;
let scanPauseMs = TOAST_SCAN_MS;
let scanPending = false;
/** @type {(text: string) => void} */
let reportToast;
/** Changes since the last scan. @type {MutationRecord[]} */
let unscanned = [];
/** @type {Set<Document | ShadowRoot>} */
const toastRoots = new Set();
/** Messages that were found by how they came. @type {Set<Element>} */
let floatingNow = new Set();
/** Those that were on show as the action began, and are still in the page. @type {Element[]} */
let earlierToasts = [];
let earlierTexts = new Set();
/** What was added in the very change that removed one of them. @type {Node[]} */
let redrawnNodes = [];

onLeaving(() => toastWatcher.disconnect());
const toastWatcher = new MutationObserver((records) => {
  if (performance.now() > toastsWatchedUntil) {
    toastRoots.clear();
    return toastWatcher.disconnect();
  }
  if (earlierToasts.some((each) => !each.isConnected)) {
    earlierToasts = earlierToasts.filter((each) => each.isConnected);
    const added = records.flatMap((each) => [...each.addedNodes]);
    redrawnNodes.push(...added.slice(-MOST_TOAST_RECORDS));
  }
  unscanned = unscanned.concat(records).slice(-MOST_TOAST_RECORDS);
  if (!scanPending) setTimeout(scanToasts, scanPauseMs);
  scanPending = true;
});

/** @param {Document | ShadowRoot} root */
function watchRootForToasts(root) {
  if (toastRoots.has(root)) return;
  toastRoots.add(root);
  toastWatcher.observe(root, {
    subtree: true,
    childList: true,
    attributeOldValue: true,
    characterData: true,
  });
}

function findFloating() {
  // A shadow root that was attached since the action began was filled before we could watch it.
  const inNewRoots = knownRoots().flatMap((root) =>
    toastRoots.has(root) ? [] : [...root.children],
  );
  const revealed = new Set(
    [...inNewRoots, ...unscanned.flatMap(revealedBy)].slice(-MOST_TOAST_RECORDS),
  );
  unscanned = [];
  floatingNow = new Set([...floatingNow].filter(isVisible));
  for (const node of revealed) {
    if (node instanceof Element && node.childElementCount < 10) {
      for (const root of rootsIn(node)) if (root instanceof ShadowRoot) watchRootForToasts(root);
    }
    const message = floatingMessage(node);
    const overlaps = (/** @type {Element} */ other) =>
      message && (holds(other, message) || holds(message, other));
    if (message && ![...floatingNow].some(overlaps)) floatingNow.add(message);
  }
}

/** Until the stylesheets come nothing is painted, and what they will hide seems to be on show. */
function awaitsStyles() {
  if (document.readyState === "complete" || performance.getEntriesByType("paint").length)
    return false;
  const links = document.querySelectorAll("head > link[rel=stylesheet][href]:not([disabled])");
  return [...links].some((each) => !(/** @type {HTMLLinkElement} */ (each).sheet));
}

function scanToasts() {
  if (awaitsStyles()) return void setTimeout(scanToasts, TOAST_SCAN_MS);
  const began = performance.now();
  findFloating();
  for (const root of knownRoots()) watchRootForToasts(root);
  for (const root of toastRoots) if (!root.isConnected) toastRoots.delete(root);
  const all = [...toastRoots]
    .flatMap((root) => [...root.querySelectorAll(TOASTS)])
    .slice(0, 200)
    .filter(
      (each) =>
        !each.closest("a, button, nav") &&
        isVisible(each) &&
        each.getBoundingClientRect().width > 2,
    );
  // A container holds toasts, and a toast has parts such as its header, all with like names.
  const isWhole = (/** @type {Element} */ each) =>
    each.matches("[role=alert], [role=status], .toast, .snackbar");
  const toasts = all.filter((each) =>
    all.every((other) => {
      if (other === each) return true;
      return holds(each, other)
        ? isWhole(each) && !isWhole(other)
        : !holds(other, each) || isWhole(each) || !isWhole(other);
    }),
  );
  const floating = (/** @type {Element} */ each) =>
    [...floatingNow].some((other) => holds(other, each) || holds(each, other));
  const spoken = toasts.filter((each) => excerptOf(each, 1));
  const unnamed = [...floatingNow].filter(
    (each) => !spoken.some((other) => holds(other, each) || holds(each, other)),
  );
  const now = new Map(
    [...toasts, ...unnamed].map((each) => [each, excerptOf(each, 300).replace(/\s*[×✕]$/, "")]),
  );
  for (const [element, text] of now) {
    if (!text || onShow.get(element) === text) continue;
    const hasTwin = [...onShow].some(([old, said]) => said === text && now.has(old));
    const floats = floating(element);
    const isSuccessor =
      earlierTexts.has(text) &&
      (floats || element.matches(NAMED_TOASTS)) &&
      !redrawnNodes.some((each) => each instanceof Element && holds(each, element));
    raised = [...raised.slice(-9), { element, text, floats, isRepeat: hasTwin || isSuccessor }];
    reportToast(text);
  }
  onShow = now;
  scanPending = false;
  scanPauseMs = Math.max(TOAST_SCAN_MS, 20 * (performance.now() - began));
}

export function watchToasts() {
  [raised, redrawnNodes] = [[], []];
  earlierToasts = [...onShow.keys()].filter((each) => each.isConnected);
  earlierTexts = new Set(earlierToasts.map((each) => onShow.get(each)));
  toastsWatchedUntil = performance.now() + TOAST_WATCH_MS;
  unscanned = [];
  for (const root of knownRoots()) watchRootForToasts(root);
}

/** @param {(text: string) => void} onRaised */
export function watchToastsOfLoad(onRaised) {
  reportToast = onRaised;
  listen(document, "DOMContentLoaded", () => {
    watchToasts();
    setTimeout(scanToasts, TOAST_SCAN_MS);
  });
}

/** All that the last action or the load raised, on show or gone. */
export function raisedToasts() {
  scanToasts();
  return raised;
}

/** Those of them that say what an earlier one said, but are no redraw of it, and are still there. */
export function repeatedToasts() {
  const addsToast = (/** @type {MutationRecord} */ { addedNodes }) =>
    [...addedNodes].some((each) => each instanceof Element && each.matches(NAMED_TOASTS));
  // A scan is slow on a large page, so it is brought forward only where it may matter.
  if (scanPending && (earlierTexts.size || unscanned.some(addsToast))) scanToasts();
  return raised.flatMap(({ element, isRepeat }) => (isRepeat && isVisible(element) ? element : []));
}

/** The newest since the last action, or else one that is on show and is nothing but a toast. */
export function lastToast() {
  scanToasts();
  const standing = [...onShow]
    .map(([element, text]) => ({ element, text }))
    .filter(
      ({ element, text }) => text && element.closest("[class*=toast i], [class*=snackbar i]"),
    );
  const found =
    raised.findLast(({ element }) => nearest(element, NAMED_TOASTS)) ??
    raised.findLast(({ floats }) => floats) ??
    raised.at(-1) ??
    standing.at(-1);
  if (!found) return null;
  const { element, text } = found;
  return { text, handle: element.isConnected && isRendered(element) ? handleOf(element) : 0 };
}
