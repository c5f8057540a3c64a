// Reads a grid that draws only what is in view, by scrolling through it.

import { BUSY_WORDS } from "../conventions/words.js";
import { lastOfRun } from "./grid_axes.js";
import { declaredCount, rowElements } from "./grid_parts.js";
import { Sheet, wordsOfRow } from "./grid_sheet.js";
import { axesOf, drawnRows, virtualWays } from "./grid_view.js";
import { nextFrame, nextTask } from "../core/motion.js";

/**
 * @typedef {import("./grid_view.js").DrawnRow} DrawnRow
 * @typedef {import("./grid_view.js").Placed} Placed
 * @typedef {import("./grid_axes.js").Axis} Axis
 * @typedef {"settle" | "going"} Pause "settle" asks the session to wait for the page's requests
 */

const GRID_DRAWING_MS = 250;
const CANVAS_DRAWING_MS = 700;
const MOST_FUTILE_WAITS = 2;

/** @param {DrawnRow} row */
function isLoading({ element, cells }) {
  const texts = cells.map(({ text }) => text).filter(Boolean);
  return (
    element.ariaBusy === "true" ||
    (texts.length > 0 && texts.every((text) => BUSY_WORDS.test(text)))
  );
}

/**
 * The part of the scroller's window that pinned rows or columns leave free.
 * @param {Axis} axis
 * @param {Placed[]} drawn
 */
function freeWindow(axis, drawn) {
  const { window, content } = axis;
  let [start, end] = [Math.max(window.start, content.start), Math.min(window.end, content.end)];
  const middle = (start + end) / 2;
  for (const each of drawn.filter(({ pinned }) => pinned)) {
    if (each.start < middle) start = Math.max(start, each.end);
    else end = Math.min(end, each.start);
  }
  return { start, end };
}

/**
 * The last of the drawn rows or cells that follow on from the window's start, and whether they fill it.
 * @template {Placed} T
 * @param {Axis} axis
 * @param {T[]} drawn
 */
function coverage(axis, drawn) {
  const free = freeWindow(axis, drawn);
  const last = lastOfRun(
    drawn.filter(({ pinned }) => !pinned),
    free.start,
  );
  const slack = axis.position < axis.limits.last - 1 ? 2 : 20;
  return { free, last, isFull: Boolean(last && last.end >= free.end - slack) };
}

export class Sweep {
  /**
   * @param {import("./grid_parts.js").Grid} grid
   * @param {number} most rows
   * @param {(row: Element) => unknown[]} extraOf
   */
  constructor(grid, most, extraOf) {
    this.grid = grid;
    this.most = most;
    this.axes = axesOf(grid);
    this.virtual = virtualWays(grid, this.axes);
    this.sheet = new Sheet(this.axes, this.virtual.columns, extraOf);
    this.home = [this.axes.down.position, this.axes.across.position];
    this.steps = this.run();
    this.lastKey = -Infinity;
    this.futileWaits = 0;
    this.lastWords = "";
    /** "unmoved", or "stopped" before the end, or "ended". */
    this.progress = "unmoved";
    this.sawBlanks = false;
  }

  /** A pane of its own may load more rows at its end, even if all so far are drawn. */
  get isNeeded() {
    const mayGrow = Boolean(this.axes.down.pane) && rowElements(this.grid).length <= this.most;
    return this.virtual.rows || this.virtual.columns || mayGrow;
  }

  /** @returns {AsyncGenerator<Pause, void>} */
  async *run() {
    const { down, across } = this.axes;
    if (!this.virtual.rows && !this.virtual.columns && !(yield* this.growsAtEnd())) {
      if (across.pane) across.position = 0;
      await nextFrame();
      return;
    }
    this.progress = "stopped";
    // A canvas renews its fallback late, so what that says now must not pass for the first view.
    if (this.home.some(Boolean))
      this.lastWords = drawnRows(this.grid, this.axes).map(wordsOfRow).join();
    for (let top = down.limits.first, previous = -1; ; previous = down.position) {
      const { rows, keys } = yield* this.readAcross(top);
      const { free, last } = coverage(down, rows);
      const reach = Math.max(free.end, last?.end ?? 0);
      for (const [{ isHeader, pinned, start }, key] of keys) {
        if (!isHeader && (this.grid.canvas || (!pinned && start < reach)))
          this.lastKey = Math.max(this.lastKey, key);
      }
      if ([...this.sheet.body.keys()].filter((key) => key <= this.lastKey).length > this.most)
        return;
      const isAtEnd = down.position >= down.limits.last - 1;
      if (!isAtEnd && top > previous && down.position <= previous) {
        this.sawBlanks = true; // The page undoes the scrolling.
        return;
      }
      if (isAtEnd) {
        if (!(yield* this.growsAtEnd())) break;
        top = down.position;
      } else top = down.position + this.stride(free, last);
      yield "going";
    }
    [this.progress, this.lastKey] = ["ended", Infinity];
  }

