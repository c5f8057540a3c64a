// Numbers for elements. The session turns them into refs; none is ever used twice.

import { isRecycled, tenanciesOf } from "./recycling.js";

/** @type {WeakMap<Element, number>} */
const handleByElement = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementByHandle = new Map();
/** The list items that a handle's element belonged to. @type {Map<number, import("./recycling.js").Tenancy[]>} */
const itemsByHandle = new Map();
/** @type {WeakMap<Element, Element>} */
const successors = new WeakMap();
export const redraws = { catchUp() {} };
let lastHandle = 0;
let pruneAt = 50_000;

/** Thrown when an element has left the page, so that the session looks for it again. */
export class Detached extends Error {}

/** @param {Element} element */
export function handleOf(element) {
  let handle = handleByElement.get(element);
  if (!handle || !elementByHandle.has(handle) || retireIfRecycled(handle)) {
    handle = ++lastHandle;
    handleByElement.set(element, handle);
    elementByHandle.set(handle, new WeakRef(element));
    if (elementByHandle.size > pruneAt) pruneHandles();
  }
  // The session knows a frame by its element's handle for as long as the frame lives.
  const items = element.localName === "iframe" ? [] : tenanciesOf(element);
  if (items.length) itemsByHandle.set(handle, items);
  return handle;
}

/** @param {number} handle */
export function elementOrNull(handle) {
  const element = successorOf(formerElement(handle));
  return element && !retireIfRecycled(handle) ? element : null;
}

/**
 * The element or, if it has left the page, the one that has been drawn in its place.
 * @param {Element | null | undefined} element
 */
export function successorOf(element) {
  if (element && !element.isConnected) redraws.catchUp();
  while (element && !element.isConnected) element = successors.get(element);
  return element ?? null;
}

/**
 * @param {Element} old
 * @param {Element} now
 * @param {() => boolean} isSameThing
 */
export function passHandle(old, now, isSameThing) {
  const handle = handleByElement.get(old);
  const isWanted = handle || old.matches("input, select, textarea, [role], [contenteditable]");
  if (!isWanted || old.matches("iframe, frame") || !isSameThing()) return;
  successors.set(old, now);
  if (!handle || !elementByHandle.has(handle)) return;
  elementByHandle.set(handle, new WeakRef(now));
  itemsByHandle.set(handle, tenanciesOf(now));
  if (!handleByElement.has(now)) handleByElement.set(now, handle);
}

/** @param {number} handle */
function retireIfRecycled(handle) {
  const items = itemsByHandle.get(handle);
  if (!items || !isRecycled(items)) return false;
  retireHandle(handle);
  return true;
}

/** @param {number} handle */
function retireHandle(handle) {
  elementByHandle.delete(handle);
  itemsByHandle.delete(handle);
}

/** @param {number} handle */
export function elementOf(handle) {
  const element = elementOrNull(handle);
  if (!element) throw new Detached();
  return element;
}

function pruneHandles() {
  for (const [handle, reference] of elementByHandle) {
    if (!reference.deref()) retireHandle(handle);
  }
  pruneAt = Math.max(pruneAt, elementByHandle.size * 2);
}

/** An element that has left the page, for as long as anything keeps it. @param {number} handle */
export function formerElement(handle) {
  return elementByHandle.get(handle)?.deref();
}
