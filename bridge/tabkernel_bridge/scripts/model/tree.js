// The page model: a tree of what a reader sees, from which every view of the page is made.
// Nodes never change. A new model shares with the last all that has stayed the same, so building
// it and comparing the two both cost what has changed.

import { MESSAGE_CLASS } from "../conventions/words.js";
import {
  NOT_CONTENT,
  isRendered,
  isVisible,
  listening,
  renderedChildren,
  squeeze,
} from "../core/dom.js";
import { NAMED_BY_CONTENT, nameOf } from "../core/names.js";
import {
  INTERACTIVE_ROLES,
  isEditingHost,
  isSecretField,
  roleOf,
  shownValue,
  statesOf,
} from "../core/roles.js";

/**
 * @typedef {object} PageNode
 * @property {Element} element for a text, the one that holds its start
 * @property {string} role "text" for a run of text, and "" for a box that means nothing by itself
 * @property {string} name
 * @property {string} value a field's, or a text's words
 * @property {string[]} states
 * @property {PageNode[]} children
 * @property {number} size how many texts and controls it is or holds
 * @property {boolean} hasControls
 * @property {number} bold how many of its texts are
 * @property {boolean} isStruck
 * @property {boolean} isFaded fully transparent
 * @property {boolean} isUnread hidden from screen readers, as the page behind a dialog is
 * @property {boolean} mayOmit it scrolls or draws, and so may hold more than its markup
 * @property {number} [hash] see diff.js
 *
 * @typedef {{nodes: PageNode[], context: number, elements: number}} Built
 */

// What an element inherits from those around it.
const [NAMED, UNDER_POINTER, IN_BUTTON, IN_LAYOUT_TABLE] = [1, 2, 4, 8];
const TRANSPARENT_ROLES = new Set(["", "code", "emphasis", "strong", "rowgroup", "caption"]);
export const CELL_ROLES = new Set(["cell", "gridcell", "columnheader", "rowheader"]);
const LEAF_TAGS = new Set(["input", "textarea", "img", "iframe", "frame", "progress", "meter"]);
const DEEPEST_ELEMENT = 600;
// A class that changes on a larger part, such as the body, seldom hides anything deep inside.
const LARGEST_RESTYLED = 4000;
/** @type {Record<string, string>} */
const STYLINGS = { b: "bold", strong: "bold", i: "italic", em: "italic", u: "underlined" };

/**
 * @param {Element} element
 * @param {string} role
 * @param {string} value
 * @returns {PageNode}
 */
function newNode(element, role, value) {
  return {
    element,
    role,
    name: "",
    value,
    states: [],
    children: [],
    size: value ? 1 : 0,
    hasControls: false,
    bold: 0,
    isStruck: false,
    isFaded: false,
    isUnread: false,
    mayOmit: false,
    hash: undefined,
  };
}

/** @param {PageNode} node */
export function isControl({ role, states }) {
  return (
    INTERACTIVE_ROLES.has(role) || states.includes("clickable") || states.includes("draggable")
  );
}

/** @param {Element} element */
export function fieldState(element) {
  const { checked, indeterminate } = /** @type {HTMLInputElement} */ (element);
  return `${checked} ${indeterminate} ${shownValue(element)}`;
}

export class Builder {
  /** @type {WeakMap<Element, Built>} */
  cache = new WeakMap();
  /** Those that have changed, or that hold one which has. @type {Set<Element>} */
  stale = new Set();
  /** Those whose whole content may look different. @type {Set<Element>} */
  restyled = new Set();
  /** Style can show and hide these without any mutation. @type {Map<Element, boolean>} */
  onShow = new Map();
  /** A script can set these without any. @type {Map<Element, string>} */
  fields = new Map();
  visited = 0;

  /** @param {Element} element */
  modelOf(element) {
    const root = newNode(element, "", "");
    adopt(root, this.build(element, 0, 0, false));
    this.stale.clear();
    this.restyled.clear();
    return root;
  }

  /**
   * One node, or for an inline element the texts and nodes that it adds to its parent.
   * @param {Element} element
   * @param {number} context
   * @param {number} nesting
   * @param {boolean} isForced
   * @returns {PageNode[]}
   */
  build(element, context, nesting, isForced) {
    const old = this.cache.get(element);
    if (old?.context === context && !isForced && !this.stale.has(element)) {
      this.visited += old.elements;
      return old.nodes;
    }
    const before = this.visited++;
    isForced ||= this.restyled.has(element) && (old?.elements ?? 0) < LARGEST_RESTYLED;
    const nodes = this.nodesOf(element, context, nesting, isForced);
    this.cache.set(element, { nodes, context, elements: this.visited - before });
    return nodes;
  }

