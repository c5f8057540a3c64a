// Waits until the work that an action caused in this frame is done.

import { WAIT } from "../conventions/waits.js";
import { UNDO_WORDS } from "../conventions/words.js";
import { hear, listen, tell } from "../link.js";
import { changesOfAction } from "../model/changes.js";
import {
  answerTarget,
  awaitedStreams,
  beginExchange,
  endExchange,
  isProbablyAnswered,
  repliesSoFar,
  watchStreams,
} from "./answers.js";
import { changesOfArrival, isUndrawnApp } from "../model/arrival.js";
import { knownRoots, listeners } from "../model/current.js";
import {
  beginJournal,
  complaints,
  editedFields,
  endJournal,
  freshElements,
  isBackground,
  mutationCount,
} from "./journal.js";
import { isVisible } from "./dom.js";
import { changedOnLeaving } from "../fields/entries.js";
import { isButtonPressed, noteFilled, notePress } from "../fields/filled.js";
import { handleOf } from "./handles.js";
import {
  beginTimerVerdicts,
  isInherited,
  judgedTimers,
  lookForEffects,
  timerKey,
  watchTimers,
} from "./idle_timers.js";
import {
  movements,
  nextFrame,
  nextLayoutReport,
  nextTask,
  runsScripts,
  scrolling,
  watchScrolling,
} from "./motion.js";
import { excerptOf } from "./names.js";
import { watchToasts } from "../model/toasts.js";

let progress = 0;
let frameWanted = false;
let observesLayout = false;
let awaitsLoad = false;
let watchingLoad = true;
let parsedAt = Infinity;
let hasAwaitedQueues = false;
let begunAt = 0;
let seen = { progress: 0, mutations: 0, scrolls: 0 };
/** @type {WeakSet<Animation>} */
let olderAnimations = new WeakSet();
/** @type {Set<() => void>} */
const sleepers = new Set();
/** @type {string[]} */
let pendingHeard = [];
// What the last settling did not wait for. The next action takes it over, unless the watch ends.
/** @type {{timers: string[], replies: "" | "recorded" | "guessed"}} */
let leftover = { timers: [], replies: "" };
let isFinishingLeftover = false;

const STIRRING = "message keydown pointermove pointerdown focus input scroll resize storage";
let isDozing = false;
let reportStir = () => {};

function stir() {
  if (!isDozing) return;
  isDozing = false;
  begunAt = performance.now();
  reportStir();
}

/** A frame that no action has concerned stays watched, and needs no call until it stirs. */
export function doze() {
  begin();
  tell("doze");
  listeners.stirred = stir;
  for (const type of STIRRING.split(" ")) listen(window, type, stir, true);
  isDozing = true;
}

function noteProgress() {
  stir();
  progress++;
  for (const wake of sleepers) wake();
}

/** @param {number} ms */
function progressWithin(ms) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      sleepers.delete(wake);
      resolve(undefined);
    };
    const timer = setTimeout(wake, ms);
    sleepers.add(wake);
  });
}

/** @param {() => void} onStir */
export function watchProgress(onStir) {
  reportStir = onStir;
  hear("progress", noteProgress);
  hear("pending", (description) => void pendingHeard.push(description));
  hear("frame", () => {
    frameWanted = true;
    stir();
  });
  hear("observes-layout", () => void (observesLayout = frameWanted = true));
  hear("awaits-load", () => void (awaitsLoad = true));
  listen(document, "readystatechange", noteProgress);
  listen(document, "DOMContentLoaded", () => {
    parsedAt = performance.now();
    noteProgress();
  });
  watchScrolling();
  watchStreams(noteProgress);
  watchTimers();
}

export function begin() {
  watchingLoad = frameWanted = hasAwaitedQueues = isDozing = isFinishingLeftover = false;
  const inherits = leftover.timers.length > 0 || leftover.replies !== "";
  watchScrolling();
  beginJournal();
  notePress(false);
  beginExchange(leftover.replies !== "");
  beginTimerVerdicts(leftover.timers);
  watchToasts();
  olderAnimations = new WeakSet(movements().map(({ animation }) => animation));
  seen = { progress, mutations: 0, scrolls: scrolling.count };
  begunAt = performance.now();
  tell("begin", inherits ? "inherits" : "");
  return true;
}

export function adoptLeftover() {
  return (isFinishingLeftover = true);
}

export function end() {
  watchingLoad = isDozing = false;
  leftover = { timers: [], replies: "" };
  beginTimerVerdicts([]);
  endJournal();
  endExchange();
  tell("end");
}

/** @typedef {import("../protocol.js").Skipped} Skipped */

/**
 * The descriptions of the tracker's unfinished work, without the timers that may be left running.
 * @param {Skipped["timers"]} idle
 */
function trackedWork(idle) {
  pendingHeard = [];
  tell("pending?");
  const work = pendingHeard.map((text) => {
    const [description, ...stack] = text.split("\n");
    const key = stack[0] && !watchingLoad ? timerKey(stack.join("\n")) : "";
    return { description, key, isLeft: idle && key && (idle.includes(key) || isInherited(key)) };
  });
  lookForEffects(work.some(({ key }) => key));
  leftover.timers = work.flatMap(({ key, isLeft }) => (isLeft ? key : []));
  return work.flatMap(({ description, isLeft }) => (isLeft ? [] : description));
}

