// Finds a point at which the pointer really reaches an element.

import { WAIT } from "../conventions/waits.js";
import { tell } from "../link.js";
import { CONTROLS, quoted } from "../model/describe.js";
import {
  boxesOf,
  elementAt,
  holds,
  isOffPage,
  isVisible,
  nearest,
  parentOf,
  tagOf,
} from "./dom.js";
import { excerptOf, labelsOf } from "./names.js";
import { movements, nextFrame, scrolling } from "./motion.js";
import { isDisabled } from "./roles.js";
import {
  ANY_FIELD,
  boxAround,
  floatingAround,
  isTuckedAway,
  standInFor,
  surfaceOf,
} from "./surfaces.js";

/** @typedef {{x: number, y: number}} Point */

const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
];
const EDGES = /** @type {ScrollLogicalPosition[]} */ (["center", "end", "start"]);
/** Other alignments bring an element out from under a sticky header, footer or column. */
const ALIGNMENTS = EDGES.flatMap((inline) => EDGES.map((block) => [block, inline]));

/**
 * @param {Element} target
 * @param {Element | null} hit
 */
export function reaches(target, hit) {
  if (!hit) return false;
  if (holds(target, hit) || labelsOf(target).some((label) => holds(label, hit))) return true;
  // The text of a button often lets the pointer through to the button.
  if (hit === nearest(parentOf(target), "button, a[href], label, [role=button], [role=link]"))
    return true;
  return isOwnPart(target, hit) || isCaptionOn(target, hit);
}

/**
 * The label of a shape in a diagram lets the pointer through to the shape, which is drawn first.
 * @param {Element} target
 * @param {Element} hit
 */
function isCaptionOn(target, hit) {
  const together =
    target instanceof SVGElement && hit instanceof SVGElement
      ? target.ownerSVGElement === hit.ownerSVGElement
      : hit.parentElement === target.parentElement;
  return (
    together &&
    target.compareDocumentPosition(hit) === Node.DOCUMENT_POSITION_PRECEDING &&
    !target.matches(CONTROLS) &&
    getComputedStyle(target).pointerEvents === "none" &&
    getComputedStyle(hit).position !== "fixed"
  );
}

/**
 * A field's placeholder, chosen value, floating label or drawn tick lies over it, but is no cover.
 * @param {Element} target
 * @param {Element} hit
 */
function isOwnPart(target, hit) {
  const labelledBy = target.getAttribute("aria-labelledby")?.split(" ") ?? [];
  if (labelledBy.some((id) => hit.closest(`[id="${CSS.escape(id)}"]`))) return true;
  // A chosen value or a placeholder may in turn lie under the field that it belongs to.
  const field = [target, hit].find((each) => each.matches(ANY_FIELD));
  if (!field) return false;
  const [box, other] = [boxAround(field), field === target ? hit : target];
  const control = nearest(other, "a[href], button, [role=button], [role=dialog], [role=option]");
  if (box === field || !holds(box, other) || (control && !holds(control, field))) return false;
  const [own, over] = [box, floatingAround(other, field) ?? other].map((each) =>
    each.getBoundingClientRect(),
  );
  return (
    over.height <= own.height + 4 &&
    own.height < surfaceOf(field).getBoundingClientRect().height + 60
  );
}

/**
 * @param {Element | null} hit
 * @param {Element} target
 */
function obstacleFor(hit, target) {
  if (!hit) return "outside the viewport";
  if (nearest(target, "[inert]")) return "inert";
  const modal = document.querySelector(":modal");
  if (holds(hit, target) && !modal) {
    const ignores = getComputedStyle(target).pointerEvents === "none";
    return ignores
      ? "ignoring the pointer (pointer-events: none)"
      : `clipped or covered by ${tagOf(hit)}`;
  }
  let cover = modal && !holds(modal, target) ? modal : hit;
  for (let above; (above = parentOf(cover)) && !holds(above, target) && !cover.id;) cover = above;
  const text = excerptOf(cover, 50);
  return `covered by ${tagOf(cover)}${text && ` ${quoted(text, 50)}`}`;
}

/**
 * @param {Element} element
 * @returns {Point | {obstacle: string}}
 */
function reachablePoint(element) {
  /** @type {Element | null | undefined} */
  let firstHit;
  for (const box of boxesOf(element).slice(0, 4)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [
      Math.min(box.right, innerWidth) - left,
      Math.min(box.bottom, innerHeight) - top,
    ];
    if (width <= 0 || height <= 0) continue;
    /** @type {Point | undefined} */
    let overInnerControl;
    for (const [across, down] of SPOTS) {
      const point = { x: left + width * across, y: top + height * down };
      const hit = elementAt(point.x, point.y);
      firstHit ??= hit;
      if (!reaches(element, hit)) continue;
      // A link inside a label would be followed, and the box would stay as it is.
      if (element.localName !== "label" || !hit?.closest("a[href], button")) return point;
      overInnerControl ??= point;
    }
    if (overInnerControl) return overInnerControl;
  }
  return { obstacle: obstacleFor(firstHit ?? null, element) };
}

