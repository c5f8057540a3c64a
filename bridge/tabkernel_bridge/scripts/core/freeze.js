// Freezes a document: its scripts' time through the tracker, and here what moves without scripts.
import { hear, leave, listen, tell } from "../link.js";
import { knownRoots } from "../model/current.js";
import { focusedElement } from "./dom.js";

// The session renews a freeze every second. If it has gone, the page thaws by itself.
const LEASE_MS = 5000;
const FRAMES_IN_FLIGHT = 4;

/** @type {Map<Element | Animation, () => void>} */
const restarts = new Map();
/** @type {WeakMap<EventTarget, number>} */
const ownRateChanges = new WeakMap();
let lease = 0;
let heardTime = 0;

/**
 * Pausing would show in the player's controls, and a rate of zero does not.
 * @param {HTMLMediaElement} media
 * @param {number} rate
 */
function setRateQuietly(media, rate) {
  if (media.playbackRate === rate) return;
  ownRateChanges.set(media, (ownRateChanges.get(media) ?? 0) + 1);
  media.playbackRate = rate;
}

/** @param {Element} element */
function halt(element) {
  if (element instanceof HTMLMediaElement && !element.paused) {
    const rate = element.playbackRate;
    setRateQuietly(element, 0);
    restarts.set(element, () => setRateQuietly(element, rate));
  } else if (element instanceof SVGSVGElement && !element.animationsPaused()) {
    element.pauseAnimations();
    restarts.set(element, () => element.unpauseAnimations());
  } else if (element === focusedElement() && element.matches(":read-write")) {
    const caret = element.animate({ caretAnimation: ["manual", "manual"] }, { fill: "both" });
    restarts.set(element, () => caret.cancel());
  }
}

function thaw() {
  clearTimeout(lease);
  for (const restart of restarts.values()) restart();
  restarts.clear();
  tell("thaw");
}

/** @param {Animation} animation */
function haltAnimation(animation) {
  const rate = animation.playbackRate;
  if (!rate || animation.playState !== "running") return;
  animation.playbackRate = 0;
  restarts.set(animation, () => (animation.playbackRate = rate));
}

/**
 * Returns the page's `Date.now()`.
 * @param {boolean} animationsToo
 */
function freeze(animationsToo) {
  clearTimeout(lease);
  lease = window.setTimeout(thaw, LEASE_MS);
  tell("freeze");
  const moving = "video, audio, svg:has(animate, animateTransform, animateMotion, set), :focus";
  for (const root of knownRoots()) {
    if (animationsToo) root.getAnimations().forEach(haltAnimation);
    for (const element of root.querySelectorAll(moving)) if (!restarts.has(element)) halt(element);
  }
  tell("time?");
  return heardTime || Date.now();
}

/**
 * Resolves once the frozen state is on the screen. Chromium begins a frame only when the one
 * before the last is rastered, and draws none for a document that is out of view.
 */
async function painted() {
  const inView = await new Promise((resolve) => {
    const observer = new IntersectionObserver(([entry]) => {
      observer.disconnect();
      resolve(entry.isIntersecting);
    });
    observer.observe(document.documentElement);
  });
  for (let left = inView ? FRAMES_IN_FLIGHT : 0; left; left--) {
    await new Promise(requestAnimationFrame);
  }
}

export function prepareFreezing() {
  hear("time", (text) => void (heardTime = Number(text)));
  const hide = (/** @type {Event & {target: EventTarget}} */ event) => {
    const count = ownRateChanges.get(event.target);
    if (!count) return;
    ownRateChanges.set(event.target, count - 1);
    event.stopImmediatePropagation();
  };
  listen(window, "ratechange", hide, true);
}

export const FREEZING = {
  freeze,
  thaw,
  painted,
  stepMode: () => tell("step-mode"),
  leave() {
    thaw();
    tell("end");
    tell("leave");
    leave();
  },
};