/** @param {Skipped["replies"]} known */
function unansweredStreams(known) {
  const [streams, isRecorded] = [awaitedStreams(), known.includes(repliesSoFar())];
  const isSkipped =
    streams.length > 0 && (isRecorded || known.includes("*")) && isProbablyAnswered(isRecorded);
  leftover.replies = !isSkipped ? "" : isRecorded ? "recorded" : "guessed";
  return isSkipped ? [] : streams;
}

/**
 * What is unfinished, and how soon to look again if nothing says so sooner.
 * @param {Skipped} skipped
 */
function unfinished(skipped) {
  const streams = unansweredStreams(skipped.replies);
  const pending = [...streams, ...trackedWork(skipped.timers)];
  let recheckMs = streams.length ? WAIT.streamCheck : Infinity;
  if (watchingLoad && document.readyState !== "complete") {
    const imagesLeftMs = parsedAt + WAIT.images - performance.now();
    const needed = awaitsLoad || document.body?.hasAttribute("onload");
    if (needed || imagesLeftMs > 0) pending.push("the page's load");
    if (imagesLeftMs > 0) recheckMs = imagesLeftMs;
  }
  if (watchingLoad && performance.now() < parsedAt + WAIT.firstContent && isUndrawnApp()) {
    pending.push("the page's first content");
    recheckMs = Math.min(recheckMs, WAIT.streamCheck);
  }
  if (pending.length || watchingLoad) return { pending, recheckMs };
  for (const { animation, target, leftMs } of movements()) {
    if (olderAnimations.has(animation) || isBackground(target)) continue;
    if (!(leftMs <= WAIT.transition)) olderAnimations.add(animation);
    else {
      pending.push("an animation");
      recheckMs = Math.min(recheckMs, leftMs);
      frameWanted = true; // Its end event comes with a frame.
    }
  }
  return { pending, recheckMs };
}

/** @param {boolean} isSettled */
function evidence(isSettled) {
  return {
    timers: isSettled ? judgedTimers() : {},
    replies: isSettled && repliesSoFar() ? [repliesSoFar()] : [],
    skipped_timers: leftover.timers,
    skipped_replies: leftover.replies,
  };
}

/** @param {Element} field */
function isChoice(field) {
  return field.matches("select, [type=checkbox], [type=radio]");
}

/**
 * @param {number} limitMs
 * @param {boolean} needsFrame for input that takes effect only at the next frame
 * @param {Skipped} skipped
 */
export async function settle(limitMs, needsFrame, skipped) {
  const deadline = performance.now() + limitMs;
  const progressAtStart = seen.progress;
  /** @type {Record<string, number>} */
  const waited = {};
  if (!runsScripts()) return { pending: [], busy: false, waited, ...evidence(true) };
  frameWanted ||= needsFrame;
  if (!hasAwaitedQueues && (isButtonPressed() || editedFields().some(isChoice))) {
    hasAwaitedQueues = true;
    frameWanted ||= tell("restless?");
    tell("queues");
  }
  for (;;) {
    const scrolled =
      scrolling.count !== seen.scrolls && performance.now() - begunAt < WAIT.scrolling;
    const relaidOut =
      observesLayout &&
      (watchingLoad ? progress !== seen.progress : mutationCount() !== seen.mutations);
    const framed = frameWanted || scrolled || relaidOut;
    frameWanted = false;
    seen = { progress, mutations: mutationCount(), scrolls: scrolling.count };
    if (framed) await (observesLayout ? nextLayoutReport() : nextFrame());
    if (scrolled) await nextFrame(); // Smooth scrolling may skip one.
    await nextTask();
    const { pending, recheckMs } = unfinished(skipped);
    const moved = scrolling.count !== seen.scrolls && performance.now() - begunAt < WAIT.scrolling;
    const quiet = !pending.length && !frameWanted && !moved && progress === seen.progress;
    const leftMs = deadline - performance.now();
    if (quiet || leftMs <= 0) {
      if (!quiet && !pending.length) pending.push("rendering");
      const streaming = !quiet && (awaitedStreams().length > 0 || tell("answering?"));
      const written = streaming && answerTarget();
      const busy = progress !== progressAtStart;
      const rest = { streaming, written: written ? handleOf(written) : 0, ...evidence(quiet) };
      return { pending, busy, waited, ...rest };
    }
    if (!pending.length) continue;
    const since = performance.now();
    await progressWithin(Math.min(leftMs, recheckMs));
    for (const each of new Set(pending))
      waited[each] = (waited[each] ?? 0) + performance.now() - since;
  }
}

/**
 * What the action has left running that may be going to save it.
 * @returns {import("../protocol.js").Report["put_off"]}
 */
function putOff() {
  if (watchingLoad) return null;
  if (!editedFields().length) {
    const offersUndo = freshElements().some((each) => UNDO_WORDS.test(excerptOf(each, 200)));
    return tell("put-off?", `${offersUndo ? WAIT.putOffEdit : WAIT.putOffClick}`) ? "click" : null;
  }
  if (editedFields().every((each) => each.matches("[type=search], [role=searchbox]"))) return null;
  return tell("put-off?", `${WAIT.putOffEdit}`) ? "edit" : tell("interval?") ? "interval" : null;
}

export function report() {
  const changes = watchingLoad ? changesOfArrival() : changesOfAction();
  if (!watchingLoad && !isFinishingLeftover) noteFilled(editedFields());
  return {
    ...changes,
    complaints: complaints(),
    left: changedOnLeaving(),
    title: document.title,
    put_off: putOff(),
    asks_for_password: knownRoots().some((root) =>
      [...root.querySelectorAll("input[type=password]")].some(isVisible),
    ),
  };
}
