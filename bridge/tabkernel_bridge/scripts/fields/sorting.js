// A drag from one item of a list to another: where to drop it, and where it has landed.

import { holds, isVisible, parentOf, squeeze } from "../core/dom.js";

// Some lists swap once the pointer is past an item's middle. A tree keeps that middle for "into".
const PAST_MIDDLE = 0.1;
const WELL_PAST_MIDDLE = 0.35;

/** @param {Element} element */
function isInFlow(element) {
  const { position, display } = getComputedStyle(element);
  return !/absolute|fixed/.test(position) && !/^(none|inline|table-cell)$/.test(display);
}

/**
 * @param {Element} one
 * @param {Element} other
 */
function isSameKind(one, other) {
  if (one.localName !== other.localName) return false;
  const shared = [...one.classList].some((name) => other.classList.contains(name));
  return shared || one.matches("li, tr") || !one.classList.length || !other.classList.length;
}

/** @param {Element} item */
function itemsBeside(item) {
  return [...(item.parentElement?.children ?? [])].filter(
    (each) => isSameKind(item, each) && isInFlow(each),
  );
}

/** @param {Element} element */
function itemText(element) {
  return squeeze(element.textContent);
}

/**
 * The element and its ancestors that could be items, up to one that also holds `other`.
 * @param {Element} element
 * @param {Element} other
 */
function possibleItems(element, other) {
  const found = [];
  for (
    let at = /** @type {Element | null} */ (element);
    at && !holds(at, other);
    at = parentOf(at)
  ) {
    if (isInFlow(at) && at.parentElement) found.push(at);
  }
  return found;
}

/**
 * Each way to see a drag as a move among like items, the innermost first.
 * @param {Element} source
 * @param {Element} target
 */
export function possibleMoves(source, target) {
  const places = possibleItems(target, source);
  return possibleItems(source, target).flatMap((item) => {
    const alike = places.filter(
      (each) =>
        isSameKind(item, each) &&
        each.firstElementChild?.localName === item.firstElementChild?.localName,
    );
    const other =
      alike.find((each) => each.parentElement === item.parentElement) ??
      alike.find((each) => each.parentElement?.localName === item.parentElement?.localName);
    return other && itemsBeside(item).length + itemsBeside(other).length > 2
      ? [new ListMove(item, other, target)]
      : [];
  });
}

/** Measured before the drag, since the list makes way while it goes on. */
export class ListMove {
  /**
   * @param {Element} item
   * @param {Element} other the item whose place it is to take
   * @param {Element} target what the caller named, in `other`
   */
  constructor(item, other, target) {
    this.item = item;
    this.other = other;
    this.list = /** @type {Element} */ (other.parentElement);
    this.home = /** @type {Element} */ (item.parentElement);
    this.items = itemsBeside(other);
    this.from = itemsBeside(item).indexOf(item);
    this.to = this.items.indexOf(other);
    this.text = itemText(item);
    this.textsBefore = this.items.map(itemText);
    this.isWholeItem =
      itemText(target) === itemText(other) && Boolean(itemText(other) || target === other);
    this.itemBox = item.getBoundingClientRect();
    const [box, origin] = [other.getBoundingClientRect(), this.origin()];
    this.slot = new DOMRect(box.x - origin.x, box.y - origin.y, box.width, box.height);
    const beside = (this.items[this.to + 1] ?? this.items[this.to - 1])?.getBoundingClientRect();
    this.isRow = Boolean(beside && Math.abs(beside.y - box.y) < Math.abs(beside.x - box.x));
    this.forwards = this.isRow && getComputedStyle(this.list).direction === "rtl" ? -1 : 1;
  }

  /** @param {Element} element */
  holdsItem({ parentElement }) {
    return parentElement === this.list || parentElement === this.home;
  }

  origin() {
    const { x, y } = this.list.getBoundingClientRect();
    const isPage = this.list === document.scrollingElement;
    return {
      x: x - (isPage ? 0 : this.list.scrollLeft),
      y: y - (isPage ? 0 : this.list.scrollTop),
    };
  }

