// Finding and reading whatever holds rows.

import { tell } from "../link.js";
import { busySigns } from "../core/busy.js";
import { cardField, cardGroups, cardRecord, likeChildren } from "./cards.js";
import {
  Refusal,
  allIn,
  holds,
  isRendered,
  isVisible,
  nearest,
  pageLanguage,
  parentOf,
  squeeze,
  tagOf,
} from "../core/dom.js";
import { Axis } from "./grid_axes.js";
import { distinctGrids, gridAround, gridOnCanvas, rowElements } from "./grid_parts.js";
import { Sweep } from "./grid_sweep.js";
import { isInMarkupOrder } from "./grid_view.js";
import {
  GRIDS,
  GRID_CELLS,
  GRID_ROWS,
  cellsOf,
  dataRowsIn,
  isHeaderRow,
  readGrid,
} from "./grids.js";
import { Detached } from "../core/handles.js";
import { cssFor } from "../core/locators.js";
import { visibleText } from "../core/names.js";
import { hasOtherPages } from "./paging.js";
import { runSearch } from "../core/query.js";

/** @typedef {import("./grid_parts.js").Grid} Grid */

const SAMPLE_ROWS = 3;
const SWEEP_SLICE_MS = 500;

/** @type {Map<number, {sweep: Sweep, fields: string[] | null}>} */
const sweeps = new Map();
let lastSweep = 0;

/**
 * Whether a list's pane keeps blank room for items that it has not drawn.
 * @param {Element[]} cards
 */
export function isVirtualList(cards) {
  if (cards.length > 300) return false;
  // Each item may lie in wrappers of its own.
  let list = cards[0]?.parentElement;
  while (list && !cards.every((card) => list?.contains(card))) list = list.parentElement;
  if (!list) return false;
  const axis = new Axis(true, list, []);
  const drawn = [...list.children].filter((each) => each.hasChildNodes());
  if (!axis.pane || !holds(axis.pane, list)) return false;
  const { start, end } = axis.content;
  const extents = drawn.map((each) => axis.extentOf(each));
  const isSparse = extents.reduce((sum, it) => sum + it.end - it.start, 0) < (end - start) / 2;
  const isPlaced = (/** @type {Element} */ each) => getComputedStyle(each).position === "absolute";
  return (isSparse || drawn.filter(isPlaced).length > 2) && axis.hasBlankRoom(extents);
}

/**
 * @param {Element[]} cards
 * @param {number} most
 * @param {string[] | null} [fields]
 */
function readCards(cards, most, fields = null) {
  const missing = isVirtualList(cards) ? "list" : null;
  const top = (/** @type {Element} */ each) => each.getBoundingClientRect().top;
  const read = (missing ? cards.toSorted((a, b) => top(a) - top(b)) : cards).slice(0, most);
  const records = fields ? [] : read.map(cardRecord);
  const columns = fields ?? [...new Set(records.flatMap(Object.keys))];
  const rows = read.map((card, at) =>
    columns.map((name) => (fields ? cardField(card, name) : (records[at][name] ?? ""))),
  );
  return { kind: "cards", columns, rows, total_rows: cards.length, hidden_columns: [], missing };
}

/**
 * What says that the rows on show are not all: a pager, a count, or a sign that it is loading.
 * @param {Element} root
 * @param {Element[]} rows
 */
function signsOfMore(root, rows = dataRowsIn(root)) {
  const isBlank = rows.length < 2 && rows.every((row) => cellsOf(row).length === 1);
  const isLoading = isBlank && (tell("starting?") || busySigns(parentOf(root) ?? root).length > 0);
  return {
    is_paged: hasOtherPages(rows),
    is_loading: isLoading || Boolean(nearest(root, "[aria-busy=true]")),
  };
}

/**
 * @param {Element[]} cards
 * @param {number} most
 * @param {string[] | null} [fields]
 */
function readPagedCards(cards, most, fields = null) {
  const signs = cards.length > 1 ? signsOfMore(cards[0], cards) : {};
  return { ...readCards(cards, most, fields), ...signs };
}

/**
 * @param {Grid} grid
 * @param {string[] | null} fields
 * @param {number} most
 */
function sweepOf(grid, most, fields = null) {
  return new Sweep(grid, most, (row) => fields?.map((name) => cardField(row, name)) ?? []);
}

/**
 * What a sweep has read, or what its grid has drawn if it has not moved.
 * @param {Sweep} sweep
 * @param {string[] | null} [fields] columns, or else a card's usual fields
 * @param {Set<Element> | null} [wanted] rows, if not all
 */