  /**
   * As far as keeps one drawn row or column in view, by which the views are joined.
   * @param {import("./grid_axes.js").Extent} free
   * @param {Placed | null} last
   */
  stride(free, last) {
    const size = free.end - free.start;
    return Math.max(last ? last.start - free.start : 0, size * (this.grid.canvas ? 0.75 : 0.5), 10);
  }

  /** @returns {AsyncGenerator<Pause, boolean>} */
  async *growsAtEnd() {
    const { down } = this.axes;
    const declared = declaredCount(this.grid, "ariaRowCount");
    if (
      this.progress !== "unmoved" &&
      declared > 0 &&
      this.sheet.body.size + this.sheet.header.size >= declared
    )
      return false;
    const before = down.limits.last;
    down.position = before;
    await nextFrame();
    yield "settle";
    return down.limits.last > before + 2;
  }

  /**
   * Read every column of the rows at a scroll position. Returns the last view.
   * @param {number} top
   * @returns {AsyncGenerator<Pause, {rows: DrawnRow[], keys: Map<DrawnRow, number>}>}
   */
  async *readAcross(top) {
    const { across } = this.axes;
    for (let left = 0; ;) {
      const rows = yield* this.viewAt(top, left);
      const keys = this.sheet.add(rows);
      if (
        !this.virtual.columns ||
        across.position >= across.limits.last - 1 ||
        across.position < left - 2
      )
        return { rows, keys };
      const { free, last } = coverage(across, this.bands(rows)[0] ?? []);
      left = Math.min(across.position + this.stride(free, last), across.limits.last);
    }
  }

  /**
   * The cells of each body row in view, with its pieces joined.
   * @param {DrawnRow[]} rows
   */
  bands(rows) {
    const { start, end } = freeWindow(this.axes.down, rows);
    const shown = rows.filter(
      (row) => !row.isHeader && !row.pinned && row.end > start && row.start < end,
    );
    const byTop = Map.groupBy(shown, (row) => Math.round(row.start));
    return [...byTop.values()]
      .map((pieces) => pieces.flatMap(({ cells }) => cells))
      .filter(({ length }) => length);
  }

  /** @param {DrawnRow[]} rows */
  fillsWindow(rows) {
    if (this.grid.canvas) return rows.map(wordsOfRow).join() !== this.lastWords;
    const { down, across } = this.axes;
    const fillsWidth = (/** @type {Placed[]} */ cells) =>
      cells.length === 1 || coverage(across, cells).isFull;
    return (
      (!this.virtual.rows || coverage(down, rows).isFull) &&
      (!this.virtual.columns || this.bands(rows).every(fillsWidth))
    );
  }

  /**
   * The rows, once they fill the window and have stopped changing.
   * @param {number} patienceMs
   */
  async whenDrawn(patienceMs) {
    const until = performance.now() + patienceMs;
    for (let before = null; ;) {
      await nextFrame();
      await nextTask();
      const rows = drawnRows(this.grid, this.axes);
      const state = rows
        .map((row) => `${row.start} ${row.cells[0]?.start} ${wordsOfRow(row)}`)
        .join();
      const [isFull, isLate] = [this.fillsWindow(rows), performance.now() > until];
      // A ticker never stops changing.
      if ((isFull && state === before) || (isLate && before !== null)) return { rows, isFull };
      before = state;
    }
  }

