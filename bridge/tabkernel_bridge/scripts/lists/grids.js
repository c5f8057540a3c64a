// Tables and ARIA grids as rectangles of text.

import { Refusal, allIn, isRendered, nearest, parentOf, squeeze } from "../core/dom.js";
import { composedText, nameOf, visibleText } from "../core/names.js";
import { roleOf } from "../core/roles.js";

export const GRIDS = "table, [role=table], [role=grid], [role=treegrid]";
export const GRID_ROWS = "tr, [role=row]";
export const GRID_CELLS =
  "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
const MOST_CELLS = 5_000_000;

/** @param {Element} cell */
export function cellText(cell) {
  if (!cell.firstElementChild && !cell.shadowRoot) return squeeze(cell.textContent);
  const text = visibleText(cell);
  if (text) return text;
  const parts = [
    ...cell.querySelectorAll("input:not([type=hidden]), select, textarea, img, [aria-label]"),
  ];
  const value = (/** @type {Element} */ part) =>
    part.matches("[type=checkbox], [type=radio]")
      ? `${part.matches(":checked")}`
      : visibleText(part) || nameOf(part, roleOf(part));
  return squeeze(parts.map(value).join(" "));
}

/**
 * As it is written, whatever its style, and without what sorting or selecting adds to it.
 * @param {Element} cell
 */
export function headerText(cell) {
  const whole = squeeze(composedText(cell, "select"));
  const bare = squeeze(
    composedText(cell, "select, :is(th, td, [role=columnheader]) [class*=sort i]"),
  );
  const lostWords = /\p{L}/u.test(whole.replace(bare, ""));
  return (
    (lostWords ? whole : bare || whole) ||
    (cell.querySelector("[type=checkbox]") ? "" : cellText(cell))
  );
}

/** @param {Element} grid */
function rowsOf(grid) {
  const rows =
    grid instanceof HTMLTableElement
      ? [...grid.rows]
      : allIn(grid, GRID_ROWS).filter((row) => nearest(parentOf(row), GRIDS) === grid);
  const onlyMeasures = (/** @type {Element} */ row) =>
    row.ariaHidden === "true" && !row.clientHeight;
  return rows.filter((row) => isRendered(row) && !onlyMeasures(row));
}

/** @param {Element} row */
export function cellsOf(row) {
  if (row instanceof HTMLTableRowElement) return [...row.cells];
  // A custom header may repeat the role of the cell that holds it.
  return allIn(row, GRID_CELLS).filter(
    (cell) => nearest(parentOf(cell), `${GRID_ROWS}, ${GRID_CELLS}`) === row,
  );
}

/**
 * @param {Element} row
 * @param {Element[]} cells
 */
export function isHeaderRow(row, cells) {
  if (row.parentElement?.localName === "thead") return true;
  const heads = (/** @type {Element} */ cell) =>
    cell.matches("th:not([scope=row]), [role=columnheader]");
  return cells.some(heads) && cells.every((cell) => heads(cell) || !cellText(cell));
}

/**
 * One cell across the whole table that holds its buttons, such as those for paging.
 * @param {Element} row
 * @param {Element[]} cells
 * @param {number} width
 */
function isToolRow(row, cells, width) {
  if (width < 2 || cells.length !== 1 || spanOf(cells[0], "colspan") < width) return false;
  const numbered = [...row.querySelectorAll("a")].filter((each) =>
    /^\d+$/.test(squeeze(each.textContent)),
  );
  const isOnlyLinks = numbered.length > 0 && !/\p{L}/u.test(composedText(cells[0], "a"));
  return isOnlyLinks || row.querySelectorAll("button, [type=submit]").length > 1;
}

/**
 * The rows that hold records.
 * @param {Element} scope
 */
export function dataRowsIn(scope) {
  const rows = [...scope.querySelectorAll(GRID_ROWS)].filter(
    (row) => !scope.contains(row.parentElement?.closest(GRID_ROWS) ?? null) && isRendered(row),
  );
  const width = Math.max(0, ...rows.slice(0, 5).map((row) => cellsOf(row).length));
  const isRecord = (/** @type {Element} */ row, /** @type {number} */ at) =>
    (at > 5 && at < rows.length - 5) ||
    !(
      row.closest("tfoot") ||
      isHeaderRow(row, cellsOf(row)) ||
      isToolRow(row, cellsOf(row), width)
    );
  return rows.filter(isRecord);
}