  /**
   * @param {DOMRect} box
   * @param {number} share of its length, from its middle along the list
   * @param {{x: number, y: number}} [offset]
   */
  pointIn(box, share, offset = { x: 0, y: 0 }) {
    const along = (/** @type {number} */ size, /** @type {number} */ shift) =>
      size / 2 + Math.max(3 - size / 2, Math.min(size / 2 - 3, shift));
    return {
      x: box.x + along(box.width, offset.x + (this.isRow ? share * this.forwards * box.width : 0)),
      y: box.y + along(box.height, offset.y + (this.isRow ? 0 : share * box.height)),
    };
  }

  /**
   * Where the pointer has the item lie over the place that the other had.
   * @param {{x: number, y: number}} grip where the item was pressed
   */
  dropPoint(grip) {
    const [{ x, y }, { slot, itemBox }] = [this.origin(), this];
    const way = this.list === this.home && this.from < this.to ? 1 : -1;
    const offset = {
      x: grip.x - itemBox.x - itemBox.width / 2,
      y: grip.y - itemBox.y - itemBox.height / 2,
    };
    return this.pointIn(
      new DOMRect(slot.x + x, slot.y + y, slot.width, slot.height),
      way * PAST_MIDDLE,
      offset,
    );
  }

  /** If the list shows the item, or a placeholder, in another place: a point that moves it on. */
  correction() {
    const items = [...this.list.children].filter(
      (each) =>
        isInFlow(each) && (this.items.includes(each) || each.localName === this.item.localName),
    );
    const isStandIn = (/** @type {Element} */ each) =>
      !this.items.includes(each) && isVisible(each);
    const at = items.includes(this.item)
      ? items.indexOf(this.item)
      : items.findIndex(
          (each) => isStandIn(each) || (!this.items.includes(each) && each.clientHeight > 0),
        );
    const isUntouched = this.list === this.home && at === this.from;
    // A list that shifts its items by transforms keeps its placeholder at the end.
    const isShifted = this.items.some(
      (each) => each !== this.item && getComputedStyle(each).transform !== "none",
    );
    if (
      at < 0 ||
      at === this.to ||
      !items[this.to] ||
      (isShifted && (isUntouched || !items.includes(this.item)))
    )
      return null;
    return this.pointIn(
      items[this.to].getBoundingClientRect(),
      Math.sign(this.to - at) * WELL_PAST_MIDDLE,
    );
  }

  /**
   * Where the item is: by its text, as a list may draw its rows anew or reuse them.
   * @returns {{place: number, of: number, list: "same" | "own" | "target" | "other"} | "arrived" | "absorbed" | "unknown"}
   */
  landing() {
    const { item, text, home } = this;
    const shown = (/** @type {Element} */ list) =>
      [...list.children].filter(
        (each) =>
          (each === item || isSameKind(this.other, each) || isSameKind(item, each)) &&
          isInFlow(each),
      );
    const isIt = (/** @type {Element} */ each) => itemText(each) === text;
    const otherText = this.textsBefore[this.to];
    const redrawn = () =>
      [...document.getElementsByTagName(item.localName)].find(
        (each) => otherText && itemText(each) === otherText && isSameKind(item, each),
      )?.parentElement;
    const list = this.list.isConnected ? this.list : redrawn();
    if (!list) return "unknown";
    const items = shown(list);
    const isReused =
      (!isIt(item) && this.textsBefore.includes(itemText(item))) ||
      items.some((each) => each !== item && isIt(each) && !isIt(item));
    const isTwin =
      this.textsBefore.filter((each) => each === text).length > Number(this.list === home);
    const at =
      items.includes(item) && !isReused
        ? items.indexOf(item)
        : text && !isTwin
          ? items.findIndex(isIt)
          : -1;
    if (at === this.to) return "arrived";
    const tookItIn = !items.some((each) => itemText(each) === otherText);
    if (tookItIn && (at < 0 || at === this.from)) return "absorbed";
    if (at >= 0)
      return { place: at + 1, of: items.length, list: this.list === home ? "same" : "target" };
    const stays =
      item.isConnected && isIt(item)
        ? item
        : home.isConnected && text
          ? shown(home).find(isIt)
          : null;
    if (!stays?.parentElement) return "unknown";
    if (holds(this.other, stays)) return "absorbed";
    const beside = shown(stays.parentElement);
    return {
      place: beside.indexOf(stays) + 1,
      of: beside.length,
      list: stays.parentElement === home ? "own" : "other",
    };
  }
}
