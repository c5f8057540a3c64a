// The model as a flat list of rows, which the session prints as a snapshot or an overview.

import { allIn, elementAt, holds, isVisible, nearest, parentOf } from "../core/dom.js";
import { handleOf } from "../core/handles.js";
import { INTERACTIVE_ROLES, roleOf } from "../core/roles.js";
import { codeEditorOf } from "../core/surfaces.js";
import { currentModel, nodesOf } from "./current.js";
import { hintStates } from "./describe.js";
import { regionsOutside, undrawnIn } from "./omissions.js";
import { Builder, CELL_ROLES, below, itemsOf } from "./tree.js";

/**
 * @typedef {import("./tree.js").PageNode} PageNode
 * @typedef {import("../protocol.js").OutlineRow} Row
 */

const EMPTY_IS_NOISE = /^(paragraph|generic|list|listitem|group|form|row|table)$/;
const LARGEST_ITEM = 30;
const MOST_MEASURED_ITEMS = 300;

/** With a hint, if it is a control that has no words. @param {PageNode} node */
export function statesShown(node) {
  const isWordless = () =>
    node.states.includes("clickable") &&
    node.size < 3 &&
    !below(node).some((each) => each.name || each.value || INTERACTIVE_ROLES.has(each.role));
  const needsHint = !node.name && (INTERACTIVE_ROLES.has(node.role) || isWordless());
  return [...node.states, ...(needsHint ? hintStates(node.element) : [])];
}

/**
 * What sets a row apart from its neighbours by style alone, as unread mail is.
 * @param {PageNode[]} items
 * @returns {(item: PageNode) => string[]}
 */
function stylesAmong(items) {
  const isBody = (/** @type {PageNode} */ e) => !e.children.some((c) => c.role === "columnheader");
  const rows = items.filter(isBody);
  const alike = Map.groupBy(rows, (each) => each.size);
  const fewest = new Map(
    [...alike].map(([size, all]) => [size, all.reduce((n, e) => Math.min(n, e.bold), Infinity)]),
  );
  const colourOf = (/** @type {PageNode} */ { element }) =>
    [element, element.firstElementChild]
      .map((e) => e && getComputedStyle(e).backgroundColor)
      .join();
  const measured = rows.length <= MOST_MEASURED_ITEMS && rows.length > 2 ? rows : [];
  const colours = [...Map.groupBy(measured, colourOf).values()];
  // Stripes take half each.
  const rare = colours.flatMap((all) =>
    all.length * 3 <= rows.length - 1 && colours.length < 5 ? all : [],
  );
  return (item) =>
    [
      isBody(item) && item.bold > (fewest.get(item.size) ?? 0) && "bold",
      item.isStruck && "struck",
      rare.includes(item) && !item.element.matches(":hover, [aria-selected=true]") && "highlighted",
    ].filter((each) => each !== false);
}

/**
 * @param {PageNode} node
 * @param {number} depth
 * @param {string[] | null} styles if it is a row of a list
 * @param {Row[]} rows
 */