function tableFrom(sweep, fields = null, wanted = null) {
  const { grid, most, progress, virtual } = sweep;
  const isVirtual = virtual.rows || virtual.columns;
  const fromMarkup = () => {
    const part = (wanted && nearest([...wanted][0], GRIDS)) ?? grid.parts[0];
    const { elements, ...table } = readGrid(part, most, wanted);
    const extras = fields ? elements.map(sweep.sheet.extraOf) : [];
    return { ...table, extras, missing: isVirtual ? "undrawn" : null };
  };
  const isWhole = progress === "unmoved" && !isVirtual && isInMarkupOrder(grid);
  const { extras, ...table } = wanted || isWhole ? fromMarkup() : sweep.result();
  const kind = grid.parts[0].localName === "table" ? "table" : "grid";
  if (!fields) return { ...table, kind };
  const folded = table.columns.map((name) => name.toLowerCase());
  const rows = table.rows.map((row, at) =>
    fields.map((name, field) => row[folded.indexOf(name.toLowerCase())] ?? extras[at][field]),
  );
  return { ...table, kind, columns: fields, rows };
}

/**
 * The table, or the number of a `sweep` that the session has to drive.
 * @param {Grid} grid
 * @param {number} most
 * @param {string[] | null} [fields]
 */
function readWhole(grid, most, fields = null) {
  if (!grid.parts.length) return { canvas: tagOf(grid.canvas ?? grid.root) };
  const sweep = sweepOf(grid, most, fields);
  if (!sweep.isNeeded) return { ...tableFrom(sweep, fields), ...signsOfMore(grid.root) };
  sweeps.set(++lastSweep, { sweep, fields });
  return { sweep: lastSweep };
}

/**
 * The grids that are not inside another.
 * @param {Element[]} parts
 */
function outerGrids(parts) {
  return distinctGrids(
    parts.filter((each) => !parts.some((other) => other !== each && other.contains(each))),
  );
}

/**
 * @param {Element} inner
 * @param {Element} outer
 */
function fillsMostOf(inner, outer) {
  const [part, whole] = [inner.getBoundingClientRect(), outer.getBoundingClientRect()];
  return part.width * part.height > (whole.width * whole.height) / 2;
}

/**
 * A canvas that takes up most of an element, which may be the canvas itself.
 * @param {Element} element
 */
function canvasFilling(element) {
  if (element.localName === "canvas") return element;
  return allIn(element, "canvas").find(
    (each) => !nearest(each, GRID_CELLS) && fillsMostOf(each, element),
  );
}

/** @param {Element | Document} scope */
function shownGridParts(scope) {
  return allIn(scope, GRIDS).filter((part) => isVisible(part.closest("canvas") ?? part));
}

/** The page's grids, as far as they are drawn. @param {number} most rows of each */
function gridsOnPage(most) {
  const parts = shownGridParts(document).filter(
    (part) => !part.matches("[role=presentation], [role=none]"),
  );
  return distinctGrids(parts.slice(0, 50)).map((grid) => ({
    root: grid.root,
    table: { selector: cssFor(grid.canvas ?? grid.parts[0]), ...tableFrom(sweepOf(grid, most)) },
  }));
}

/** @param {import("../core/query.js").Search} search */
export function shownMatches(search) {
  return runSearch(search).elements.filter((each) => isRendered(each));
}

/**
 * @typedef {object} Field
 * @property {import("../core/query.js").Step[]} steps
 * @property {string | null} attribute
 * @property {boolean} many
 * @property {Record<string, Field> | null} fields
 *
 * @param {Element | Document} scope
 * @param {Record<string, Field>} fields
 * @returns {object}
 */
