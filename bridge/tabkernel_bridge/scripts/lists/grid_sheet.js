// Joins the views of a grid into one table: by ARIA's indexes, or else by where the cells lie.

import { columnNames } from "./grids.js";

/**
 * @typedef {import("./grid_view.js").DrawnRow} DrawnRow
 * @typedef {import("./grid_view.js").Placed} Placed
 * @typedef {import("./grid_axes.js").Axis} Axis
 * @typedef {{text: string, until: number, down: number}} KeptCell
 * @typedef {{cells: Map<number, KeptCell>, size: number, extra: unknown[]}} KeptRow
 */

const SAME_PLACE_PX = 3;
const BEYOND_ALL_ROWS = 1e9;

/**
 * The key that is at nearly this place, or else a new one.
 * @param {{has(key: number): boolean}} keys
 * @param {number} place
 */
function keyNear(keys, place) {
  const rounded = Math.round(place);
  for (let off = 0; off <= SAME_PLACE_PX; off++) {
    for (const key of [rounded - off, rounded + off]) if (keys.has(key)) return key;
  }
  return rounded;
}

/**
 * @template T
 * @param {Map<number, T>} map
 */
function inKeyOrder(map) {
  return [...map].sort(([a], [b]) => a - b);
}

/** @param {DrawnRow} row */
export function wordsOfRow(row) {
  return row.cells.map(({ text }) => text).join("\t");
}

export class Sheet {
  /**
   * @param {import("./grid_view.js").Axes} axes
   * @param {boolean} inBands whether each view has only some of the columns
   * @param {(row: Element) => unknown[]} extraOf what else to keep of a row
   */
  constructor(axes, inBands, extraOf) {
    this.axes = axes;
    this.inBands = inBands;
    this.extraOf = extraOf;
    /** @type {Map<number, KeptRow>} */
    this.header = new Map();
    /** @type {Map<number, KeptRow>} */
    this.body = new Map();
    /** The width of each. @type {Map<number, number>} */
    this.columns = new Map();
    /** The rows of the last view that began at the first column. @type {Map<Element, {words: string, key: number}>} */
    this.anchors = new Map();
    this.drift = 0;
    /** @type {{rows: boolean, columns: boolean} | null} */
    this.indexed = null;
  }

  /**
   * Returns each row's key.
   * @param {DrawnRow[]} rows
   */
  add(rows) {
    const body = rows.filter(({ isHeader, cells }) => !isHeader && cells.length);
    const hasIndex = (/** @type {Placed} */ each) => each.index >= 0;
    const indexed = this.indexed ?? {
      rows: body.every(hasIndex),
      columns: rows.every(({ cells }) => cells.every(hasIndex)),
    };
    if (body.length) this.indexed = indexed;
    if (indexed.columns) numberHeaderAsBody(rows);
    const atFirstColumn = !this.inBands || this.axes.across.position < 1;
    const rowPlace = this.rowPlacer(atFirstColumn ? body : []);
    const columnsOf = this.columnPlacer(rows, indexed.columns);
    const top = this.axes.down.extentOf(this.axes.down.root).start;
    /** @type {Map<DrawnRow, number>} */
    const keys = new Map();
    for (const [order, row] of rows.entries()) {
      const kept = row.isHeader ? this.header : this.body;
      const level = row.pinned ? row.start - top : rowPlace(row);
      const byPlace = () => keyNear(kept, row.isHeader ? level : rowPlace(row));
      const key =
        indexed.rows && hasIndex(row) ? row.index : row.end > row.start ? byPlace() : order;
      if (indexed.rows && !row.isHeader && !hasIndex(row)) continue;
      keys.set(row, key);
      const line = kept.get(key) ?? { cells: new Map(), size: row.end - row.start, extra: [] };
      kept.set(key, line);
      line.extra = this.extraOf(row.element).map((value, at) => line.extra[at] || value);
      for (const cell of row.cells) {
        const [column, until] = columnsOf(cell);
        this.columns.set(
          column,
          Math.min(cell.end - cell.start, this.columns.get(column) ?? Infinity),
        );
        // A clone of a frozen part may have blanks in place of the other cells.
        line.cells.set(column, {
          text: cell.text || (line.cells.get(column)?.text ?? ""),
          until,
          down: cell.down,
        });
      }
    }
    if (atFirstColumn)
      this.anchors = new Map(
        body.map((row) => [row.element, { words: wordsOfRow(row), key: keys.get(row) ?? 0 }]),
      );
    return keys;
  }