  /**
   * @param {Element} element
   * @param {number} context
   * @param {number} nesting
   * @param {boolean} isForced
   */
  nodesOf(element, context, nesting, isForced) {
    const tag = element.localName;
    if (NOT_CONTENT.has(tag)) return [];
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === "none" && !isStyledToggle(element)) {
      if (tag !== "input" || element.getAttribute("type") !== "hidden")
        this.onShow.set(element, false);
      return [];
    }
    const visible = style.visibility === "visible";
    const isField = tag === "input" || tag === "select" || tag === "textarea";
    const isFaded = !isField && style.opacity === "0";
    if (isField) this.fields.set(element, fieldState(element));
    if (!visible || isFaded || this.onShow.has(element))
      this.onShow.set(element, isRendered(element, true));

    let role = visible ? roleOf(element) : "";
    if (tag === "table") context = (context & ~IN_LAYOUT_TABLE) | layoutOf(element, role);
    if (context & IN_LAYOUT_TABLE && /^(table|tr|td)$/.test(tag) && !element.role) role = "";
    const pointer = style.cursor === "pointer";
    const points = pointer && !(context & UNDER_POINTER);
    const control = element instanceof HTMLLabelElement ? element.control : null;
    const labels = control !== null && (isRendered(control) || isStyledToggle(control));
    const isDraggable = element.getAttribute("draggable") === "true";
    const mayBeClickable =
      visible &&
      !labels &&
      !(context & IN_BUTTON) &&
      !INTERACTIVE_ROLES.has(role) &&
      tag !== "body" &&
      tag !== "html" &&
      (points || isDraggable || listening.has(element) || element.hasAttribute("onclick"));
    const isPlain = TRANSPARENT_ROLES.has(role) && !mayBeClickable;
    // A cell's or row's name would only repeat what is listed under it.
    const byContent = NAMED_BY_CONTENT.has(role) && !CELL_ROLES.has(role) && role !== "row";
    const names = isPlain
      ? labels || tag === "legend" || tag === "caption"
      : byContent && !element.matches("[aria-label], [aria-labelledby]");
    const inner =
      (context & ~UNDER_POINTER) |
      (pointer ? UNDER_POINTER : 0) |
      (names ? NAMED : 0) |
      (tag === "button" ? IN_BUTTON : 0); // Only a real button cannot hold other things to click.
    const isInline = (display === "inline" && tag !== "br") || display === "contents";
    const isEditor = role === "textbox" && isEditingHost(element);
    const isLeaf = LEAF_TAGS.has(tag) || role === "img" || isEditor || isSecretField(element);
    const content =
      isLeaf || (!isInline && style.contentVisibility === "hidden")
        ? []
        : this.contentOf(element, visible ? style : null, inner, nesting, isForced);
    const isUnread = element.getAttribute("aria-hidden") === "true";
    const isStruck = content.length > 0 && style.textDecorationLine === "line-through";
    const isTicked = element.classList.contains("checked");
    const isMarked =
      isTicked || tag === "a" || MESSAGE_CLASS.test(element.getAttribute("class") ?? "");
    if (isPlain && isInline && !(isUnread || isFaded || isStruck || isMarked)) return content;

