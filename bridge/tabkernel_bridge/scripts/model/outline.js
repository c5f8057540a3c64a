// The page as a flat list of rows, which the session turns into a snapshot.

import {
  NOT_CONTENT,
  allIn,
  elementAt,
  holds,
  isRendered,
  isVisible,
  listening,
  nearest,
  parentOf,
  renderedChildren,
  squeeze,
} from "../core/dom.js";
import { hintStates } from "./describe.js";
import { handleOf } from "../core/handles.js";
import { NAMED_BY_CONTENT, nameOf } from "../core/names.js";
import { regionsOutside, undrawnIn } from "./omissions.js";
import {
  INTERACTIVE_ROLES,
  isEditingHost,
  isSecretField,
  roleOf,
  shownValue,
  statesOf,
} from "../core/roles.js";
import { codeEditorOf } from "../core/surfaces.js";

/**
 * Depth, role, name, states, handle, text and URL.
 * @typedef {[number, string, string, string[], number, string, string]} Row
 */

// They add nothing to an outline, so their content goes to the parent.
const TRANSPARENT_ROLES = new Set(["", "code", "emphasis", "strong", "rowgroup", "caption"]);
const CELL_ROLES = new Set(["cell", "gridcell", "columnheader", "rowheader"]);
const LEAF_TAGS = new Set(["input", "textarea", "img", "iframe", "frame", "progress", "meter"]);
const DEEPEST_ELEMENT = 600;

class Outliner {
  /** @type {Row[]} */
  rows = [];
  text = "";
  controls = 0;
  buttonsAround = 0;

  /** @param {number} depth */
  endText(depth) {
    const text = this.text && squeeze(this.text);
    if (text) this.rows.push([depth, "text", "", [], 0, text, ""]);
    this.text = "";
  }

  /**
   * @param {Element} element
   * @param {number} depth in the outline
   * @param {number} nesting in the document
   * @param {boolean} named whether its text is already in the name of an ancestor or a field
   * @param {boolean} underPointer whether its parent has the pointer cursor
   */
  visit(element, depth, nesting, named, underPointer) {
    const tag = element.localName;
    if (NOT_CONTENT.has(tag) || element.getAttribute("aria-hidden") === "true") return;
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === "none" && !isStyledToggle(element)) return;
    const visible = style.visibility === "visible";
    const pointer = style.cursor === "pointer";
    const inline = (display === "inline" && tag !== "br") || display === "contents";
    const role = visible ? roleOf(element) : "";
    const control = element instanceof HTMLLabelElement ? element.control : null;
    const labels = control !== null && (isRendered(control) || isStyledToggle(control));
    const handled = listening.has(element) || element.hasAttribute("onclick");
    const mayBeClickable =
      visible &&
      !labels &&
      !this.buttonsAround &&
      !INTERACTIVE_ROLES.has(role) &&
      tag !== "body" &&
      (handled || (pointer && !underPointer) || element.getAttribute("draggable") === "true");

    /**
     * @param {number} childDepth
     * @param {boolean} childNamed
     */
    const visitChildren = (childDepth, childNamed) => {
      if (nesting > DEEPEST_ELEMENT) {
        this.text += element.textContent;
        return;
      }
      const folded = tag === "details" && !element.hasAttribute("open");
      if (!inline && style.contentVisibility === "hidden") return;
      for (const child of renderedChildren(element)) {
        if (folded && child.nodeName !== "SUMMARY") continue;
        if (child instanceof Element)
          this.visit(child, childDepth, nesting + 1, childNamed, pointer);
        else if (child instanceof Text && visible && !childNamed) this.text += child.data;
      }
      if (!inline && visible) this.noteUndrawn(element, style, childDepth);
    };

    if (TRANSPARENT_ROLES.has(role) && !mayBeClickable) {
      if (!inline) this.endText(depth);
      visitChildren(depth, named || labels || tag === "legend" || tag === "caption");
      if (!inline) this.endText(depth);
      return;
    }