/**
 * @param {Element} element
 * @param {number[] | null} [position]
 * @param {boolean} [force]
 * @returns {Point | {obstacle: string}}
 */
function chosenPoint(element, position, force) {
  const { left, top, width, height } = position
    ? element.getBoundingClientRect()
    : boxesOf(element)[0];
  const [x, y] = position
    ? [left + element.clientLeft + position[0], top + element.clientTop + position[1]]
    : [left + width / 2, top + height / 2];
  const hit = elementAt(x, y);
  return hit && (force || reaches(element, hit))
    ? { x, y }
    : { obstacle: obstacleFor(hit, element) };
}

/** @param {Element} element */
async function isAtRest(element) {
  const animated = movements().filter(({ target }) => holds(target, element));
  const scrolledJustNow = performance.now() - scrolling.lastAt < WAIT.scrollQuiet;
  if (!animated.length && !movements().length && !scrolledJustNow && !tell("restless?"))
    return true;
  const centre = () => {
    const [box = new DOMRect()] = boxesOf(element);
    return [box.x + box.width / 2, box.y + box.height / 2];
  };
  const [x, y] = centre();
  await nextFrame();
  await nextFrame();
  const [laterX, laterY] = centre();
  const drift = Math.hypot(laterX - x, laterY - y);
  // An element that pulses or floats for ever is as much at rest as it will be.
  const endless = animated.length > 0 && animated.every(({ leftMs }) => leftMs === Infinity);
  return drift < (endless ? 3 : 0.01);
}

/**
 * What is on show of it: itself, its label, or the widget that is drawn for it.
 * @param {Element} element
 */
function pointedAt(element) {
  let shown = [element];
  if (element.matches("[type=checkbox], [type=radio]")) {
    // One that is only transparent lies over its drawn twin, and takes the click itself.
    const { width, height } = element.getBoundingClientRect();
    const { clip, pointerEvents } = getComputedStyle(element);
    const takesClick =
      Math.min(width, height) > 2 &&
      !isOffPage(element) &&
      clip === "auto" &&
      pointerEvents !== "none";
    if (!takesClick) shown = [...labelsOf(element), surfaceOf(element), element];
    else shown.push(...labelsOf(element));
  } else if (element.matches(ANY_FIELD)) {
    const drawn = standInFor(element);
    const isOverlay =
      drawn.matches("select, [type=file], [type=range]") &&
      isVisible(drawn) &&
      drawn.getBoundingClientRect().width > 12 &&
      !isTuckedAway(parentOf(drawn) ?? drawn);
    shown = [isOverlay ? drawn : surfaceOf(drawn)];
  }
  return shown.find(isVisible) ?? null;
}

/**
 * @param {Element} element
 * @param {Omit<import("../protocol.js").AimNeeds, "guard" | "resumes">} needs `scroll` counts
 *   attempts that a parent frame turned down, which this frame cannot see for itself
 * @returns {Promise<(Point & {scrolled: boolean, target: Element}) | {obstacle: string}>}
 */
export async function aim(element, { enabled, scroll, position, force }) {
  const target = pointedAt(element);
  if (!target) return { obstacle: "not visible" };
  const control = element instanceof HTMLLabelElement ? element.control : null;
  if (enabled && !force && isDisabled(control ?? element)) return { obstacle: "disabled" };
  if (!force && !(await isAtRest(target))) return { obstacle: "still moving" };
  const look = () =>
    position || force ? chosenPoint(target, position, force) : reachablePoint(target);
  const bringTo = (/** @type {ScrollLogicalPosition[]} */ [block, inline]) =>
    target.scrollIntoView({ block, inline, behavior: "instant" });
  if (scroll) bringTo(ALIGNMENTS[(scroll - 1) % ALIGNMENTS.length]);
  let found = look();
  let scrolled = scroll > 0;
  const first = found;
  for (const alignment of ALIGNMENTS) {
    if (!("obstacle" in found)) break;
    bringTo(alignment);
    scrolled = true;
    found = look();
  }
  if ("obstacle" in found)
    return "obstacle" in first && first.obstacle.startsWith("covered") ? first : found;
  if (scrolled) {
    await nextFrame(); // Scroll handlers may move things, such as a header that becomes sticky.
    found = look();
  }
  return "obstacle" in found ? found : { ...found, scrolled, target };
}

/**
 * Where a child frame's point lies in this frame.
 * @param {Element} owner
 * @param {Point} point
 */
export function outOfFrame(owner, { x, y }) {
  const box = owner.getBoundingClientRect();
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = /** @type {HTMLElement} */ (owner);
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  return {
    x: box.left + (clientLeft + parseFloat(paddingLeft) + x) * (box.width / offsetWidth),
    y: box.top + (clientTop + parseFloat(paddingTop) + y) * (box.height / offsetHeight),
  };
}

/**
 * @param {Element} owner
 * @param {Point} inner
 */
export async function aimThrough(owner, inner) {
  if (!(await isAtRest(owner))) return { obstacle: "still moving" };
  const point = outOfFrame(owner, inner);
  const hit = elementAt(point.x, point.y);
  return hit === owner ? point : { obstacle: obstacleFor(hit, owner) };
}
