// Keeps this document's model up to date, from its mutations.

import { isRendered, parentOf, renderedParentOf, rootsIn, shadowOf } from "../core/dom.js";
import { onLeaving } from "../link.js";
import { followRedraws } from "./succession.js";
import { Builder, fieldState } from "./tree.js";

const MOST_REMEMBERED = 3000;
const MOST_POLLED = 5000;

let builder = new Builder();
/** @type {{root: import("./tree.js").PageNode, url: string} | null} */
let last = null;
/** The elements that have changed since, each with whether its style may have. */
const touched = /** @type {Map<Element, boolean>} */ (new Map());
/** @type {Set<WeakRef<ShadowRoot>>} */
const observedRoots = new Set();
const observer = new MutationObserver(takeMutations);
onLeaving(() => observer.disconnect());
export const listeners = {
  /** @type {(records: MutationRecord[]) => void} */
  mutated() {},
  /** @type {(element: Element) => void} */
  revealed() {},
  stirred() {},
};

/**
 * @param {Node | null} node
 * @param {boolean} isRestyled
 */
export function touch(node, isRestyled) {
  const element = node instanceof Element ? node : node && parentOf(node);
  if (!last || !element || touched.size > MOST_REMEMBERED) return;
  // What a host holds decides what its slots show.
  touched.set(element, touched.get(element) || isRestyled || shadowOf(element) !== null);
}

export function takeMutations(records = observer.takeRecords()) {
  for (const { target, attributeName, oldValue, addedNodes } of records) {
    const now = attributeName && /** @type {Element} */ (target).getAttribute(attributeName);
    if (!attributeName || now !== oldValue) touch(target, Boolean(attributeName));
    for (const node of addedNodes) if (node instanceof Element) touch(node, true);
  }
  listeners.mutated(records);
  if (records.length) listeners.stirred();
}

/** @param {Document | ShadowRoot} root */
function observe(root) {
  const all = { subtree: true, childList: true, attributeOldValue: true };
  observer.observe(root, { ...all, characterDataOldValue: true });
  if (root instanceof ShadowRoot) observedRoots.add(new WeakRef(root));
}

/** @param {ShadowRoot} root */
export function observeNewRoot(root) {
  if (last) observe(root);
  touch(root, true);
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
 * Touches those whose state is not what the model has.
 * @template T
 * @param {Map<Element, T>} known
 * @param {(element: Element) => T} stateOf
 */
function poll(known, stateOf) {
  let left = MOST_POLLED;
  for (const [element, state] of known) {
    if (!element.isConnected) known.delete(element);
    else if (left-- > 0 && stateOf(element) !== state) {
      touch(element, true);
      if (state === false) listeners.revealed(element);
    }
  }
}

/** Notes what style has shown or hidden. */
export function pollStyles() {
  takeMutations();
  poll(builder.onShow, (each) => isRendered(each, true));
}

/** @param {Element} element */
function markStale(element) {
  let above = /** @type {Element | null} */ (element);
  for (; above && !builder.stale.has(above); above = renderedParentOf(above)) {
    builder.stale.add(above);
    if (above instanceof HTMLLabelElement && above.control) markStale(above.control);
  }
}

/** With `isAfresh`, nothing is taken over from the last model. */
export function currentModel(isAfresh = false) {
  if (!last) for (const root of rootsIn(document)) observe(/** @type {ShadowRoot} */ (root));
  pollStyles();
  poll(builder.fields, fieldState);
  if (isAfresh || touched.size > MOST_REMEMBERED) {
    builder = Object.assign(new Builder(), { onShow: builder.onShow });
  } else if (last?.root.element === document.documentElement && !touched.size) {
    return Object.assign(last, { url: location.href }).root;
  }
  for (const [element, isRestyled] of touched) {
    markStale(element);
    if (isRestyled) builder.restyled.add(element);
  }
  touched.clear();
  const earlier = last;
  last = { root: builder.modelOf(document.documentElement), url: location.href };
  if (earlier?.url === last.url) followRedraws(earlier.root, last.root);
  return last.root;
}

/** So that an element which has been drawn anew is known by its old handle. */
export function catchUp() {
  if (last) takeMutations();
  if (touched.size) currentModel();
}

/** From the current model. @param {Element} element */
export function nodesOf(element) {
  return builder.cache.get(element)?.nodes;
}
