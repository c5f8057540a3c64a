// Timers, animation frames and posted messages: which of them an action waits for.

import { WAIT } from "../conventions/waits.js";
import { hear, tell } from "../link.js";
import { attributed, cause, hold, resume } from "./cause.js";
import { hook, hookConstructor, invoke, microtask, now, table } from "./hooks.js";
import {
  endLooseTimer,
  looseTimer,
  noteLooseTimer,
  renewLooseTimer,
  trackPutOff,
} from "./put_off.js";

const FRAME_CHAIN = 3;
const EFFECT_FRAMES = 45;

const { Error: NativeError } = globalThis;
const { includes: textIncludes } = String.prototype;
const releases = table();
/** Timers that the page's load set and did not wait for. They may be what starts the app. */
const startTimers = table();
/** @type {{callback: Function, delay: number, site: string, loose?: import("./put_off.js").LooseTimer} | null} */
let firing = null;

/**
 * @param {import("./cause.js").Watch} watch
 * @param {Function} callback
 * @param {number} delay
 * @param {string} site the stack of the call that set the timer
 */
function isWorthWaiting(watch, callback, delay, site) {
  if (delay > (watch.loading ? WAIT.loadTimer : WAIT.debounce)) return false;
  // A debounce may set its own timer again, but for the time that is left.
  const again =
    firing?.callback === callback
      ? firing.delay === delay
      : typeof callback.name === "string" && invoke(textIncludes, site, [`at ${callback.name} (`]);
  if (!again && !watch.repeats[site]) return watch.waitedMs + delay <= WAIT.allTimers;
  if (watch.loading && delay > WAIT.loopStep) return false;
  if (tell("writing?")) return true;
  watch.loopedMs += delay > WAIT.loopStep ? delay : WAIT.loopStep;
  return watch.loopedMs <= WAIT.loop;
}

/**
 * By which the agent learns whether such a timer changes anything.
 * @param {string} site
 * @param {number} delay
 */
function stackOf(site, delay) {
  // A debounce that sets itself again does so from the same place, whoever uses it.
  return delay < WAIT.shortTimer ? "" : firing ? `${site}${firing.site}` : `${site}${delay}`;
}

/** @type {Parameters<typeof hook>[2]} */
function onSetTimeout(original, self, args) {
  const callback = args[0];
  if (typeof callback !== "function") return invoke(original, self, args);
  const delay = typeof args[1] === "object" ? 0 : +args[1] || 0;
  const watch = cause();
  const site = watch ? `${new NativeError().stack}` : "";
  const owner = watch && isWorthWaiting(watch, callback, delay, site) ? watch : null;
  const setAt = owner?.waitedMs ?? 0;
  const stack = owner ? stackOf(site, delay) : "";
  const release = hold(owner, `a ${delay} ms timer\n${stack}`);
  /** @param {unknown[]} passed */
  args[0] = function (...passed) {
    delete releases[id];
    delete startTimers[id];
    const loose = looseTimer(id);
    if (stack) tell("timer-fired", stack);
    resume(endLooseTimer(id) ?? release());
    if (owner) {
      owner.repeats[site] = 1;
      if (owner.waitedMs < setAt + delay) owner.waitedMs = setAt + delay;
    }
    firing = { callback, delay, site, loose };
    try {
      return invoke(callback, this, passed);
    } finally {
      firing = null;
    }
  };
  const id = invoke(original, self, args);
  if (owner) releases[id] = release;
  else if (watch?.loading && !watch.repeats[site] && delay <= WAIT.startTimer)
    startTimers[id] = true;
  else if (watch && !watch.loading && delay > WAIT.debounce) noteLooseTimer(id, delay, watch);
  // A debounce sets its timer again for the time that is left.
  else if (firing?.loose?.setBy && delay < firing.delay) renewLooseTimer(id, delay, firing.loose);
  else if (!watch || (watch.loading && watch.repeats[site])) noteLooseTimer(id, delay, null);
  return id;
}

