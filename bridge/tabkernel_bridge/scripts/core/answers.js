// Answers that come on a socket or a stream: whether one is still awaited, or still being written.

import { WAIT } from "../conventions/waits.js";
import { hear, listen, onLeaving, tell } from "../link.js";
import { busySigns } from "./busy.js";
import { knownRoots } from "../model/current.js";
import { freshElements } from "./journal.js";
import { awaitedUntil, expectedUntil } from "./reply_waits.js";
import { SUGGESTS } from "../fields/entries.js";
import { focusedElement, holds, isVisible, parentOf, squeeze } from "./dom.js";

/** @typedef {import("./reply_waits.js").Question} Question */

const TICKS = 3;
const TICKS_KEPT = 6;

class Exchange {
  /** @type {Map<string, Question>} */ questions = new Map();
  /** @type {Element | null} */ written = null;
  /** @type {WeakMap<Node, number>} */ rewrites = new WeakMap();
  /** What changed last, whoever changed it. @type {(Element | null)[]} */ stirred = [];
  stirredAt = -Infinity;
  repliedAt = -Infinity;
  changedAt = -Infinity;
  ownChangeAt = -Infinity;
  longestGap = 0;
  replies = 0;
  isPiped = false;
  isTyping = false;
  beganAt = performance.now();

  /** @param {boolean} atLoad */
  constructor(atLoad) {
    this.atLoad = atLoad;
  }
}

/** @type {Exchange | null} */
let exchange = new Exchange(true);
let tickedAt = -Infinity;
let streamsExist = false;
/** The longest that a message of this page has waited for a reply, or for its effect. */
let slowestReply = -Infinity;
/** What messages that nobody asked for keep changing. @type {WeakMap<Node, {at: number, size: number}[]>} */
const tickTimes = new WeakMap();
const answerWatcher = new MutationObserver(noteAnswers);
onLeaving(() => answerWatcher.disconnect());

/**
 * Whether it was changing by itself up to the start of the action.
 * @param {Node} node
 * @param {number} beganAt
 */
function isTicking(node, beganAt) {
  const ticks = tickTimes.get(node) ?? [];
  if (ticks.length < 2) return false;
  const steps = ticks.slice(1).map((tick, n) => [tick.at - ticks[n].at, tick.size - ticks[n].size]);
  // Text that only grows may be an earlier answer, which has ended. A ticker may merely be late.
  const slack = steps.every(([, growth]) => growth > 0) ? 0 : WAIT.lateTick;
  return beganAt - ticks[ticks.length - 1].at < slack + 3 * Math.max(...steps.map(([gap]) => gap));
}

/**
 * @param {Element} target
 * @param {number} at
 */
function noteTick(target, at) {
  const size = target.childNodes.length * 1000 + (target.lastChild?.textContent?.length ?? 0);
  tickTimes.set(target, [...(tickTimes.get(target) ?? []), { at, size }].slice(-TICKS_KEPT));
}

/**
 * @param {Exchange} current
 * @param {number} at when the page changed
 */
function isReply({ repliedAt, isPiped }, at) {
  return at - repliedAt <= WAIT.drawing || isPiped;
}

/**
 * As opposed to a button that is enabled again, or a probe that is added and removed at once.
 * @param {MutationRecord[]} records
 */
function changesContent(records) {
  const added = new Set(records.flatMap(({ addedNodes }) => [...addedNodes]));
  const hasText = (/** @type {Node} */ node) => Boolean(node.textContent?.trim());
  return records.some(
    ({ type, addedNodes, removedNodes }) =>
      type === "characterData" ||
      [...addedNodes].some((node) => node.isConnected && hasText(node)) ||
      [...removedNodes].some((node) => !added.has(node) && hasText(node)),
  );
}

/** @param {MutationRecord[]} records */
function noteAnswers(records) {
  const at = performance.now();
  const targets = new Set(
    records.map(({ target }) => (target instanceof Element ? target : parentOf(target))),
  );
  if (exchange) [exchange.stirred, exchange.stirredAt] = [[...targets].slice(0, 20), at];
  const isUnasked = !exchange || tell("background?");
  const isOwn = exchange && !isUnasked && !isReply(exchange, at);
  if (exchange?.questions.size && isOwn && changesContent(records)) exchange.ownChangeAt = at;
  for (const target of targets) {
    if (!target) continue;
    if (!exchange || isUnasked) {
      if (at - tickedAt < WAIT.drawing) noteTick(target, at);
    } else if (!exchange.atLoad && isTicking(target, exchange.beganAt)) noteTick(target, at);
    else noteChange(exchange, target, at);
  }
}

/**
 * @param {Exchange} current
 * @param {Element} target
 * @param {number} at
 */