    const node = newNode(element, "", "");
    adopt(node, content);
    Object.assign(node, { isFaded, isUnread, isStruck: isStruck || node.isStruck });
    node.mayOmit = visible && (!isInline || tag === "canvas") && mayOmit(element, style, node.size);
    if (isPlain) return [Object.assign(node, { states: isTicked ? ["class=checked"] : [] })];
    node.name = nameOf(element, role, byContent);
    node.states = statesOf(element, role);
    node.value = role === "link" ? "" : squeeze(shownValue(element));
    // A listener on a container of controls is delegation, not a thing to click.
    const isDrawnToggle = !role && !node.name && !node.size && isTick(element);
    if (mayBeClickable && !isDrawnToggle && (points || !node.hasControls))
      node.states.push(isDraggable ? "draggable" : "clickable");
    if (!isDrawnToggle && (role || node.name || node.states.length)) node.role = role || "generic";
    if (isEditor) node.children = stylingsIn(element);
    node.hasControls ||= isControl(node);
    if (tag === "select" || isEditor) node.size = 1;
    else if (node.name || node.value || isControl(node) || LEAF_TAGS.has(tag)) node.size ||= 1;
    return [node];
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration | null} style null if its own text is not on show
   * @param {number} context
   * @param {number} nesting
   * @param {boolean} isForced
   */
  contentOf(element, style, context, nesting, isForced) {
    if (nesting > DEEPEST_ELEMENT) return [newNode(element, "text", element.textContent ?? "")];
    const isFolded = element.localName === "details" && !element.hasAttribute("open");
    /** @type {PageNode[]} */
    const content = [];
    for (const child of renderedChildren(element)) {
      if (isFolded && child.nodeName !== "SUMMARY") continue;
      if (child instanceof Element) {
        for (const each of this.build(child, context, nesting + 1, isForced)) content.push(each);
      } else if (child instanceof Text && style) {
        const isBlank = !/\S/.test(child.data);
        if (isBlank && content.at(-1)?.role !== "text" && style.display !== "inline") continue;
        const text = newNode(element, "text", context & NAMED ? "" : child.data);
        text.bold = +(!isBlank && Number(style.fontWeight) >= 600);
        content.push(text);
      }
    }
    return content;
  }
}

/**
 * Gives a node its children, with each run of text joined.
 * @param {PageNode} parent
 * @param {PageNode[]} content
 */
function adopt(parent, content) {
  let run = /** @type {PageNode | null} */ (null);
  const endRun = () => {
    if (run && (run.value = squeeze(run.value))) {
      parent.size += run.size = 1;
      parent.children.push(run);
    }
    run = null;
  };
  for (const each of content) {
    parent.bold += each.bold;
    if (each.role === "text") {
      if (!run?.value.trim()) run = newNode(each.element, "text", "");
      run.value += each.value;
      continue;
    }
    endRun();
    parent.children.push(each);
    parent.size += each.size;
    parent.hasControls ||= each.hasControls && !each.isUnread;
    parent.isStruck ||= each.isStruck;
  }
  endRun();
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {number} size
 */
function mayOmit(element, style, size) {
  if (element.localName === "canvas" || element.hasAttribute("aria-rowcount")) return true;
  return size > 2 && /auto|scroll/.test(style.overflowY);
}

/** Whether a table only lays the page out. @type {(table: Element, role: string) => number} */
function layoutOf(table, role) {
  const { rows, tHead, caption } = /** @type {HTMLTableElement} */ (table);
  const isData = table.role || tHead || caption || rows[0]?.querySelector(":scope > th");
  return !role || (!isData && table.querySelector("table")) ? IN_LAYOUT_TABLE : 0;
}

/** So that an editor's formatting shows as a change. @param {Element} editor */
function stylingsIn(editor) {
  const styled = [...editor.querySelectorAll(Object.keys(STYLINGS).join())].slice(0, 100);
  return styled.map((each) => ({
    ...newNode(each, STYLINGS[each.localName], squeeze(each.textContent)),
    isUnread: true,
  }));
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

/**
 * The node and all below it that a test does not stop at, in page order.
 * @param {PageNode} node
 * @param {(node: PageNode) => unknown} [stopsAt]
 */
export function* below(node, stopsAt = () => false) {
  const pending = [node];
  for (let next; (next = pending.pop());) {
    if (next.isFaded) continue;
    yield next;
    if (next.element.localName === "select" || stopsAt(next)) continue;
    for (let at = next.children.length; at--;) pending.push(next.children[at]);
  }
}

/**
 * The children that are rows of a list: those of a make that repeats, with more than one part.
 * @param {PageNode} parent
 */
export function itemsOf({ children, role }) {
  const parts = role === "row" ? [] : children.filter((each) => each.size > 1);
  const makes = Map.groupBy(parts, ({ role, element }) =>
    /^(row|listitem|option|treeitem|article)$/.test(role)
      ? role
      : `${role} ${element.localName} ${element.firstElementChild?.localName}`,
  );
  const lists = [...makes].filter(([make, all]) => all.length > 2 || !make.includes(" "));
  return new Set(lists.flatMap(([, all]) => all));
}
