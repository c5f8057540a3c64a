// The page's time, which step mode can stop. Until then the clocks are left alone, and each timer
// only notes when it is due, so that one set before step mode began can wait too.
import { hear, listen, tell } from "../link.js";
import {
  construct,
  hook,
  hookGetter,
  invoke,
  microtask,
  now,
  replace,
  startTimer,
  table,
  then,
} from "./hooks.js";

// A loop that waits for a stopped clock would never end, so past this many reads it creeps.
const MOST_READS_IN_A_TASK = 10_000;
const MOST_HELD_EVENTS = 10_000;

const { Date: NativeDate, Promise: WaitingPromise, clearTimeout: stopTimer } = globalThis;
const { now: wallClock } = NativeDate;
const { floor, min } = Math;
const { initEvent } = Event.prototype;
const { dispatchEvent: redispatch } = EventTarget.prototype;

let clocksHooked = false;
let lagMs = 0;
let stops = 0;
/** @type {{at: number, wallOffset: number} | null} */
let stopped = null;
let reads = 0;
/** What waits for the page to run again, in order. */
let waiting = table();
let lastWaiting = 0;

function pageTime() {
  if (!stopped) return now() - lagMs;
  if (!reads++) microtask(() => (reads = 0));
  if (reads > MOST_READS_IN_A_TASK) stopped.at = min(stopped.at + 0.01, now());
  return stopped.at - lagMs;
}

/** Unlike `performance.now()` it catches up, or the page would send stale timestamps. */
function pageDate() {
  return floor(stopped ? pageTime() + lagMs + stopped.wallOffset : wallClock());
}

function stopClock() {
  stopped ??= { at: now(), wallOffset: wallClock() - now() };
  stops++;
}

function startClock() {
  if (!stopped) return;
  lagMs += now() - stopped.at;
  stopped = null;
  const released = waiting;
  waiting = table();
  lastWaiting = 0;
  for (const place in released) released[place]();
}

/** @param {() => void} work */
function onceRunning(work) {
  waiting[lastWaiting++] = work;
}

/**
 * The value, or while the page is frozen a promise of it.
 * @param {any} value
 */
export function unlessFrozen(value) {
  return stopped ? new WaitingPromise((resolve) => onceRunning(() => resolve(value))) : value;
}

/**
 * Keep these events from the page while it is frozen. Call it before the page can listen.
 * @param {EventTarget} target
 * @param {string[]} types
 */
export function holdEvents(target, types) {
  let stateChangeHeld = false;
  /** @param {Event} event */
  const hold = (event) => {
    // Past the limit, new ones go through rather than fill the memory.
    if (!stopped || lastWaiting > MOST_HELD_EVENTS) return;
    event.stopImmediatePropagation();
    if (event.type === "readystatechange") {
      if (stateChangeHeld) return; // Each would find the request in its last state.
      stateChangeHeld = true;
    }
    onceRunning(() => {
      stateChangeHeld = false;
      invoke(initEvent, event, [event.type]); // Otherwise it would stay stopped.
      invoke(redispatch, target, [event]);
    });
  };
  for (let n = 0; n < types.length; n++) listen(target, types[n], hold, true);
}

/** The timers that a freeze has caught, by the page's id: the native timer that stands in. */
const standIns = table();

/**
 * @param {boolean} repeats
 * @returns {Parameters<typeof hook>[2]}
 */
function pausableTimer(repeats) {
  return (original, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return invoke(original, self, args);
    const delay = (typeof args[1] === "object" ? 0 : +args[1]) || 0;
    let due = pageTime() + delay;
    let stopsSeen = stopped ? -1 : stops;
    /** @type {unknown[]} */
    let passed = [];
    const arm = () => {
      stopsSeen = stops;
      if (id in standIns) standIns[id] = startTimer(ring, due - pageTime());
    };
    const ring = () => {
      if (stopped || stops !== stopsSeen) {
        stopTimer(id);
        standIns[id] = 0;
        return stopped ? onceRunning(arm) : arm();
      }
      due = pageTime() + delay;
      if (repeats) arm();
      else delete standIns[id];
      return invoke(callback, window, passed);
    };
    /** @param {unknown[]} given */
    args[0] = (...given) => {
      passed = given;
      ring();
    };
    const id = invoke(original, self, args);
    return id;
  };
}

/** @type {Parameters<typeof hook>[2]} */
function clearPausable(original, self, args) {
  if (typeof args[0] === "number" && args[0] in standIns) {
    stopTimer(standIns[args[0]]);
    delete standIns[args[0]];
  }
  return invoke(original, self, args);
}

/**
 * For callbacks that the browser schedules as it sees fit.
 * @param {string} request
 * @param {string} cancel
 */
function pauseRequests(request, cancel) {
  const askedAgain = table();
  hook(window, request, (original, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return invoke(original, self, args);
    /** @param {unknown} given */
    args[0] = (given) => {
      if (stopped) {
        askedAgain[id] = 0;
        return onceRunning(
          () => id in askedAgain && (askedAgain[id] = invoke(original, self, args)),
        );
      }
      delete askedAgain[id];
      return callback(typeof given === "number" ? given - lagMs : given);
    };
    const id = invoke(original, self, args);
    return id;
  });
  hook(window, cancel, (original, self, args) => {
    if (typeof args[0] === "number" && args[0] in askedAgain) {
      invoke(original, self, [askedAgain[args[0]]]);
      delete askedAgain[args[0]];
    }
    return invoke(original, self, args);
  });
}

function hookClocks() {
  if (clocksHooked) return;
  clocksHooked = true;
  hook(NativeDate, "now", pageDate);
  hook(Performance.prototype, "now", pageTime);
  hookGetter(Event.prototype, "timeStamp", (value) => value - lagMs);
  if (globalThis.Date === NativeDate) {
    replace(window, "Date", "value", {
      apply: () => `${new NativeDate(pageDate())}`,
      construct: (original, args, subclass) =>
        construct(original, args.length ? args : [pageDate()], subclass),
    });
  }
  hook(ReadableStreamDefaultReader.prototype, "read", (original, self, args) =>
    then(invoke(original, self, args), unlessFrozen),
  );
  // A page that is behind a dialog cannot be told to freeze.
  for (const name of ["alert", "confirm", "prompt"]) {
    hook(window, name, (original, self, args) => {
      if (stopped) return invoke(original, self, args);
      stopClock();
      try {
        return invoke(original, self, args);
      } finally {
        startTimer(startClock);
      }
    });
  }
}

export function prepareClock() {
  hook(window, "setTimeout", pausableTimer(false));
  hook(window, "setInterval", pausableTimer(true));
  for (const name of ["clearTimeout", "clearInterval"]) {
    // Only we know which timers stand in for those that a freeze has caught.
    replace(window, name, "value", { apply: clearPausable }, () => stops > 0);
  }
  pauseRequests("requestAnimationFrame", "cancelAnimationFrame");
  pauseRequests("requestIdleCallback", "cancelIdleCallback");
  holdEvents(window, ["message"]);
  hear("step-mode", hookClocks);
  hear("freeze", () => {
    hookClocks();
    stopClock();
  });
  hear("thaw", startClock);
  hear("time?", () => void tell("time", `${pageDate()}`));
}