function noteChange(current, target, at) {
  if (!isReply(current, at)) {
    current.written ??= target;
    return;
  }
  // A page that subscribes to a ticker as it loads has loaded all the same.
  const rewrites = (current.rewrites.get(target) ?? 0) + 1;
  current.rewrites.set(target, rewrites);
  if (current.atLoad && rewrites > 1) noteTick(target, at);
  if (current.atLoad && rewrites > TICKS) return;
  if (current.changedAt > current.beganAt)
    current.longestGap = Math.max(current.longestGap, at - current.changedAt);
  else if (!current.atLoad) noteLatency(current);
  if (current.changedAt !== at) current.written = target;
  current.changedAt = at;
}

/** @param {Exchange} current */
function noteLatency({ questions, beganAt }) {
  for (const { how, at } of questions.values())
    if (how === "sent" && at >= beganAt)
      slowestReply = Math.max(slowestReply, performance.now() - at);
}

function watchForAnswers() {
  streamsExist = true;
  const all = { subtree: true, childList: true, attributes: true, characterData: true };
  for (const root of knownRoots()) answerWatcher.observe(root, all);
}

/** @param {() => void} onProgress */
export function watchStreams(onProgress) {
  hear("stream-exists", watchForAnswers);
  hear("stream-ticked", () => void (tickedAt = performance.now()));
  hear("stream-piped", () => void (exchange && (exchange.isPiped = true)));
  hear("stream-replied", () => {
    if (!exchange) return;
    exchange.repliedAt = performance.now();
    if (exchange.replies++) return;
    noteLatency(exchange);
    onProgress();
  });
  hear("stream-asked", (question) => {
    const [how, ...words] = question.split(" ");
    exchange?.questions.set(words.join(" "), { how, at: performance.now() });
    onProgress();
  });
  hear("stream-closed", (description) => {
    if (exchange?.questions.delete(description)) onProgress();
  });
  listen(window, "beforeinput", () => exchange && (exchange.isTyping = true), true);
  listen(
    window,
    "keydown",
    ({ key }) => key === "Enter" && exchange && (exchange.isTyping = false),
    true,
  );
}

/** @param {boolean} inherits whether the last action's questions stay open */
export function beginExchange(inherits) {
  answerWatcher.takeRecords();
  const { questions, changedAt } = exchange ?? {};
  exchange = Object.assign(new Exchange(false), inherits && questions && { questions, changedAt });
  if (streamsExist) watchForAnswers();
}

export function endExchange() {
  exchange = null;
}

/** Whether the action has put up a spinner, or words to that effect, which are still there. */
function looksBusy() {
  const isEllipsis = (/** @type {Element} */ each) =>
    /^(…|\.\.\.)$/.test(squeeze(each.textContent));
  return freshElements().some(
    (each) =>
      isVisible(each) &&
      (busySigns(each).length > 0 || (isEllipsis(each) && !each.closest("button, a"))),
  );
}

/**
 * A script keeps moving something that the action has put up, as it does a spinner or a stopwatch.
 * @param {Exchange} current
 */
function isAnimating({ stirred, stirredAt }) {
  if (performance.now() - stirredAt > WAIT.editing) return false;
  return freshElements().some((each) => isVisible(each) && stirred.some((it) => holds(each, it)));
}

/** The streams on which an answer is still awaited. */
export function awaitedStreams() {
  const current = exchange;
  if (!current?.questions.size) return [];
  const questions = [...current.questions];
  const awaited = questions.filter(([, each]) => awaitedUntil(current, each) > performance.now());
  const hasOwnStream = !current.atLoad && questions.some(([, { how }]) => how === "opened");
  const isBusy = !awaited.length && (looksBusy() || (hasOwnStream && isAnimating(current)));
  return (isBusy ? questions : awaited).map(([description]) => description);
}

/** What has come so far, in the form in which a skill keeps it. Empty if nothing was asked. */
export function repliesSoFar() {
  if (!exchange?.questions.size) return "";
  return `replies:${exchange.replies}${exchange.changedAt > exchange.beganAt ? " shown" : ""}`;
}

/**
 * Whether the wait has been as long as this page's replies have needed.
 * @param {boolean} isRecorded whether as many have come as in a skill's recording
 */
export function isProbablyAnswered(isRecorded) {
  const current = exchange;
  if (!current) return true;
  const { questions, isTyping } = current;
  const awaitsSuggestions = isTyping && focusedElement()?.matches(SUGGESTS);
  if (!isRecorded && (slowestReply < 0 || awaitsSuggestions)) return false;
  const isOver = (/** @type {Question} */ each) =>
    expectedUntil(current, each, isRecorded ? null : slowestReply) < performance.now();
  return [...questions.values()].every(isOver) && !looksBusy();
}

/** The block that an unfinished answer is being written into. */
export function answerTarget() {
  let element = exchange?.written ?? null;
  const message = "[role=log], [aria-live], article, li, div, section, main, body";
  if (element && exchange?.rewrites.get(element) === 1)
    element = element.parentElement?.closest(message) ?? element;
  return element?.isConnected ? element : null;
}
