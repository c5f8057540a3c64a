// The cells that a grid has drawn at this moment, and where they lie.

import { isRendered, squeeze } from "../core/dom.js";
import { Axis } from "./grid_axes.js";
import { rowElements } from "./grid_parts.js";
import { GRID_ROWS, cellText, cellsOf, headerText, isHeaderRow, spanOf } from "./grids.js";

/**
 * @typedef {import("./grid_parts.js").Grid} Grid
 * @typedef {{element: Element, index: number, start: number, end: number, pinned: boolean}} Placed
 * @typedef {Placed & {text: string, across: number, down: number}} DrawnCell
 * @typedef {Placed & {isHeader: boolean, cells: DrawnCell[]}} DrawnRow
 * @typedef {{down: Axis, across: Axis}} Axes
 */

const ROWS_AT_EACH_END = 8;

/**
 * Measuring each row would slow a plain table, which has any blank room at its ends.
 * @param {Grid} grid
 * @param {Element[]} rows
 */
function isSampled({ root }, rows) {
  return rows.length > (root instanceof HTMLTableElement ? 2 * ROWS_AT_EACH_END : 1000);
}

/**
 * @param {Element} row
 * @param {Grid} grid
 */
function cellsIn(row, grid) {
  const cells = row.matches(GRID_ROWS) ? cellsOf(row) : [...row.children];
  return grid.canvas
    ? cells
    : cells.filter((cell) => isRendered(cell) && cell.getBoundingClientRect().width > 1);
}

/**
 * Not those that only measure columns, or keep room for rows that are not drawn.
 * @param {Element} row
 */
function isRealRow(row) {
  if (!isRendered(row)) return false;
  const { height } = boxOfRow(row).getBoundingClientRect();
  if (height <= 2) return false;
  const isSpacer = row.childElementCount < 2 || height > 100;
  return !isSpacer || row.hasAttribute("aria-rowindex") || Boolean(squeeze(row.textContent));
}

/** @param {Element} row in a CSS grid, only its cells have a box */
function boxOfRow(row) {
  return row.getClientRects().length ? row : (row.firstElementChild ?? row);
}

/**
 * @param {Grid} grid
 * @returns {Axes}
 */
export function axesOf(grid) {
  const all = rowElements(grid);
  const rows = isSampled(grid, all)
    ? all.slice(-1)
    : all.filter((row) => !isHeaderRow(row, cellsOf(row)));
  return { down: new Axis(true, grid.root, rows), across: new Axis(false, grid.root, rows) };
}

/**
 * In which directions it draws only what is in view.
 * @param {Grid} grid
 * @param {Axes} axes
 */
export function virtualWays(grid, { down, across }) {
  if (grid.canvas) return { rows: Boolean(down.pane), columns: Boolean(across.pane) };
  const all = rowElements(grid);
  const isLong = isSampled(grid, all);
  const rows = (
    isLong ? [...all.slice(0, ROWS_AT_EACH_END), ...all.slice(-ROWS_AT_EACH_END)] : all
  ).filter(isRealRow);
  if (!rows.length) return { rows: false, columns: false };
  const extents = rows.map((row) => down.extentOf(boxOfRow(row)));
  if (isLong) {
    const { start } = down.extentOf(boxOfRow(all[ROWS_AT_EACH_END]));
    extents.push({ start, end: extents[extents.length - 1].end });
  }
  const caption = grid.root instanceof HTMLTableElement && grid.root.caption;
  if (caption) extents.push(down.extentOf(caption));
  const cells = () =>
    rows
      .filter((row) => !isHeaderRow(row, cellsOf(row)))
      .flatMap((row) => cellsIn(row, grid))
      .filter(
        (cell) => cell.hasChildNodes() || cell.role || cell.getBoundingClientRect().width < 400,
      )
      .map((cell) => across.extentOf(cell));
  return {
    rows: down.hasBlankRoom(extents),
    columns: Boolean(across.pane) && across.hasBlankRoom(cells()),
  };
}

/**
 * Whether the order of its markup is the order on show, so that it can be read without measuring.
 * @param {Grid} grid
 */
export function isInMarkupOrder(grid) {
  const [part] = grid.parts;
  if (grid.canvas || grid.bareRows || grid.parts.length > 1) return false;
  if (part instanceof HTMLTableElement && !part.role) return true;
  const rows = rowElements(grid).filter(isRealRow);
  const rises = (/** @type {number[]} */ all) => all.every((each, n) => !n || each > all[n - 1]);
  const lefts = (/** @type {Element} */ row) =>
    cellsIn(row, grid).map((cell) => cell.getBoundingClientRect().left);
  return (
    (part instanceof HTMLTableElement || !rows.some((row) => row.localName === "tr")) &&
    !part.querySelector("[aria-colindex]") &&
    rises(rows.map((row) => boxOfRow(row).getBoundingClientRect().top)) &&
    rows.slice(0, 3).every((row) => rises(lefts(row)))
  );
}

/**
 * @param {Grid} grid
 * @param {Axes} axes
 * @returns {DrawnRow[]}
 */
export function drawnRows(grid, { down, across }) {
  const [pinnedRows, pinnedCells] = [new Map(), new Map()];
  const rows = rowElements(grid).filter((row) => grid.canvas || isRealRow(row));
  /** @type {Set<Element | null>} */
  const headerParents = new Set();
  return rows.map((element) => {
    const cells = cellsIn(element, grid);
    const pinned = down.pins(element, pinnedRows);
    const isFilterRow =
      pinned &&
      headerParents.has(element.parentElement) &&
      Boolean(element.querySelector("input:not([type=checkbox])"));
    const isHeader = isFilterRow || isHeaderRow(element, cells);
    if (isHeader) headerParents.add(element.parentElement);
    const textOf = isFilterRow
      ? () => ""
      : grid.canvas
        ? fallbackText
        : isHeader
          ? headerText
          : cellText;
    return {
      element,
      isHeader,
      pinned,
      index: Number(element.ariaRowIndex ?? cells[0]?.ariaRowIndex ?? NaN),
      ...down.extentOf(boxOfRow(element)),
      cells: cells.map((cell) => ({
        element: cell,
        text: textOf(cell),
        index: Number(cell.ariaColIndex ?? NaN),
        across: spanOf(cell, "colspan"),
        down: spanOf(cell, "rowspan"),
        pinned: across.pins(cell, pinnedCells),
        ...across.extentOf(cell),
      })),
    };
  });
}

/** @param {Element} cell */
function fallbackText(cell) {
  return squeeze(cell.textContent);
}