function addRows(node, depth, styles, rows) {
  const { element, role } = node;
  if (node.isUnread) return;
  if (role === "text") return void rows.push([depth, role, "", [], 0, node.value, "", false]);
  const states = [...statesShown(node), ...(styles ?? [])];
  const isEditor = role === "textbox" && !node.value && codeEditorOf(element);
  const value = isEditor ? "(smart.read(ref) gives its text)" : node.value;
  const url = (role === "link" && element.getAttribute("href")) || "";
  const isListed = Boolean(role || styles);
  /** @type {Row} */
  const row = [
    depth,
    role || (states.length ? "generic" : ""),
    node.name,
    states,
    0,
    value,
    url,
    styles !== null,
  ];
  if (row[1] || styles) row[4] = handleOf(element);
  const first = isListed ? rows.push(row) : rows.length;
  const items =
    node.children.length > 1 || role
      ? [...itemsOf(node)].filter((e) => e.size <= LARGEST_ITEM)
      : [];
  const [isItem, stylesOf] = [new Set(items), items.length ? stylesAmong(items) : null];
  // Without headers to line up under, an empty cell says nothing.
  const isHeaded =
    role !== "row" ||
    element
      .closest("table, [role]:not([role=row], [role=rowgroup])")
      ?.querySelector("th, [role=columnheader]");
  for (const child of node.children) {
    if (!isHeaded && !child.size) continue;
    addRows(child, depth + +isListed, stylesOf && isItem.has(child) ? stylesOf(child) : null, rows);
  }
  const undrawn = node.mayOmit && undrawnIn(element, depth + +isListed);
  if (undrawn) rows.push(undrawn);
  if (!isListed) return;
  const [, onlyRole, onlyName, onlyStates, , onlyText] =
    rows.length === first + 1 ? rows[first] : [];
  if (onlyRole === "text" && !value && role) {
    rows.pop();
    if (!node.name && CELL_ROLES.has(role)) row[2] = onlyText ?? "";
    else if (onlyText !== node.name) row[5] = onlyText ?? "";
  } else if (role === "button" && `${[onlyRole, onlyName, onlyStates]}` === `${row.slice(1, 4)}`) {
    rows.pop(); // Wrappers for a tooltip or a menu each repeat the button inside.
  } else if (rows.length === first && !node.name && !states.length && EMPTY_IS_NOISE.test(role)) {
    rows.pop();
  }
}

/** Fixed things that lie over the page, such as a cookie banner. A site's own bars do not count. */
function covers() {
  const found = new Set();
  for (const across of [0.05, 0.5, 0.95]) {
    for (const down of [0.02, 0.3, 0.5, 0.7, 0.88, 0.98]) {
      let element = elementAt(innerWidth * across, innerHeight * down);
      while (element && getComputedStyle(element).position !== "fixed") element = parentOf(element);
      if (element && !element.matches("header, nav, :has(nav, main, [role=main])"))
        found.add(element);
    }
  }
  return [...found];
}

/**
 * Side bars and panels that hold fields. A site's own bars, with their search box, do not count.
 * @param {Element} main
 */
function formsBeside(main) {
  const bars = "header, nav, footer, [role=banner], [role=navigation], [role=contentinfo]";
  return allIn(document, "input, select, textarea, [contenteditable=true], [role=combobox]")
    .filter((field) => !holds(main, field) && !nearest(field, bars) && isVisible(field))
    .map((field) => {
      let part = field;
      for (let above; (above = parentOf(part)) && !holds(above, main);) part = above;
      return part;
    });
}

/** The main landmark, its complementary neighbours, and whatever demands attention. */
function mainParts() {
  const landmarks = allIn(document, "main, aside, dialog, [role], [aria-modal], [popover]");
  const withRole = (/** @type {RegExp} */ roles) =>
    landmarks.filter((element) => roles.test(roleOf(element)) && isVisible(element));
  const [main] = withRole(/^main$/);
  if (!main) return null;
  const beside = withRole(/^complementary$/).filter((each) => parentOf(each) === parentOf(main));
  const floating = withRole(/^(dialog|alertdialog|alert|status|menu|listbox)$/);
  const popovers = landmarks.filter((element) => element.matches(":popover-open"));
  /** @type {Element[]} */
  const parts = [
    ...new Set([...floating, ...popovers, ...covers(), main, ...beside, ...formsBeside(main)]),
  ];
  return parts.filter((part) => !parts.some((other) => other !== part && holds(other, part)));
}

/**
 * @param {Element | null} scope
 * @param {boolean} full
 */
export function outline(scope, full) {
  /** @type {Row[]} */
  const rows = [];
  if (!document.documentElement) return rows;
  // Style can change in ways that nothing reports, so what is asked for is looked at afresh.
  const model = scope ? new Builder().modelOf(scope) : currentModel(true);
  const parts = !scope && !full && mainParts();
  for (const part of parts || []) {
    const nodes = nodesOf(part) ?? [];
    const isWhole = nodes.length === 1 && nodes[0].element === part;
    addRows(isWhole ? nodes[0] : new Builder().modelOf(part), 0, null, rows);
  }
  if (!parts) addRows(model, 0, null, rows);
  return parts ? rows.concat(regionsOutside(parts)) : rows;
}