/** @type {Parameters<typeof hook>[2]} */
function onSetInterval(original, self, args) {
  if (typeof args[0] !== "function") return invoke(original, self, args);
  const delay = typeof args[1] === "object" ? 0 : +args[1] || 0;
  const watch = cause();
  const waits = watch && !watch.loading && delay <= WAIT.firstTick;
  const callback = args[0];
  const stack = waits ? stackOf(`${new NativeError().stack}`, delay) : "";
  const awaitTick = () => (releases[id] = hold(watch, `a ${delay} ms interval\n${stack}`));
  /** @param {unknown[]} passed */
  args[0] = function (...passed) {
    const release = releases[id];
    if (release && stack) tell("timer-fired", stack);
    resume(endLooseTimer(id, true) ?? (release ? watch : null));
    try {
      return invoke(callback, this, passed);
    } finally {
      // Text that is typed out a letter at a time is followed to its end.
      if (releases[id] && tell("writing?")) awaitTick();
      else delete releases[id];
      release?.();
    }
  };
  const id = invoke(original, self, args);
  if (waits) awaitTick();
  else noteLooseTimer(id, delay, watch?.loading ? null : watch);
  return id;
}

/** @type {Parameters<typeof hook>[2]} */
function onClear(original, self, args) {
  if (typeof args[0] === "number") {
    releases[args[0]]?.();
    delete releases[args[0]];
    delete startTimers[args[0]];
    endLooseTimer(args[0]);
  }
  return invoke(original, self, args);
}

let frameDepth = 0;

/** @type {Parameters<typeof hook>[2]} */
function onRequestFrame(original, self, args) {
  const callback = args[0];
  if (typeof callback !== "function") return invoke(original, self, args);
  const depth = frameDepth + 1;
  const watch = cause();
  // A scripted effect and an endless animation look alike, so one that edits the page gets a while.
  const follows = watch && (depth <= FRAME_CHAIN || (depth <= EFFECT_FRAMES && tell("editing?")));
  if (follows) tell("frame");
  /** @param {unknown[]} passed */
  args[0] = function (...passed) {
    resume(follows ? watch : null);
    frameDepth = depth;
    try {
      return invoke(callback, this, passed);
    } finally {
      // Not at once: a loop that awaits each frame asks for the next from a promise reaction.
      microtask(() => microtask(() => microtask(() => (frameDepth = 0))));
    }
  };
  return invoke(original, self, args);
}

/** Islands of a server-rendered page often get their handlers when the browser is first idle. */
function trackIdleCallbacks() {
  let count = 0;
  hook(window, "requestIdleCallback", (original, self, args) => {
    const watch = cause();
    if (watch?.loading && typeof args[0] === "function" && count++ < 20)
      args[0] = attributed(args[0], hold(watch, "an idle callback", WAIT.idleCallback));
    return invoke(original, self, args);
  });
  hear("starting?", () => {
    for (const id in startTimers) if (startTimers[id]) return true;
    return false;
  });
}

/** Frameworks such as React spread a render over tasks that they post to themselves. */
function trackPostedTasks() {
  let firstAt = 0;
  hear("begin", () => void (firstAt = 0));
  /** @type {Parameters<typeof hook>[2]} */
  const onPost = (original, self, args) => {
    if (cause() && now() - (firstAt ||= now()) < WAIT.messageChain) tell("progress");
    return invoke(original, self, args);
  };
  hook(MessagePort.prototype, "postMessage", onPost);
  hook(/** @type {any} */ (globalThis).Scheduler?.prototype, "postTask", onPost);
}

export function trackTimers() {
  hook(window, "setTimeout", onSetTimeout);
  hook(window, "setInterval", onSetInterval);
  hook(window, "clearTimeout", onClear);
  hook(window, "clearInterval", onClear);
  hook(window, "requestAnimationFrame", onRequestFrame);
  trackPutOff();
  trackPostedTasks();
  trackIdleCallbacks();
  // These report at the next frame, so a change to the page is not over until then.
  hookConstructor("IntersectionObserver", () => tell("observes-layout"));
  hookConstructor("ResizeObserver", () => tell("observes-layout"));
}