    this.endText(depth);
    // A cell's or row's name would only repeat what is listed under it.
    const byContent = NAMED_BY_CONTENT.has(role) && !CELL_ROLES.has(role) && role !== "row";
    const name = nameOf(element, role, byContent);
    const url = role === "link" ? (element.getAttribute("href") ?? "") : "";
    const value = role === "link" ? "" : squeeze(shownValue(element)) || editorNote(element, role);
    /** @type {Row} */
    const row = [
      depth,
      role || "generic",
      name,
      statesOf(element, role),
      handleOf(element),
      value,
      url,
    ];
    const position = this.rows.push(row);
    const controlsBefore = this.controls;
    const isButton = tag === "button";
    const isEditor = role === "textbox" && isEditingHost(element);
    if (!LEAF_TAGS.has(tag) && role !== "img" && !isEditor && !isSecretField(element)) {
      // Only a real button cannot hold other things to click.
      this.buttonsAround += +isButton;
      visitChildren(depth + 1, named || (byContent && !hasOwnLabel(element)));
      this.buttonsAround -= +isButton;
      this.endText(depth + 1);
    }
    if (tag === "canvas") this.noteUndrawn(element, style, depth + 1);
    // A listener on a container of controls is delegation, not a thing to click.
    if (mayBeClickable && ((pointer && !underPointer) || this.controls === controlsBefore)) {
      row[3].push(element.getAttribute("draggable") === "true" ? "draggable" : "clickable");
      this.controls++;
    }
    if (INTERACTIVE_ROLES.has(role)) this.controls++;
    if (!name && this.controls > controlsBefore) this.addHint(element, row, position);
    // Wrappers for a tooltip or a menu each repeat the button inside.
    const sameAs = (/** @type {Row} */ other) => `${other.slice(1, 4)}` === `${row.slice(1, 4)}`;
    if (role === "button" && this.rows.length === position + 1 && sameAs(this.rows[position]))
      this.rows.pop();
    const isDrawnToggle = !role && !name && this.rows.length === position && isTick(element);
    if (isDrawnToggle) this.rows.pop();
    else if (role || name || row[3].length) this.foldLoneText(row, position);
    else this.unwrap(position);
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {number} depth
   */
  noteUndrawn(element, style, depth) {
    const row = undrawnIn(element, style, depth);
    if (!row) return;
    this.endText(depth);
    this.rows.push(row);
  }

  /**
   * @param {Element} element
   * @param {Row} row
   * @param {number} position of its first child
   */
  addHint(element, row, position) {
    const isWordless = () =>
      row[3].includes("clickable") &&
      this.rows.length - position < 3 &&
      !this.rows
        .slice(position)
        .some((each) => each[2] || each[5] || INTERACTIVE_ROLES.has(each[1]));
    if (INTERACTIVE_ROLES.has(row[1]) || isWordless()) row[3].push(...hintStates(element));
  }

  /** @param {number} position of the first child of a row that turned out to mean nothing */
  unwrap(position) {
    this.rows.splice(position - 1, 1);
    for (let index = position - 1; index < this.rows.length; index++) this.rows[index][0]--;
  }

  /**
   * @param {Row} row
   * @param {number} position of its first child
   */
  foldLoneText(row, position) {
    const children = this.rows.length - position;
    if (children === 1 && this.rows[position][1] === "text" && !row[5]) {
      const text = /** @type {Row} */ (this.rows.pop())[5];
      if (!row[2] && CELL_ROLES.has(row[1])) row[2] = text;
      else if (text !== row[2]) row[5] = text;
    } else if (!children && !row[2] && !row[3].length && EMPTY_IS_NOISE.has(row[1])) {
      this.rows.pop();
    }
  }
}

/**
 * A code editor's input is empty, whatever the editor holds.
 * @param {Element} element
 * @param {string} role
 */
function editorNote(element, role) {
  return role === "textbox" && codeEditorOf(element) ? "(smart.read(ref) gives its text)" : "";
}

const EMPTY_IS_NOISE = new Set(["paragraph", "generic", "list", "listitem", "group", "form"]);

/** @param {Element} element */
function hasOwnLabel(element) {
  return element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");
}

/** @param {Element} element */
function isStyledToggle(element) {
  if (!(element instanceof HTMLInputElement) || !/^(checkbox|radio|file)$/.test(element.type)) {
    return false;
  }
  return [...(element.labels ?? [])].some(isVisible);
}

/** The drawn twin of a checkbox or radio button. @param {Element} element */
function isTick(element) {
  return Boolean(element.previousElementSibling?.matches("[type=checkbox], [type=radio]"));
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
  const body = document.body ?? document.documentElement;
  const outliner = new Outliner();
  const parts = !scope && !full && mainParts();
  for (const part of scope ? [scope] : parts || (body ? [body] : [])) {
    outliner.visit(part, 0, 0, false, false);
    outliner.endText(0);
  }
  return parts ? outliner.rows.concat(regionsOutside(parts)) : outliner.rows;
}
