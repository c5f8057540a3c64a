// Cells of a grid, which show their editor only when they are asked to.

import { elementAt, focusedElement, holds, nearest, squeeze } from "../core/dom.js";
import { elementOf, handleOf } from "../core/handles.js";
import { visibleText } from "../core/names.js";
import {
  ANY_FIELD,
  TOGGLES,
  codeEditorOf,
  fieldsIn,
  isTuckedAway,
  surfaceOf,
} from "../core/surfaces.js";

const GRID_CELL = "[role=gridcell], [role=cell], td";

/** @type {{cell: Element, x: number, y: number} | null} */
let editing = null;

/**
 * The cell that an element is, or is only the text of.
 * @param {Element} element
 */
export function cellFor(element) {
  const cell = nearest(element, `${GRID_CELL}, a[href], button, [role=button]`);
  // In an ordinary table a click may open the row, so only a cell of nothing but text is tried.
  const isPlain = !nearest(cell, "[role=grid], [role=treegrid]");
  return cell?.matches(GRID_CELL) && !(isPlain && cell.querySelector("a[href], button, table"))
    ? cell
    : null;
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const CELLS = {
  /** Remembers the cell, since editing may replace it. */
  noteCell(handle, point) {
    const cell = elementOf(handle);
    const { x, y, width, height } = cell.getBoundingClientRect();
    editing = { cell, ...(point ?? { x: x + width / 2, y: y + height / 2 }) };
  },
  /** The editor that is open in the cell or over it. One over another cell does not count. */
  cellEditor() {
    if (!editing) return 0;
    const { cell, x, y } = editing;
    const focused = focusedElement();
    const [field] = [...(focused?.matches(ANY_FIELD) ? [focused] : []), ...fieldsIn(cell)].filter(
      (each) => {
        if (each.matches(TOGGLES) || (isTuckedAway(each) && !codeEditorOf(each))) return false;
        if (cell.localName !== "canvas" && holds(cell, each)) return true;
        const { left, right, top, bottom } = surfaceOf(each).getBoundingClientRect();
        const own = cell.getBoundingClientRect();
        const isAcross =
          cell.localName === "canvas" || Math.min(right, own.right) - Math.max(left, own.left) > 8;
        const [middle, slack] =
          cell.isConnected && cell.localName !== "canvas" ? [own.y + own.height / 2, 0] : [y, 20];
        return (
          (cell.isConnected ? isAcross : left <= x && x <= right) &&
          top - slack <= middle &&
          middle <= bottom + slack
        );
      },
    );
    return field ? handleOf(field) : 0;
  },
  /** Whether keys would go to the cell's grid, and not to a link or a form. */
  isCellCurrent() {
    const focused = focusedElement();
    const isGrid =
      editing?.cell.localName === "canvas" ||
      nearest(editing?.cell ?? null, "[role=grid], [role=treegrid]");
    return (
      Boolean(isGrid) && !(focused?.matches("a, button, input, select") && !isTuckedAway(focused))
    );
  },
  /** What the cell shows now, or null if that cannot be told. */
  cellText() {
    if (!editing || editing.cell.localName === "canvas") return null;
    const cell = editing.cell.isConnected
      ? editing.cell
      : nearest(elementAt(editing.x, editing.y), GRID_CELL);
    return cell && squeeze(visibleText(cell));
  },
};
