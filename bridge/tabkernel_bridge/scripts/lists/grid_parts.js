// Which elements make up one grid. Its header, body and frozen columns may be separate tables.

import { allIn, isRendered, nearest, parentOf, withinPanes } from "../core/dom.js";
import { GRIDS, GRID_CELLS, GRID_ROWS, cellsOf, isHeaderRow } from "./grids.js";

/**
 * @typedef {object} Grid
 * @property {Element} root holds all of it
 * @property {Element[]} parts its tables and ARIA grids
 * @property {Element} [canvas] what it is drawn on, if `parts` are only its accessible fallback
 * @property {boolean} [bareRows] whether its rows have no role, and only line up with the header
 */

const LEVELS_TO_OTHER_PARTS = 5;
const SEAM_PX = 20;
const MOST_HEADER_ROWS = 6;

/** @param {Element} element */
function shownBox(element) {
  return withinPanes(element, element.getBoundingClientRect());
}

/**
 * @param {Element} one
 * @param {Element} other
 */
function touches(one, other) {
  const [a, b] = [shownBox(one), shownBox(other)];
  const gaps = [a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom];
  return gaps.every((gap) => gap < SEAM_PX);
}

/**
 * Whether a table shows a "header", a "body" or "both".
 * @param {Element} part
 */
function sectionsOf(part) {
  const rows = part instanceof HTMLTableElement ? part.rows : part.querySelectorAll(GRID_ROWS);
  const kinds = Array.from({ length: Math.min(rows.length, MOST_HEADER_ROWS) }, (_, n) => rows[n])
    .filter((row) => row.getBoundingClientRect().height > 2)
    .map((row) => isHeaderRow(row, cellsOf(row)));
  return !kinds.includes(true) ? "body" : kinds.includes(false) ? "both" : "header";
}

/**
 * Elements below a header whose children line up with its cells.
 * @param {Element} root
 * @param {Element} header
 */
function rowsLinedUpWith(root, header) {
  const leftsOf = (/** @type {Element[]} */ cells) =>
    cells.map((cell) => cell.getBoundingClientRect().left);
  const titles = allIn(header, GRID_CELLS).filter(
    (cell) => !cell.matches("[colspan]:not([colspan='1'])"),
  );
  const columns = leftsOf(titles);
  return allIn(root, "div, li").filter(
    (row) =>
      row.childElementCount > 1 &&
      Math.abs(row.childElementCount - columns.length) < 2 &&
      new Set(leftsOf([...row.children])).size === row.childElementCount &&
      leftsOf([...row.children]).every((left) => columns.some((at) => Math.abs(at - left) < 3)),
  );
}

/**
 * @param {Element} part
 * @returns {Grid | null}
 */
function withOtherParts(part) {
  const content = sectionsOf(part);
  let root = content === "both" ? null : parentOf(part);
  for (let level = 0; root && level < LEVELS_TO_OTHER_PARTS; level++, root = parentOf(root)) {
    if (root.matches(GRID_CELLS)) break;
    const all = [...root.querySelectorAll(GRIDS)].filter((each) => isRendered(each));
    const near = all.filter((each) => each !== part && !part.contains(each) && touches(each, part));
    const other = near.find((each) => ![content, "both"].includes(sectionsOf(each)));
    if (other) {
      const joins = (/** @type {Element} */ each) =>
        sectionsOf(each) !== "both" && (touches(each, part) || touches(each, other));
      return { root, parts: all.filter(joins) };
    }
    const rows = content === "header" ? rowsLinedUpWith(root, part) : [];
    if (rows.some((row) => touches(row, part))) return { root, parts: [part], bareRows: true };
  }
  return null;
}

/**
 * @param {Element} canvas
 * @returns {Grid}
 */
export function gridOnCanvas(canvas) {
  // What scrolls it is a neighbour that lies over it.
  const { width, height } = canvas.getBoundingClientRect();
  let root = canvas;
  for (let above; (above = parentOf(root)); root = above) {
    const box = above.getBoundingClientRect();
    if (box.width > width + 2 * SEAM_PX || box.height > height + 2 * SEAM_PX) break;
  }
  return { root, parts: [...canvas.querySelectorAll(GRIDS)].slice(0, 1), canvas };
}

/**
 * @param {Element} part a table or an ARIA grid
 * @returns {Grid}
 */
export function gridAround(part) {
  for (let above = parentOf(part); above; above = parentOf(above)) {
    if (above.matches(`${GRID_CELLS}, ${GRID_ROWS}`)) break;
    if (above.localName === "canvas") return gridOnCanvas(above);
    if (above.matches(GRIDS)) part = above;
  }
  return withOtherParts(part) ?? { root: part, parts: [part] };
}

/**
 * The grids that these tables belong to, each once.
 * @param {Element[]} parts
 */
export function distinctGrids(parts) {
  const taken = new Set();
  return parts
    .map(gridAround)
    .sort((a, b) => b.parts.length - a.parts.length)
    .filter(
      ({ parts }) => !parts.some((each) => taken.has(each)) && parts.map((each) => taken.add(each)),
    );
}

/**
 * Its rows, and pieces of rows, without those of a table inside one of them.
 * @param {Grid} grid
 */
export function rowElements({ root, parts, bareRows }) {
  const rows = parts.flatMap((part) => {
    if (part instanceof HTMLTableElement && part.rows.length) return [...part.rows];
    return allIn(part, GRID_ROWS).filter((row) => {
      const outer = nearest(parentOf(row), `${GRID_CELLS}, ${GRID_ROWS}`);
      return !outer || !part.contains(outer);
    });
  });
  return [...new Set([...rows, ...(bareRows ? rowsLinedUpWith(root, parts[0]) : [])])];
}

/**
 * What aria-rowcount or aria-colcount says: 0 for nothing, and -1 for "unknown".
 * @param {Grid} grid
 * @param {"ariaRowCount" | "ariaColCount"} property
 */
export function declaredCount({ parts }, property) {
  return parts.map((part) => Number(part[property])).find(Boolean) ?? 0;
}
