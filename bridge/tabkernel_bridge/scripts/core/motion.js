// Frames, animations and scrolling: whether the page is still moving.

import { WAIT } from "../conventions/waits.js";
import { listen } from "../link.js";
import { knownRoots } from "../model/current.js";

const PAINT_ONLY = /color|shadow|background|outline|decoration|^(fill|stroke|filter)/i;
const KEYFRAME_FIELDS = new Set(["offset", "computedOffset", "easing", "composite"]);

export const scrolling = { count: 0, lastAt: -Infinity };

function countScroll() {
  scrolling.count++;
  scrolling.lastAt = performance.now();
}

export function watchScrolling() {
  listen(window, "scroll", countScroll, true);
}

/** In a sandboxed frame that may run no script, not even our callbacks are called. */
export function runsScripts() {
  return !matchMedia("(scripting: none)").matches;
}

/**
 * @param {(done: () => void) => void} start
 * @returns {Promise<void>}
 */
function onceCalled(start) {
  return new Promise((resolve) => {
    if (!runsScripts()) return resolve();
    const drawn = window === top && !document.hidden;
    const timer = setTimeout(resolve, drawn ? WAIT.slowestFrame : WAIT.undrawnFrame);
    start(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

export function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(0);
  return onceCalled((done) => (port1.onmessage = done)).then(() => port1.close());
}

export function nextFrame() {
  return onceCalled(requestAnimationFrame);
}

/** Observers hear of a frame in a task of their own, which other tasks may overtake. */
export function nextLayoutReport() {
  return onceCalled((done) => {
    const barrier = new IntersectionObserver(() => {
      barrier.disconnect();
      done();
    });
    barrier.observe(document.documentElement);
  });
}

/** Running animations that move, resize, show or hide something. */
export function movements() {
  return knownRoots()
    .flatMap((root) => root.getAnimations())
    .flatMap((animation) => {
      const { effect, playState, playbackRate, timeline } = animation;
      if (playState !== "running" || !(timeline instanceof DocumentTimeline)) return [];
      if (!(effect instanceof KeyframeEffect) || !effect.target) return [];
      const properties = effect.getKeyframes().flatMap(Object.keys);
      if (properties.every((name) => KEYFRAME_FIELDS.has(name) || PAINT_ONLY.test(name))) return [];
      const left = Number(effect.getComputedTiming().endTime) - Number(animation.currentTime);
      return [{ animation, target: effect.target, leftMs: left / Math.abs(playbackRate) }];
    });
}