  /**
   * A grid that guesses row heights shifts its rows as it learns them. Those seen before tell how far.
   * @param {DrawnRow[]} body
   */
  rowPlacer(body) {
    const { content, window } = this.axes.down;
    const words = body.map(wordsOfRow);
    const counts = new Map();
    for (const each of words) counts.set(each, (counts.get(each) ?? 0) + 1);
    /** @type {Map<DrawnRow, number>} */
    const known = new Map();
    for (const [at, row] of body.entries()) {
      const anchor = this.anchors.get(row.element);
      if (row.pinned || anchor?.words !== words[at] || counts.get(words[at]) > 1) continue;
      known.set(row, anchor.key);
      this.drift = anchor.key - (row.start - content.start);
    }
    return (/** @type {DrawnRow} */ row) => {
      if (!row.pinned) return known.get(row) ?? row.start - content.start + this.drift;
      const side = row.start > (window.start + window.end) / 2 ? 1 : -1;
      return side * BEYOND_ALL_ROWS + row.start - window.start;
    };
  }

  /**
   * @param {DrawnRow[]} rows
   * @param {boolean} indexed
   * @returns {(cell: import("./grid_view.js").DrawnCell) => number[]} its key, and the key that it reaches up to
   */
  columnPlacer(rows, indexed) {
    if (indexed) return ({ index, across }) => [index, index + across];
    const { window, position, limits, pane } = this.axes.across;
    const place = (/** @type {Placed} */ { start, pinned }) => {
      const atEnd = start > (window.start + window.end) / 2;
      return start - window.start + (!pane ? 0 : !pinned ? position : atEnd ? limits.last : 0);
    };
    const reach = (/** @type {Placed} */ cell) =>
      place(cell) + cell.end - cell.start - 2 * SAME_PLACE_PX;
    if (this.inBands) return (cell) => [keyNear(this.columns, place(cell)), reach(cell)];
    // The widths of a table's columns change with the rows that it holds, but their order does not.
    const starts = new Set();
    for (const { cells } of rows)
      for (const cell of cells) starts.add(keyNear(starts, place(cell)));
    const ordered = [...starts].sort((a, b) => a - b);
    return (cell) => [
      ordered.indexOf(keyNear(starts, place(cell))),
      ordered.filter((start) => start < reach(cell)).length,
    ];
  }

  /**
   * @param {number} most rows
   * @param {number} lastKey rows after it may not have been seen whole
   */
  table(most, lastKey) {
    const columns = [...this.columns.keys()].sort((a, b) => a - b);
    /** @type {(kept: KeptRow[]) => (string | undefined)[][]} */
    const lines = (kept) => {
      /** @type {{text: string, left: number}[]} */
      const reaching = [];
      return kept.map(({ cells }) => {
        /** @type {KeptCell | undefined} */
        let cell;
        return columns.map((key, at) => {
          cell = cells.get(key) ?? (cell && key < cell.until ? cell : undefined);
          if (cell) reaching[at] = { text: cell.text, left: cell.down };
          return reaching[at] && reaching[at].left-- > 0 ? reaching[at].text : undefined;
        });
      });
    };
    const filled = (/** @type {(string | undefined)[]} */ line) => line.map((text) => text ?? "");
    const body = inKeyOrder(this.body)
      .filter(([key, { cells }]) => key <= lastKey && cells.size)
      .map(([, row]) => row)
      .slice(0, most);
    const rows = lines(body);
    const header = lines(inKeyOrder(this.header).map(([, row]) => row));
    return {
      columns: columnNames(header.map(filled), columns.length),
      rows: rows.map(filled),
      extras: body.map(({ extra }) => extra),
      hasHoles: rows.some((line, at) => body[at].cells.size > 1 && line.includes(undefined)),
    };
  }
}

/**
 * Some grids number a header by the columns that are drawn, and the cells by all of them.
 * @param {DrawnRow[]} rows
 */
function numberHeaderAsBody(rows) {
  const cells = rows.filter(({ isHeader }) => !isHeader).flatMap(({ cells }) => cells);
  for (const title of rows.filter(({ isHeader }) => isHeader).flatMap(({ cells }) => cells)) {
    if (title.end === title.start) continue;
    const below = cells.filter(
      ({ start, pinned }) => Math.abs(start - title.start) < 1 && pinned === title.pinned,
    );
    if (below.length && !below.some(({ index }) => index === title.index))
      title.index = below[0].index;
  }
}