export function readFields(scope, fields) {
  const entries = Object.entries(fields).map(([name, field]) => {
    const { steps, attribute, many, fields: inner } = field;
    const matches = runSearch({ steps, starts: [0], scope: null, owners: [] }, scope).elements;
    const value = (/** @type {any} */ each) => {
      if (inner) return readFields(each, inner);
      if (!attribute) return visibleText(each) || squeeze(each.getAttribute("content"));
      const isAddress = /^(href|src)$/.test(attribute) && each.hasAttribute(attribute);
      return isAddress ? `${each[attribute]}` : each.getAttribute(attribute);
    };
    return [name, many ? matches.map(value) : matches.length ? value(matches[0]) : null];
  });
  return Object.fromEntries(entries);
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const TABLES = {
  bySchema: (fields) => readFields(document, fields),
  language: () => pageLanguage(),
  detectTables() {
    const grids = gridsOnPage(SAMPLE_ROWS);
    const lists = cardGroups().filter(
      ({ fields, container }) => fields > 1 && !grids.some(({ root }) => root.contains(container)),
    );
    const cards = lists
      .filter(
        (list) => !lists.some((outer) => outer.cards.some((card) => card.contains(list.container))),
      )
      .map(({ selector, cards }) => ({ selector, ...readCards(cards, SAMPLE_ROWS) }));
    return [...grids.map(({ table }) => table), ...cards].filter(({ rows }) => rows.length);
  },
  /** One match is a table or holds the rows. Several are the rows themselves, or a grid's parts. */
  readTable(search, most) {
    const matches = shownMatches(search);
    const [first] = matches;
    if (matches.length > 1 && matches.some((each) => each.matches(GRIDS))) {
      const grids = outerGrids(matches);
      return grids.length === 1 ? readWhole(grids[0], most) : null;
    }
    const isPane =
      first?.querySelector(GRID_ROWS) && !first.matches(GRIDS) && !first.querySelector(GRIDS);
    const isPart = isPane || first?.matches(`tbody, ${GRID_ROWS}, [role=rowgroup]`);
    const part = isPart && nearest(first, GRIDS);
    if (part) return readWhole(gridAround(part), most);
    if (matches.length !== 1) return readPagedCards(matches, most);
    const grids = outerGrids(first.matches(GRIDS) ? [first] : shownGridParts(first));
    const hasCells = grids.some(({ root }) => root.querySelector(GRID_CELLS));
    const canvas = !hasCells && canvasFilling(first);
    if (canvas) return readWhole(gridOnCanvas(canvas), most);
    if (grids.length === 1) return readWhole(grids[0], most);
    let { cards } = likeChildren(first);
    // A single child is a wrapper, or a header beside one.
    if (cards.length < 2)
      cards = cardGroups().find(({ container }) => holds(first, container))?.cards ?? cards;
    if (
      grids.length ||
      !cards.some((card) => card.textContent?.trim() || card.querySelector("img, a"))
    )
      throw new Refusal(`${tagOf(first)} is not one table, grid or list.`);
    return readPagedCards(cards, most);
  },
  /** Each match is an item, unless it is a table or its rows and no usual field is asked for. */
  readItems(search, most, /** @type {string[] | null} */ fields) {
    const matches = shownMatches(search);
    const [first] = matches;
    const canvas = matches.length === 1 && first.localName === "canvas" && first;
    if (canvas) return readWhole(gridOnCanvas(canvas), most, fields);
    const part = first?.matches(`${GRIDS}, tbody, ${GRID_ROWS}`) && nearest(first, GRIDS);
    const wrapped = matches.length === 1 && !part ? outerGrids(shownGridParts(first)) : [];
    if (wrapped.length === 1 && fillsMostOf(wrapped[0].root, first))
      return readWhole(wrapped[0], most, fields);
    if (!part) return readPagedCards(matches, most, fields);
    const [grid, wanted] = [gridAround(part), new Set(matches)];
    const isLeftOut = (/** @type {Element} */ row) =>
      !wanted.has(row) && isRendered(row) && !isHeaderRow(row, cellsOf(row));
    return first.matches(GRID_ROWS) && rowElements(grid).some(isLeftOut)
      ? tableFrom(sweepOf(grid, most, fields), fields, wanted)
      : readWhole(grid, most, fields);
  },
  /** Go on for a while. Says "done", "going", or "settle" if the page may be loading rows. */
  async advanceSweep(number) {
    const until = performance.now() + SWEEP_SLICE_MS;
    for (;;) {
      const { sweep } = sweeps.get(number) ?? {};
      if (!sweep?.grid.root.isConnected) throw new Detached();
      const { value = "done" } = await sweep.steps.next();
      if (value !== "going" || performance.now() > until) return value;
    }
  },
  async endSweep(number) {
    const running = sweeps.get(number);
    if (!running) throw new Detached();
    sweeps.delete(number);
    await running.sweep.steps.return();
    try {
      return {
        ...tableFrom(running.sweep, running.fields),
        ...signsOfMore(running.sweep.grid.root),
      };
    } finally {
      await running.sweep.scrollBack();
    }
  },
  /** A selector for the items of the page's main repeated group. */
  mainGroup() {
    const [cards] = cardGroups();
    const [table] = gridsOnPage(1)
      .map(({ table: { selector, total_rows, columns } }) => ({
        selector,
        score: total_rows * Math.min(columns.length, 6) * 8,
      }))
      .sort((a, b) => b.score - a.score);
    return table?.score > (cards?.score ?? 0) ? table.selector : (cards?.selector ?? null);
  },
};
