// The page's side of comparing it with a saved picture.

import { knownRoots } from "../model/current.js";
import { Refusal, allIn, isVisible } from "../core/dom.js";
import { handleOf } from "../core/handles.js";
import { markupAndWords } from "./page_checks.js";
import { runSearch } from "../core/query.js";

const MOST_PIXELS = 40_000_000;
const LONGEST_ANIMATION_MS = 3000;
const MOST_NAMED = 3;

/** @param {Element} element */
function edgesOf(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return [left, top, right, bottom];
}

/** @param {number[]} edges */
function areaWithin([left, top, right, bottom]) {
  return Math.max(right - left, 0) * Math.max(bottom - top, 0);
}

function allAnimations() {
  return knownRoots().flatMap((root) => root.getAnimations());
}

/** Everywhere that its element goes in one round. @param {Animation} animation */
function sweptBy(animation) {
  const effect = /** @type {KeyframeEffect} */ (animation.effect);
  const [now, round] = [animation.currentTime, Number(effect.getComputedTiming().duration)];
  const seen = Array.from({ length: 48 }, (_, step) => {
    animation.currentTime = Number(effect.getTiming().delay) + (round * step) / 24;
    return edgesOf(/** @type {Element} */ (effect.target));
  });
  animation.currentTime = now;
  return [0, 1, 2, 3].map((side) => Math[side < 2 ? "min" : "max"](...seen.map((e) => e[side])));
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const PICTURES_COMPARED = {
  /** A cell may have written the file, so the browser decodes it, and the session only this PNG. */
  async asPlainPng(base64) {
    const bytes = Uint8Array.from(atob(base64), (each) => each.charCodeAt(0));
    const picture = await createImageBitmap(new Blob([bytes]), { colorSpaceConversion: "none" });
    if (picture.width * picture.height > MOST_PIXELS)
      throw new Refusal(`It has more than ${MOST_PIXELS / 1e6} million pixels.`);
    const canvas = new OffscreenCanvas(picture.width, picture.height);
    canvas.getContext("2d")?.drawImage(picture, 0, 0);
    const reader = new FileReader();
    reader.readAsDataURL(await canvas.convertToBlob());
    await new Promise((resolve) => (reader.onload = resolve));
    return `${reader.result}`.split(",")[1];
  },
  async comeToRest() {
    const ending = allAnimations().filter((each) => {
      const left = Number(each.effect?.getComputedTiming().endTime) - Number(each.currentTime);
      return each.playState === "running" && left < LONGEST_ANIMATION_MS;
    });
    await Promise.allSettled([document.fonts.ready, ...ending.map((each) => each.finished)]);
  },
  /** What will not hold still, and the fields in which a caret may blink. */
  restlessParts: () => ({
    moving: allAnimations().flatMap((animation) => {
      const { target } = /** @type {KeyframeEffect} */ (animation.effect);
      const isMoving =
        animation.playState === "running" && animation.timeline === document.timeline;
      return isMoving && target && isVisible(target)
        ? [{ handle: handleOf(target), element: markupAndWords(target), edges: sweptBy(animation) }]
        : [];
    }),
    fields: allIn(document, "input, textarea, [contenteditable]")
      .filter((each) => each.matches(":read-write"))
      .map(edgesOf),
  }),
  edgesOfMatches: (search) => runSearch(search).elements.filter(isVisible).map(edgesOf),
  /** For each region, the elements that fit it best. @param {number[][]} regions */
  elementsIn(regions) {
    const boxes = allIn(document, "*")
      .filter((each) => !each.parentElement?.closest("svg") && isVisible(each))
      .map((element) => ({ element, edges: edgesOf(element) }))
      .reverse(); // So that of two with one box, the inner one wins.
    return regions.map((region) => {
      const scored = boxes.flatMap(({ element, edges }) => {
        const shared = areaWithin(
          edges.map((edge, side) => Math[side < 2 ? "max" : "min"](edge, region[side])),
        );
        const fit = shared / (areaWithin(edges) + areaWithin(region) - shared);
        return shared ? [{ element, fit }] : [];
      });
      scored.sort((a, b) => b.fit - a.fit);
      return scored
        .filter(({ fit }) => fit > scored[0].fit / 3)
        .slice(0, MOST_NAMED)
        .map(({ element }) => ({ handle: handleOf(element), element: markupAndWords(element) }));
    });
  },
};
