// Tells work that an action caused from work that the page was doing anyway. While an action is
// watched, everything counts as caused unless it runs in a callback known to be older or endless.

import { WAIT } from "../conventions/waits.js";
import { hear, listen, tell } from "../link.js";
import { invoke, microtask, now, startTimer, table } from "./hooks.js";

// A callback's cause also covers the promise reactions that follow it, this many deep.
const MICROTASK_HOPS = 64;

/**
 * @typedef {object} Watch
 * @property {boolean} loading whether the action is the document's own load
 * @property {Record<string, string>} pending descriptions of unfinished work. A timer's is followed
 * by a line break and the stack that set it.
 * @property {Record<string, number>} repeats how often each timer or request has come round
 * @property {boolean} [isDozing] whether the agent has to be told of its first work
 * @property {boolean} [hasSent] whether it has caused a request or a socket message
 * @property {number} waitedMs
 * @property {number} loopedMs
 */

/** @type {Watch | null} */
let watch = null;
let backgroundHops = 0;
let lastBackgroundAt = -Infinity;
let workCount = 0;

/**
 * The watched action, if it caused the code that is running.
 * @param {boolean} [anyway] also if it did not
 */
export function cause(anyway = false) {
  return backgroundHops && !anyway ? null : watch;
}

/**
 * Call at the start of a callback that `owner` caused, or that no action did.
 * @param {Watch | null} owner
 */
export function resume(owner) {
  if (owner && owner === watch) return;
  lastBackgroundAt = now();
  if (!watch) return;
  if (!backgroundHops) microtask(countDownHops);
  backgroundHops = MICROTASK_HOPS;
}

function countDownHops() {
  if (--backgroundHops) microtask(countDownHops);
}

/**
 * Hold the action until the returned function is called, which gives the owner of what follows.
 * @param {Watch | null} owner
 * @param {string} description
 * @param {number} [patienceMs] after this long the work is taken to be background work
 * @returns {() => Watch | null}
 */
export function hold(owner, description, patienceMs) {
  if (!owner) return () => null;
  const id = ++workCount;
  owner.pending[id] = description;
  if (owner.isDozing) tell("progress");
  const release = () => {
    if (owner && id in owner.pending) {
      delete owner.pending[id];
      if (owner === watch) tell("progress");
    }
    return owner;
  };
  if (patienceMs) {
    startTimer(() => {
      release();
      owner = null;
    }, patienceMs);
  }
  return release;
}

/**
 * `callback`, run as the work of whichever action `ownerNow` gives at that moment.
 * @param {Function} callback
 * @param {() => Watch | null} ownerNow
 */
export function attributed(callback, ownerNow) {
  /**
   * @this {unknown}
   * @param {unknown[]} args
   */
  return function (...args) {
    resume(ownerNow());
    return invoke(callback, this, args);
  };
}

/** @param {boolean} loading */
function beginWatch(loading) {
  watch = { loading, pending: table(), repeats: table(), waitedMs: 0, loopedMs: 0 };
}

function freshInput() {
  if (!watch) return;
  watch.repeats = table();
  watch.waitedMs = watch.loopedMs = 0;
}

export function trackCauses() {
  beginWatch(true);
  hear("begin", (inherits) => {
    if (inherits && watch) {
      freshInput();
      watch.loading = watch.hasSent = false;
    } else beginWatch(false);
    listen(window, "keydown", freshInput, true);
  });
  hear("doze", () => void (watch && (watch.isDozing = true)));
  hear("end", () => void (watch = null));
  hear("background?", () => backgroundHops > 0);
  hear("restless?", () => now() - lastBackgroundAt < WAIT.restless);
  hear("pending?", () => {
    for (const id in watch?.pending) tell("pending", watch?.pending[id]);
  });
}
