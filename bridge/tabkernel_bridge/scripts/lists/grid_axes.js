// What scrolls a grid or a list, and whether there is room in it for more than it has drawn.

import { holds, nearest, parentOf, squeeze } from "../core/dom.js";
import { GRID_CELLS } from "./grids.js";

/** @typedef {{start: number, end: number}} Extent in the viewport, in reading order */

const SLACK_PX = 100;
const LONGEST_LOADING_TEXT = 40;

/**
 * The element, and the ancestors that hold nothing else but a line such as "Loading".
 * @param {Element} element
 */
function withWrappers(element) {
  const chain = [element];
  for (let above; (above = parentOf(element)) && !above.matches("body, html"); element = above) {
    let allowed = 0;
    for (const node of above.childNodes) {
      if (node === element) allowed = LONGEST_LOADING_TEXT;
      else if (!(node instanceof Comment) && squeeze(node.textContent).length > allowed)
        return chain;
    }
    chain.push(above);
  }
  return chain;
}

/** One direction in which a grid may scroll. */
export class Axis {
  /**
   * @param {boolean} vertical
   * @param {Element} root
   * @param {Element[]} rows
   */
  constructor(vertical, root, rows) {
    this.vertical = vertical;
    this.root = root;
    this.sign = !vertical && getComputedStyle(root).direction === "rtl" ? -1 : 1;
    const around = new Set(withWrappers(root));
    for (const row of rows) {
      for (let at = parentOf(row); at && !around.has(at); at = parentOf(at)) around.add(at);
    }
    this.around = [...around];
    /** The grid's own scrolling pane, if it has one. */
    this.pane = this.findPane();
    /** @type {Element} */
    this.scroller = this.pane ?? this.outerScroller();
  }

  /** @param {Element} element */
  overflowOf(element) {
    return getComputedStyle(element)[this.vertical ? "overflowY" : "overflowX"];
  }

  /** @param {Element} element */
  rangeOf({ scrollHeight, clientHeight, scrollWidth, clientWidth }) {
    return this.vertical ? scrollHeight - clientHeight : scrollWidth - clientWidth;
  }

  /**
   * @param {Element[]} elements
   * @param {RegExp} overflow
   * @param {number} least pixels that it can scroll
   */
  longest(elements, overflow, least) {
    return elements
      .filter((each) => this.rangeOf(each) > least && overflow.test(this.overflowOf(each)))
      .filter((each) => each.clientHeight > 0)
      .sort((a, b) => this.rangeOf(b) - this.rangeOf(a))
      .at(0);
  }

  /** Some grids follow a scrollbar that lies beside the rows, or hide theirs and draw one. */
  findPane() {
    const beside = () =>
      this.root instanceof HTMLTableElement
        ? []
        : [...this.root.querySelectorAll(`div:not(:is(${GRID_CELLS}), :is(${GRID_CELLS}) *)`)];
    return (
      this.longest(this.around, /auto|scroll/, 4) ??
      this.longest(beside(), /auto|scroll/, 4) ??
      this.longest(this.around, /hidden/, SLACK_PX / 2)
    );
  }

  outerScroller() {
    for (let at = parentOf(this.root); at && at.localName !== "html"; at = parentOf(at)) {
      if (this.longest([at], /auto|scroll/, 4)) return at;
    }
    return document.scrollingElement ?? document.documentElement;
  }

  /**
   * @param {Element} element
   * @returns {Extent}
   */
  extentOf(element) {
    const { top, bottom, left, right } = element.getBoundingClientRect();
    if (this.vertical) return { start: top, end: bottom };
    return this.sign > 0 ? { start: left, end: right } : { start: -right, end: -left };
  }

  get position() {
    return this.vertical ? this.scroller.scrollTop : this.sign * this.scroller.scrollLeft;
  }

  set position(pixels) {
    this.scroller.scrollTo({
      [this.vertical ? "top" : "left"]: this.sign * pixels,
      behavior: "instant",
    });
  }

