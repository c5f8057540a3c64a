// Timers that watch a connection: every message of a socket sets them anew, so they save nothing.

import { WAIT } from "../conventions/waits.js";
import { table } from "./hooks.js";

const { WebSocket: NativeSocket } = globalThis;
/** The delays of those that are running. @type {Record<string, number>} */
const watchdogs = table();
/** @type {{during: Event | null, delay: number} | null} */
let lastCleared = null;

function socketEvent() {
  const { event } = window;
  return event?.target instanceof NativeSocket ? event : null;
}

/**
 * For a timer that no input has caused.
 * @param {number} id
 * @param {number} delay
 */
export function noteWatchdog(id, delay) {
  if (delay > WAIT.debounce && socketEvent()) watchdogs[id] = delay;
}

/**
 * The timer has fired or been cleared.
 * @param {number} id
 */
export function endWatchdog(id) {
  if (id in watchdogs) lastCleared = { during: socketEvent(), delay: watchdogs[id] };
  delete watchdogs[id];
}

/**
 * Whether a timer that is being set takes the place of one.
 * @param {number} delay
 */
export function renewsWatchdog(delay) {
  const renews = lastCleared?.delay === delay && lastCleared.during === (socketEvent() ?? false);
  if (renews) lastCleared = null;
  return renews;
}