/**
 * @param {Element} cell
 * @param {string} way "colspan" or "rowspan"
 */
export function spanOf(cell, way) {
  const span = parseInt(cell.getAttribute(way) ?? cell.getAttribute(`aria-${way}`) ?? "");
  if (way === "rowspan") return span === 0 ? Infinity : span > 0 ? span : 1;
  return span > 0 ? Math.min(span, 1000) : 1;
}

/**
 * One name for each column. The levels of a header are joined, and twins are numbered.
 * @param {string[][]} header
 * @param {number} width
 */
export function columnNames(header, width) {
  const isTitle = (/** @type {string[]} */ row) =>
    width > 1 && row.length >= width && row.every((text) => text === row[0]);
  const levels = header.some((row) => !isTitle(row))
    ? header.filter((row) => !isTitle(row))
    : header;
  const names = Array.from({ length: width }, (_, column) => {
    const parts = new Set(levels.map((row) => squeeze(row[column])).filter(Boolean));
    return [...parts].join(" / ") || `column_${column + 1}`;
  });
  const [given, taken] = [new Set(names), new Set()];
  return names.map((name) => {
    let unique = name;
    for (let n = 2; taken.has(unique) || (unique !== name && given.has(unique)); n++)
      unique = `${name}_${n}`;
    taken.add(unique);
    return unique;
  });
}

/**
 * @param {Element} grid
 * @param {number} most rows
 * @param {Set<Element> | null} [wanted] rows, if not all
 */
export function readGrid(grid, most, wanted = null) {
  /** @type {Element[]} */
  const elements = [];
  const rows = rowsOf(grid);
  /** @type {string[][][]} */
  const [header, body] = [[], []];
  /** Cells that reach down into later rows. @type {{text: string, left: number}[]} */
  let reaching = [];
  const hidden = new Set();
  let [width, size] = [0, 0];
  for (const [index, row] of rows.entries()) {
    const cells = cellsOf(row);
    const isHeader = !body.length && isHeaderRow(row, cells);
    if (!isHeader && body.length >= most) break;
    if (row.localName === "tr" && row.parentElement !== rows[index - 1]?.parentElement)
      reaching = [];
    /** @type {string[]} */
    const line = [];
    reaching.forEach((above, column) => above.left-- > 0 && (line[column] = above.text));
    let column = 0;
    for (const cell of cells) {
      if (!isRendered(cell) && getComputedStyle(cell).display === "none") {
        if (isHeader) hidden.add(squeeze(cell.textContent));
        continue;
      }
      const [text, plain] = [(isHeader ? headerText : cellText)(cell), !cell.hasAttributes()];
      const [across, down] = plain ? [1, 1] : [spanOf(cell, "colspan"), spanOf(cell, "rowspan")];
      while (line[column] !== undefined) column++;
      if (!plain && Number(cell.ariaColIndex) <= 1000)
        column = Math.max(column, Number(cell.ariaColIndex) - 1);
      for (let step = 0; step < across; step++, column++) {
        line[column] = text;
        if (down > 1) reaching[column] = { text, left: down - 1 };
      }
    }
    width = Math.max(width, line.length);
    if (isHeader) header.push(line);
    else if (line.length && !isToolRow(row, cells, width) && (!wanted || wanted.has(row))) {
      body.push(line);
      elements.push(row);
    }
    if ((size = width * body.length) > MOST_CELLS) break;
  }
  if (size > MOST_CELLS)
    throw new Refusal(`The table has more than ${MOST_CELLS} cells. Pass a lower max_rows.`);
  const drawn = body.length >= most ? (wanted?.size ?? rows.length - header.length) : body.length;
  return {
    columns: columnNames(header, width),
    rows: body.map((line) => Array.from({ length: width }, (_, column) => line[column] ?? "")),
    total_rows: Math.max(drawn, Number(grid.ariaRowCount) - header.length || 0),
    hidden_columns: [...hidden].filter(Boolean),
    elements,
  };
}
