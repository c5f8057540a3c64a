// How long to wait for a reply on a socket or a stream, given what has come so far.

import { WAIT } from "../conventions/waits.js";

/**
 * @typedef {{how: string, at: number}} Question
 * @typedef {object} Replies what an action has had, with times by `performance.now()`
 * @property {boolean} atLoad
 * @property {boolean} isTyping
 * @property {number} repliedAt
 * @property {number} changedAt when a reply last changed the page
 * @property {number} ownChangeAt when anything else of the action did
 * @property {number} longestGap between two changes
 */

/** @type {Record<string, number>} */
const FIRST_REPLY_MS = {
  sent: WAIT.firstReply,
  opened: WAIT.firstReply,
  afterPost: WAIT.replyAfterPost,
  late: WAIT.neverReplies,
  neverReplies: WAIT.neverReplies,
};

/**
 * @param {Replies} replies
 * @param {Question} question
 */
export function awaitedUntil(replies, { how, at }) {
  const { atLoad, isTyping, repliedAt, changedAt, ownChangeAt, longestGap } = replies;
  if (changedAt > at) {
    // The action's own stream says when it ends, so only a long silence ends the wait.
    if (how === "opened" && !atLoad) return changedAt + WAIT.longestQuiet;
    const least = isTyping ? WAIT.shortestQuiet / 2 : WAIT.shortestQuiet;
    return changedAt + Math.min(Math.max(least, 3 * longestGap), WAIT.longestQuiet);
  }
  if (how === "opened" && atLoad) return at + WAIT.openedAtLoad;
  // The response itself changed the page, so it probably was the answer.
  if (how === "afterPost" && ownChangeAt > at) return at + WAIT.neverReplies;
  const limits = [FIRST_REPLY_MS[how]];
  if (repliedAt > at && how === "sent") limits.push(WAIT.acknowledged);
  if (isTyping) limits.push(WAIT.afterTyping);
  return at + Math.min(...limits);
}

/**
 * After this, more is unlikely to come.
 * @param {Replies} replies
 * @param {Question} question
 * @param {number | null} slowest the longest that a reply has taken on this page, or null if as
 *   many have come as in a skill's recording
 */
export function expectedUntil({ atLoad, repliedAt, changedAt, longestGap }, { how, at }, slowest) {
  if (how === "opened" && !atLoad) return Infinity;
  return changedAt > at || (slowest === null && repliedAt > at)
    ? Math.max(changedAt, repliedAt) + Math.max(WAIT.usualQuiet, 3 * longestGap)
    : at + Math.max(WAIT.usualReply, 3 * (slowest ?? 0));
}
