// Follows one drag: where to drop, whether the page has caught up, and what came of it.

import { boxesOf, elementAt, holds, isVisible, parentOf, withinPanes } from "../core/dom.js";
import { Detached, elementOf } from "../core/handles.js";
import { movements, nextFrame } from "../core/motion.js";
import { Reaction } from "./reaction.js";
import { possibleMoves } from "./sorting.js";

/** @typedef {{x: number, y: number}} Spot */

// Nearer to an edge than this, a page scrolls by itself under a drag.
const EDGE_PX = 8;
const LONGEST_SHUFFLE_MS = 600;

/**
 * Where an element is, whatever is scrolled.
 * @param {Element} element
 */
function unscrolledPlace(element) {
  let { x, y } = element.getBoundingClientRect();
  for (let above = parentOf(element); above; above = parentOf(above)) {
    [x, y] = [x + above.scrollLeft, y + above.scrollTop];
  }
  return { x, y };
}

/** @param {Element} element */
function partOnShow(element) {
  const [box = element.getBoundingClientRect()] = boxesOf(element);
  const { left, top, right, bottom } = withinPanes(element, box);
  const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
  const [width, height] = [Math.min(right, innerWidth) - x, Math.min(bottom, innerHeight) - y];
  const isEnough =
    width >= Math.min(box.width - 1, 5 * EDGE_PX) &&
    height >= Math.min(box.height - 1, 5 * EDGE_PX);
  const middle = isEnough
    ? { x: x + width / 2, y: y + height / 2 }
    : { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  return { middle, isEnough };
}

class Drag {
  /**
   * @param {Element} source
   * @param {Element | null} target null for a point, or an element of another frame
   * @param {Spot} grip
   */
  constructor(source, target, grip) {
    this.source = source;
    this.target = target;
    this.grip = grip;
    this.home = { parent: source.parentNode, ...unscrolledPlace(source) };
    this.moves = target ? possibleMoves(source, target) : [];
    /** @type {import("./sorting.js").ListMove | undefined} */
    this.move = undefined;
    this.reaction = new Reaction();
    this.isOnCanvas = elementAt(grip.x, grip.y)?.localName === "canvas";
    this.wasTaken = this.hasAdjusted = false;
    /** @type {EventTarget | null} */
    this.dragged = null;
    this.reaction.on(window, "dragstart", (event) => (this.dragged = event.composedPath()[0]));
    this.reaction.on(window, "drop", () => (this.wasTaken = true));
    this.reaction.on(window, "input", () => (this.hasAdjusted = true));
    if (!target) this.reaction.on(window, "scroll", () => (this.hasAdjusted = true));
  }

  /** The page shows which element it takes for the item: it drags or restyles that one. */
  chooseMove() {
    const { moves, dragged, reaction } = this;
    this.move = dragged
      ? (moves.find(({ item }) => item === dragged) ??
        moves.find(({ item }) => item.matches("li, tr")))
      : (moves.find(({ item }) => reaction.hasRestyled(item) || !item.isConnected) ??
        moves.find(({ item }) =>
          item.matches("li, tr, [role=listitem], [role=row], [role=option]"),
        ));
  }

  /** @param {boolean} mayScroll */
  async dropPoint(mayScroll) {
    const { target, move } = this;
    const shown = target?.isConnected && isVisible(target) ? target : null;
    if (mayScroll && shown && !partOnShow(shown).isEnough) {
      shown.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      await nextFrame();
      await nextFrame();
    }
    if (move?.isWholeItem && move.list.isConnected) return move.dropPoint(this.grip);
    return shown && partOnShow(shown).middle;
  }

  /** Wait for the items that are making way. */
  async shuffled() {
    const until = performance.now() + LONGEST_SHUFFLE_MS;
    const { move } = this;
    const isMakingWay = () =>
      movements().some(
        ({ target, leftMs }) => leftMs < LONGEST_SHUFFLE_MS && move?.holdsItem(target),
      );
    await nextFrame();
    if (!isMakingWay()) return;
    while (performance.now() < until && isMakingWay()) await nextFrame();
    // A list ends its own bookkeeping by a timer of the same length.
    await nextFrame();
    await nextFrame();
  }

  result() {
    const { source, target, move, reaction, home } = this;
    reaction.end();
    const hasChanged = this.hasAdjusted || reaction.hasChangedPage(source);
    if (move?.isWholeItem) {
      const landing = move.landing();
      if (typeof landing === "object")
        return { verdict: "misplaced", wanted: move.to + 1, ...landing };
      return { verdict: landing === "unknown" ? "lost" : "done" };
    }
    if (!source.isConnected || !isVisible(source)) return { verdict: "done" };
    const [box, now] = [source.getBoundingClientRect(), unscrolledPlace(source)];
    const at = [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
    if (source.parentNode !== home.parent || Math.hypot(now.x - home.x, now.y - home.y) > 1) {
      const goal = target?.isConnected && isVisible(target) ? target.getBoundingClientRect() : box;
      const gap = Math.max(
        goal.left - box.right,
        box.left - goal.right,
        goal.top - box.bottom,
        box.top - goal.bottom,
      );
      // A card that is dropped on a column's heading lands in that column.
      const column = target && parentOf(target);
      const isBeside = column && holds(column, source) && !holds(column, home.parent);
      return { verdict: gap <= EDGE_PX || isBeside ? "done" : "elsewhere", at };
    }
    if (hasChanged) return { verdict: "done" };
    if (this.isOnCanvas) return { verdict: "canvas" };
    return { verdict: this.wasTaken || reaction.requests ? "unseen" : "unmoved", at };
  }
}

/** @type {Drag | null} */
let runningDrag = null;

function theDrag() {
  if (!runningDrag) throw new Detached();
  return runningDrag;
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const DRAGGING = {
  /** `corner` is where this frame begins in the tab, in whose pixels `press` is. */
  beginDrag(source, target, press, corner) {
    runningDrag?.reaction.end();
    const grip = { x: press.x - corner.x, y: press.y - corner.y };
    runningDrag = new Drag(elementOf(source), target ? elementOf(target) : null, grip);
    return runningDrag.dropPoint(false);
  },
  firstDropPoint() {
    theDrag().chooseMove();
    return theDrag().dropPoint(true);
  },
  dropPoint: () => theDrag().dropPoint(false),
  dragShuffled: () => theDrag().shuffled(),
  dropCorrection: () => (theDrag().move?.isWholeItem && theDrag().move?.correction()) || null,
  dragResult() {
    const result = theDrag().result();
    runningDrag = null;
    return result;
  },
};
