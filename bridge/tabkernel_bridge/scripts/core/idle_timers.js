// Tells the timers that change nothing, such as the end of a ripple, from those that matter.
// A timer is known by the code that sets it.

import { WAIT } from "../conventions/waits.js";
import { hear } from "../link.js";
import { currentModel } from "../model/current.js";
import { hashOfText } from "../model/diff.js";
import { focusedElement } from "./dom.js";
import { causedDifferences } from "./journal.js";

/** @type {{model: import("../model/tree.js").PageNode, focus: Element | null, url: string} | null} */
let lastLook = null;
let hasActed = false;
/** When each has fired, for those since the page last changed. @type {Map<string, number>} */
const firedSinceChange = new Map();
/** Whether each was idle. @type {Record<string, boolean>} */
let timerVerdicts = {};
/** An earlier action left these running, so what follows them may be a later one's doing. */
let inheritedTimers = new Set();

/** @param {string} stack */
export function timerKey(stack) {
  const text = stack.replace(/:\/\/[^/]*|\?[^:\n]*/g, ""); // Hosts and versions vary.
  return (hashOfText(text) >>> 0).toString(36);
}

export function watchTimers() {
  for (const topic of ["request", "message", "put-off", "clipboard"])
    hear(topic, () => void (hasActed = true));
  hear("timer-fired", (stack) => {
    const key = timerKey(stack);
    if (lastLook && !inheritedTimers.has(key)) firedSinceChange.set(key, performance.now());
  });
}

/** @param {string[]} inherited */
export function beginTimerVerdicts(inherited) {
  inheritedTimers = new Set(inherited);
  [lastLook, timerVerdicts] = [null, {}];
  firedSinceChange.clear();
}

/** @param {string} key */
export const isInherited = (key) => inheritedTimers.has(key);

/**
 * Call whenever the page has done some work.
 * @param {boolean} isTimerPending
 */
export function lookForEffects(isTimerPending) {
  if (!isTimerPending && !firedSinceChange.size) return void (lastLook = null);
  const now = { model: currentModel(), focus: focusedElement(), url: location.href };
  const hasChanged =
    lastLook &&
    (hasActed ||
      now.focus !== lastLook.focus ||
      now.url !== lastLook.url ||
      causedDifferences(lastLook.model, now.model).length > 0);
  [lastLook, hasActed] = [now, false];
  if (!hasChanged) return;
  const latest = Math.max(...firedSinceChange.values());
  for (const [key, at] of firedSinceChange)
    if (performance.now() - at < WAIT.drawing || at === latest) timerVerdicts[key] = false;
  firedSinceChange.clear();
}

/** Call once the page has settled. A timer is idle if nothing has changed since it fired. */
export function judgedTimers() {
  for (const key of firedSinceChange.keys()) timerVerdicts[key] ??= true;
  firedSinceChange.clear();
  return timerVerdicts;
}
