// What a snapshot cannot show or leaves out. The session words each kind.

import { CODE_EDITORS } from "../editors.js";
import { CONTROLS, quoted } from "./describe.js";
import { NOT_CONTENT, allIn, holds, isRendered, isVisible, renderedChildren } from "../core/dom.js";
import { handleOf } from "../core/handles.js";
import { excerptOf, labelOf } from "../core/names.js";
import { roleOf } from "../core/roles.js";

/** @typedef {import("../protocol.js").OutlineRow} OmissionRow */

const MOST_REGIONS = 8;
const MOST_MEASURED = 1500;

/** @type {(depth: number, kind: string, element: Element, size: string, name?: string) => OmissionRow} */
const omission = (depth, kind, element, size, name = "") => [
  depth,
  `omitted ${kind}`,
  name,
  [],
  handleOf(element),
  size,
  "",
  false,
];

/**
 * The share of a scrolling pane's height over which it has drawn text.
 * @param {Element} pane
 */
function drawnShare(pane) {
  const walker = document.createTreeWalker(pane, NodeFilter.SHOW_TEXT);
  const worded = [];
  for (let node; (node = walker.nextNode());) {
    if (node.textContent?.trim() && node.parentElement) worded.push(node.parentElement);
    if (worded.length > MOST_MEASURED) return 1;
  }
  const boxes = [...worded, ...pane.querySelectorAll("img, input, svg, canvas, iframe")]
    .map((each) => each.getBoundingClientRect())
    .filter(({ height }) => height);
  if (worded.length < 3 || !boxes.length) return 1;
  const span = Math.max(...boxes.map((b) => b.bottom)) - Math.min(...boxes.map((b) => b.top));
  return span < pane.clientHeight / 2 ? 1 : span / pane.scrollHeight;
}

/**
 * A row that says so, if the element holds more than the page has put in its markup.
 * @param {Element} element
 * @param {number} depth
 */
export function undrawnIn(element, depth) {
  if (element.localName === "canvas") {
    const [width, height] = [element.clientWidth, element.clientHeight];
    return width >= 100 && height >= 50 && omission(depth, "canvas", element, `${width}x${height}`);
  }
  if (!element.firstElementChild) return null;
  const declared = Number(element.ariaRowCount);
  if (declared) {
    const indexed = [...element.querySelectorAll("tr, [role=row]")];
    const drawn = new Set(indexed.map((row) => row.ariaRowIndex ?? row)).size;
    const heads = new Set(
      indexed
        .filter((row) => row.matches("thead *, :has([role=columnheader]), [class*=header] *"))
        .map((row) => row.ariaRowIndex ?? row),
    ).size;
    const size = `${drawn - heads} of ${declared - heads} rows`;
    return drawn < declared && omission(depth, "rows", element, size);
  }
  if (element.scrollHeight < 2 * element.clientHeight) return null;
  const share = element.closest("[aria-rowcount]") ? 1 : drawnShare(element);
  const kind = element.closest(CODE_EDITORS) ? "lines" : "rows";
  return share < 0.6 && omission(depth, kind, element, `${Math.ceil(share * 100)}% of this pane`);
}

/**
 * A row for each region on show that is outside these parts.
 * @param {Element[]} parts
 */
export function regionsOutside(parts) {
  /** @type {OmissionRow[]} */
  const rows = [];
  const visit = (/** @type {Element} */ element) => {
    if (parts.includes(element) || NOT_CONTENT.has(element.localName)) return;
    const children = renderedChildren(element).filter((each) => each instanceof Element);
    if (parts.some((part) => holds(element, part))) return children.forEach(visit);
    if (element.ariaHidden === "true" || !isRendered(element)) return;
    const controls = allIn(element, CONTROLS).slice(0, 2000).filter(isVisible).length;
    const words = excerptOf(element, 30);
    if (!(controls || words || element.matches(`${CONTROLS}, iframe, canvas`))) return;
    const name = `${roleOf(element) || "region"} ${quoted(labelOf(element) || words, 30)}`;
    const size = controls
      ? `${controls} control${controls > 1 ? "s" : ""}`
      : `${element.textContent?.trim().length} characters`;
    rows.push(omission(0, "region", element, size, name));
  };
  visit(document.documentElement);
  const surplus = rows.splice(MOST_REGIONS).length;
  return surplus ? [...rows, omission(0, "regions", document.documentElement, `${surplus}`)] : rows;
}