  /** What the scroller has on show. */
  get window() {
    const start =
      this.scroller === document.scrollingElement ? 0 : this.extentOf(this.scroller).start;
    return { start, end: start + this.scroller[this.vertical ? "clientHeight" : "clientWidth"] };
  }

  /** All the room that the grid has for its content. */
  get content() {
    if (this.pane) {
      const { start, end } = this.window;
      return { start: start - this.position, end: end - this.position + this.rangeOf(this.pane) };
    }
    // A wrapper that is much taller for the sake of a neighbour is part of the page's layout.
    const own = this.around.filter(
      (each) => holds(this.root, each) || each === parentOf(this.root),
    );
    const extents = own.map((each) => this.extentOf(each));
    return {
      start: Math.min(...extents.map(({ start }) => start)),
      end: Math.max(...extents.map(({ end }) => end)),
    };
  }

  /** The positions that show the start and the end of the content. */
  get limits() {
    const [{ content, window, position }, range] = [this, this.rangeOf(this.scroller)];
    const within = (/** @type {number} */ at) => Math.max(0, Math.min(range, at));
    return {
      first: within(position + content.start - window.start),
      last: within(position + content.end - window.end),
    };
  }

  /**
   * Whether there is blank room out of view, as a virtual list keeps for what it has not drawn.
   * @param {Extent[]} drawn
   */
  hasBlankRoom(drawn) {
    const { content, window } = this;
    const slack =
      this.pane && this.vertical
        ? Math.min(SLACK_PX, ...drawn.map(({ start, end }) => end - start))
        : SLACK_PX;
    let reached = content.start;
    for (const { start, end } of [...inStartOrder(drawn), { start: content.end, end: 0 }]) {
      const unseen = reached < window.start - 2 || start > window.end + 2;
      if (start - reached >= Math.max(slack, 10) - 1 && unseen) return true;
      reached = Math.max(reached, end);
    }
    return false;
  }

  /**
   * Whether it stays in place when the grid scrolls: it is sticky, or in a pane of its own.
   * @param {Element} element
   * @param {Map<Element, boolean>} known
   * @returns {boolean}
   */
  pins(element, known) {
    if (!known.has(element)) {
      const style = getComputedStyle(element);
      const insets = this.vertical ? [style.top, style.bottom] : [style.left, style.right];
      const above = parentOf(element);
      if (element === this.scroller || this.followsPane(element)) known.set(element, false);
      else if (style.position === "sticky" && insets.some((each) => each !== "auto"))
        known.set(element, true);
      else if (element === this.root || !above) known.set(element, !holds(this.scroller, element));
      else known.set(element, this.pins(above, known));
    }
    return Boolean(known.get(element));
  }

  /** @param {Element} element a header or a frozen side may be scrolled in step with the pane */
  followsPane(element) {
    if (!this.pane || this.overflowOf(element) === "visible" || nearest(element, GRID_CELLS))
      return false;
    if (holds(element, this.pane)) return false;
    const [own, pane] = [this.extentOf(element), this.extentOf(this.pane)];
    return Math.abs(own.start - pane.start) < 20 && Math.abs(own.end - pane.end) < 20;
  }
}

/**
 * @template {Extent} T
 * @param {T[]} extents
 */
function inStartOrder(extents) {
  return [...extents].sort((a, b) => a.start - b.start);
}

/**
 * The last of an unbroken run that begins at `from`. A grid may keep a focused row far from the rest.
 * @template {Extent} T
 * @param {T[]} extents
 * @param {number} from
 */
export function lastOfRun(extents, from) {
  /** @type {T | null} */
  let last = null;
  for (const each of inStartOrder(extents)) {
    const reached = last?.end ?? from;
    if (each.start - reached > Math.min((each.end - each.start) * 0.8, SLACK_PX / 2)) break;
    if (each.end > reached) last = each;
  }
  return last;
}