  /**
   * @param {number} top
   * @param {number} left
   * @returns {AsyncGenerator<Pause, DrawnRow[]>}
   */
  async *viewAt(top, left) {
    const { down, across } = this.axes;
    down.position = Math.min(top, down.limits.last);
    if (across.pane) across.position = left;
    const isWorthWaiting = this.futileWaits < MOST_FUTILE_WAITS;
    const patienceMs = this.grid.canvas ? CANVAS_DRAWING_MS : isWorthWaiting ? GRID_DRAWING_MS : 0;
    let { rows, isFull } = await this.whenDrawn(patienceMs);
    const body = () => rows.filter(({ isHeader, cells }) => !isHeader && cells.length);
    const isBlank = (/** @type {DrawnRow} */ { cells }) =>
      cells.filter(({ text }) => text).length < Math.min(2, cells.length / 2);
    const isEmpty = () => !this.grid.canvas && !this.bands(rows).length;
    if (
      isEmpty() ||
      body().some(isLoading) ||
      (isWorthWaiting && (!isFull || body().some(isBlank)))
    ) {
      const before = rows.map(wordsOfRow).join();
      yield "settle";
      ({ rows } = await this.whenDrawn(0));
      this.futileWaits += rows.map(wordsOfRow).join() === before ? 1 : -MOST_FUTILE_WAITS;
      this.sawBlanks ||= isEmpty() || body().some(isLoading);
    }
    this.lastWords = rows.map(wordsOfRow).join();
    return rows;
  }

  async scrollBack() {
    const { down, across } = this.axes;
    if (down.position === this.home[0] && across.position === this.home[1]) return;
    down.position = this.home[0];
    if (across.pane) across.position = this.home[1];
    if (this.progress === "unmoved") await nextFrame();
    else await this.whenDrawn(this.grid.canvas ? CANVAS_DRAWING_MS : GRID_DRAWING_MS);
  }

  /** What has been read, and in `missing` why that is not all. */
  result() {
    const { sheet, grid, progress } = this;
    if (progress === "unmoved") sheet.add(drawnRows(grid, this.axes));
    const { hasHoles, ...table } = sheet.table(
      this.most,
      progress === "unmoved" ? Infinity : this.lastKey,
    );
    const seen = [...sheet.body.values()];
    const drawn = seen.filter(({ cells }) => cells.size).length;
    const declared =
      declaredCount(grid, "ariaRowCount") - sheet.header.size - (seen.length - drawn);
    const { content } = this.axes.down;
    const share = seen.reduce((sum, { size }) => sum + size, 0) / (content.end - content.start);
    const isPartial =
      this.virtual.rows &&
      !grid.canvas &&
      declared <= 0 &&
      (progress !== "ended" || (Boolean(this.axes.down.pane) && share < 0.5));
    const estimate = isPartial && share ? Math.round(drawn / share) : 0;
    const lacksColumns =
      declaredCount(grid, "ariaColCount") > table.columns.length &&
      (grid.canvas || this.isCutAtSide());
    const faults = {
      canvas:
        grid.canvas &&
        (lacksColumns || declared <= 0 || declared > drawn) &&
        table.rows.length < this.most,
      undrawn: this.sawBlanks || (isPartial && table.rows.length < this.most),
      columns:
        lacksColumns ||
        (this.virtual.columns && (hasHoles || progress === "unmoved" || this.isTooNarrow())),
    };
    const missing = Object.entries(faults).find(([, holds]) => holds)?.[0] ?? null;
    return {
      ...table,
      total_rows: Math.max(drawn, declared, estimate),
      is_estimate: isPartial || declaredCount(grid, "ariaRowCount") < 0,
      hidden_columns: [],
      missing,
    };
  }

  isTooNarrow() {
    const { start, end } = this.axes.across.content;
    const width = [...this.sheet.columns.values()].reduce((sum, each) => sum + each, 0);
    return !this.grid.canvas && width < (end - start) * 0.8;
  }

  /** A declared column that is not drawn may just be hidden, unless the others run off the side. */
  isCutAtSide() {
    const { across } = this.axes;
    const { end } = across.extentOf(this.grid.root);
    return (
      !this.virtual.columns &&
      drawnRows(this.grid, this.axes).some(({ cells }) =>
        cells.some((cell) => cell.end > Math.max(end, across.content.end) + 2),
      )
    );
  }
}
