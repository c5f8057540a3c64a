// Timers that no action waits for, but that may be going to send what an action did: a save that
// the page has put off, or an older loop that empties a queue.

import { WAIT } from "../conventions/waits.js";
import { hear, tell } from "../link.js";
import { cause, hold } from "./cause.js";
import { table } from "./hooks.js";

/**
 * @typedef {object} LooseTimer
 * @property {number} delay
 * @property {import("./cause.js").Watch | null} setBy null for one that the page set by itself
 * @property {ReturnType<typeof hold> | null} release
 * @property {boolean} [maySave]
 * @property {boolean} [isAdopted] what it goes on to do is waited for too, as when it starts a debounce
 */

/** @type {Record<string, LooseTimer>} */
const looseTimers = table();

/**
 * @param {number} id
 * @param {number} delay
 * @param {import("./cause.js").Watch | null} setBy
 */
export function noteLooseTimer(id, delay, setBy) {
  if (delay > (setBy ? WAIT.putOffEdit : WAIT.saveInterval)) return;
  looseTimers[id] = { delay, setBy, release: null };
  if (setBy) tell("put-off");
}

/**
 * @param {number} id
 * @param {number} delay
 * @param {LooseTimer} earlier the one whose place it takes
 */
export function renewLooseTimer(id, delay, { setBy, maySave }) {
  looseTimers[id] = { delay, setBy, maySave, release: null };
}

/** @param {number} id */
export const looseTimer = (id) => looseTimers[id];

/**
 * The timer has fired or been cleared. Returns the action whose work it now is, if any.
 * @param {number} id
 * @param {boolean} [repeats]
 */
export function endLooseTimer(id, repeats = false) {
  const timer = looseTimers[id];
  if (!timer) return null;
  delete looseTimers[id];
  if (repeats) noteLooseTimer(id, timer.delay, null);
  const owner = timer.release?.() ?? null;
  return timer.isAdopted ? owner : null;
}

/**
 * @param {(timer: LooseTimer) => unknown} test
 * @param {boolean} [adopts]
 */
function holdTimers(test, adopts = false) {
  for (const id in looseTimers) {
    const timer = looseTimers[id];
    if (!test(timer)) continue;
    timer.release?.();
    timer.isAdopted = adopts;
    timer.release = hold(cause(true), `a ${timer.delay} ms timer`);
  }
  tell("progress");
}

/** @param {(timer: LooseTimer) => unknown} test */
function anyTimer(test) {
  for (const id in looseTimers) if (test(looseTimers[id])) return true;
  return false;
}

export function trackPutOff() {
  hear("put-off?", (longest) => {
    let found = false;
    for (const id in looseTimers) {
      const timer = looseTimers[id];
      if (!timer.setBy || timer.setBy !== cause(true)) continue;
      if (timer.delay <= +longest) found = timer.maySave = true;
    }
    return found;
  });
  hear("interval?", () => anyTimer(({ setBy, delay }) => !setBy && delay > WAIT.loop));
  hear("queues", () => {
    if (!cause(true)?.hasSent) holdTimers(({ setBy, delay }) => !setBy && delay <= WAIT.queue);
  });
  hear("adopt", (work) =>
    holdTimers(
      ({ setBy, maySave }) =>
        work === "all" ||
        (work === "intervals" && (maySave || !setBy)) ||
        (work === "timers" && maySave),
      true,
    ),
  );
}
