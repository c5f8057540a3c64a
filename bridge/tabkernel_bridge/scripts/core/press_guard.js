// Keeps from the page the parts of a click that would miss, since it can change after aiming.

import { listen } from "../link.js";
import { elementAt, isVisible } from "./dom.js";
import { successorOf } from "./handles.js";
import { reaches } from "./pointer.js";

const POINTER_EVENTS =
  "pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu";
const GUARD_MS = 2000;
const RIGHT_BUTTON = 2;

/**
 * @typedef {object} Guard
 * @property {Element | null} target
 * @property {"" | "hit" | "stopped" | "interrupted" | "missed"} verdict the last three are misses
 *   of the press, of its release, and of a double click's later press
 * @property {number} until
 * @property {boolean} resumes the page has had the press already, and only lacks the release
 * @property {boolean} [isReleased]
 * @property {{x: number, y: number}} [offset] of the press, from the target's corner
 */

/** @type {Guard | null} */
let guard = null;

/**
 * Whether the target has moved from under the pointer, and can be reached at its new place.
 * @param {Element} target
 * @param {Guard["offset"]} offset
 * @param {MouseEvent} event
 */
function hasSlipped(target, offset, { clientX, clientY }) {
  if (!offset || reaches(target, elementAt(clientX, clientY)) || !isVisible(target)) return false;
  const { x, y } = target.getBoundingClientRect();
  return reaches(target, elementAt(x + offset.x, y + offset.y));
}

/**
 * The browser makes no click if the press has moved the target or had it drawn anew. A message
 * that a field shows on losing the focus does that.
 * @param {Guard} current
 * @param {MouseEvent} event
 */
function judgeRest(current, event) {
  const isRelease = event.type === "pointerup" && !current.isReleased;
  if (!isRelease && !(event.type === "pointerdown" && current.isReleased)) return;
  current.isReleased = true;
  const target = event.button !== RIGHT_BUTTON && successorOf(current.target);
  if (!target) return;
  const isRedrawn = target !== current.target && reaches(target, elementAt(event.x, event.y));
  if (hasSlipped(target, current.offset, event) || (isRelease && isRedrawn))
    current.verdict = isRelease ? "interrupted" : "missed";
}

/** @param {MouseEvent} event */
function checkPress(event) {
  if (!guard || !event.isTrusted) return;
  if (!guard.verdict && performance.now() > guard.until) return; // It is a person's press.
  if (!guard.verdict) {
    const { target } = guard;
    const box = target?.getBoundingClientRect();
    guard.verdict = target && reaches(target, elementAt(event.x, event.y)) ? "hit" : "stopped";
    guard.until = performance.now() + GUARD_MS;
    guard.offset = box && { x: event.x - box.x, y: event.y - box.y };
  } else if (guard.verdict === "hit") judgeRest(guard, event);
  const isRepeat = guard.resumes && !guard.isReleased;
  if ((guard.verdict === "hit" && !isRepeat) || performance.now() > guard.until) return;
  event.stopImmediatePropagation();
  // Cancelling a pointerdown would also cancel the mouseup.
  if (guard.verdict !== "hit" || event.type !== "pointerdown") event.preventDefault();
}

export function guardPresses() {
  for (const type of POINTER_EVENTS.split(" ")) listen(window, type, checkPress, true);
}

/**
 * @param {Element | null} target null if the press is meant for a child frame
 * @param {boolean} [resumes]
 */
export function arm(target, resumes = false) {
  guardPresses();
  guard = { target, verdict: "", until: performance.now() + GUARD_MS, resumes };
}

export function renewGuard() {
  if (guard) guard.until = performance.now() + GUARD_MS;
}

export function disarm() {
  const verdict = guard?.verdict ?? "";
  guard = null;
  return verdict;
}
