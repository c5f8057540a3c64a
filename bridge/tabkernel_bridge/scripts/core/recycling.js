// Notices when a list reuses a row's elements for another item. An edit changes a part of one row.
// Reuse takes away the text that told the row from its neighbours, and changes more than that row.

import { parentOf } from "./dom.js";

/**
 * @typedef {object} Look
 * @property {WeakRef<Element>} row
 * @property {string[]} texts
 * @property {string[]} typed those of `texts` that are the values of fields
 *
 * @typedef {object} Tenancy one item's use of a row's element
 * @property {Look} look
 * @property {Look[]} neighbours
 * @property {string} id
 * @property {string} place
 * @property {Tenancy | null} outer that of the row around it
 */

const LIST_ROWS =
  "tr, li, [role=row], [role=listitem], [role=option], [role=treeitem], [aria-posinset]";
const NEVER_ROWS =
  "td, th, [role=gridcell], [role=cell], span, p, label, input, section, dl, dt, dd, svg *, [role=slider]";
const ITEM_IDS = ["data-id", "data-key", "data-row-key", "data-row-id", "row-id"];
const ITEM_PLACES = [
  "aria-rowindex",
  "aria-posinset",
  "data-index",
  "data-row-index",
  "aria-colindex",
];
const NEIGHBOURS_EACH_WAY = 3;
const MOST_NODES_OF_A_ROW = 80;

/** @type {WeakMap<Element, Tenancy>} */
const tenancies = new WeakMap();
/** The page cannot change within one task, so each element is looked at once in it. */
const thisTask = {
  /** @type {Map<Element, Tenancy | null>} */
  tenancies: new Map(),
  /** @type {Map<Element, Look>} */
  looks: new Map(),
};

/**
 * @param {Element} one
 * @param {Element | null} other
 */
function isSameMake(one, other) {
  return (
    other?.localName === one.localName &&
    other.firstElementChild?.localName === one.firstElementChild?.localName &&
    (one.classList[0] === other.classList[0] ||
      [...one.classList].some((name) => other.classList.contains(name)))
  );
}

/** @param {Element} element */
function placeInList(element) {
  const { top = "", transform = "" } = /** @type {HTMLElement} */ (element).style ?? {};
  return ITEM_PLACES.map((name) => element.getAttribute(name) ?? "").join("") + top + transform;
}

/** @param {Element} element */
function isListRow(element) {
  if (element.hasAttribute("aria-colindex") || element.matches(LIST_ROWS)) return true;
  const { previousElementSibling: before, nextElementSibling: after } = element;
  if ((!before && !after) || element.matches(NEVER_ROWS)) return false;
  const others = [before, after, before?.previousElementSibling, after?.nextElementSibling];
  if (element.firstElementChild?.matches("[role=slider]")) return false; // One handle of a range.
  const alike = others.filter((other) => isSameMake(element, other ?? null)).length;
  if (!alike || placeInList(element)) return alike > 0;
  return element.localName !== "button" && alike >= (element.childNodes.length > 1 ? 1 : 2);
}

/** @param {Element} row */
function lookOf(row) {
  let look = thisTask.looks.get(row);
  if (look) return look;
  thisTask.looks.set(row, (look = { row: new WeakRef(row), texts: [], typed: [] }));
  const walker = document.createTreeWalker(
    row.shadowRoot ?? row,
    NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT,
  );
  for (let left = MOST_NODES_OF_A_ROW, node; left-- && (node = walker.nextNode());) {
    if (node instanceof Text) {
      // A framework writes "Row {n}" as two nodes.
      const joined = node.previousSibling instanceof Text ? "" : node.wholeText.trim();
      if (joined) look.texts.push(joined);
    } else if (node instanceof HTMLInputElement && node.type === "text" && node.value) {
      look.texts.push(node.value);
      look.typed.push(node.value);
    }
  }
  return look;
}

/** @param {Element} row */
function neighbourLooks(row) {
  const looks = [];
  for (const way of /** @type {const} */ (["previousElementSibling", "nextElementSibling"])) {
    for (let at = row[way], n = 0; at && n < NEIGHBOURS_EACH_WAY; at = at[way], n++) {
      if (at.localName === row.localName) looks.push(lookOf(at));
    }
  }
  return looks;
}

/**
 * The texts that no other row had, and the first of them that is more than a row number.
 * @param {Look} look
 * @param {Look[]} all
 */
function distinguishing(look, all) {
  const own = look.texts.filter((text) =>
    all.every((other) => other === look || !other.texts.includes(text)),
  );
  return { own, label: own.find((text) => /\p{L}|.../u.test(text)) ?? own.at(0) };
}

/** @param {Look} look */
function textsNow(look) {
  const row = look.row.deref();
  return row?.isConnected ? lookOf(row).texts : [];
}

/**
 * @param {Tenancy} was
 * @param {Omit<Tenancy, "outer">} now
 * @param {Element} row
 */
function showsAnotherItem(was, now, row) {
  const { texts } = now.look;
  if (texts.join("\n") === was.look.texts.join("\n")) return false;
  const hasMoved = was.place !== now.place;
  if (row.hasAttribute("aria-colindex") && !row.matches(LIST_ROWS)) return hasMoved;
  const all = [was.look, ...was.neighbours];
  const { own, label } = distinguishing(was.look, all);
  if (label === undefined) return hasMoved || was.id !== now.id;
  // A new item gets its lasting id when it is saved, so an id alone does not tell.
  if (texts.includes(label)) return false;
  if (was.id !== now.id) return true;
  const kept = own.filter((text) => texts.includes(text));
  if (kept.join("").length * 2 > own.join("").length) return false;
  if (hasMoved || now.neighbours.some((other) => other.texts.includes(label))) return true;
  const lostLabels = was.neighbours.flatMap((other) => {
    const theirs = distinguishing(other, all).label;
    return theirs === undefined || textsNow(other).includes(theirs) ? [] : [theirs];
  });
  if (lostLabels.some((theirs) => texts.includes(theirs))) return true;
  // Another page of the list, or another order. Figures and fields may all change at once, though.
  const isName = own.some((text) => /\p{L}/u.test(text) && !was.look.typed.includes(text));
  const isWholeList =
    lostLabels.length >= (row.matches(LIST_ROWS) ? 1 : 2) &&
    lostLabels.length * 2 > was.neighbours.length;
  return isName && isWholeList && !kept.some((text) => /\p{L}/u.test(text));
}

/**
 * @param {Element} row
 * @param {Tenancy | null} outer
 */
function renewTenancy(row, outer) {
  const was = tenancies.get(row);
  const now = {
    look: lookOf(row),
    neighbours: row.hasAttribute("aria-colindex") ? [] : neighbourLooks(row),
    id: ITEM_IDS.map((name) => row.getAttribute(name) ?? "").join(""),
    place: placeInList(row),
  };
  // A row that is blank for a moment is still compared with what it showed.
  if (was && !showsAnotherItem(was, now, row))
    return Object.assign(was, now.look.texts.length ? now : {}, { outer });
  const tenancy = { ...now, outer };
  tenancies.set(row, tenancy);
  return tenancy;
}

/**
 * @param {Element | null} element
 * @returns {Tenancy | null}
 */
function innermostTenancy(element) {
  if (!element) return null;
  let tenancy = thisTask.tenancies.get(element);
  if (tenancy === undefined) {
    const outer = innermostTenancy(parentOf(element));
    tenancy = isListRow(element) ? renewTenancy(element, outer) : outer;
    thisTask.tenancies.set(element, tenancy);
  }
  return tenancy;
}

function rememberForThisTask() {
  if (thisTask.tenancies.size || thisTask.looks.size) return;
  queueMicrotask(() => {
    thisTask.tenancies.clear();
    thisTask.looks.clear();
  });
}

/**
 * The items that the rows around an element show now.
 * @param {Element} element
 */
export function tenanciesOf(element) {
  rememberForThisTask();
  const found = [];
  for (let each = innermostTenancy(element); each; each = each.outer) found.push(each);
  return found;
}

/** @param {Tenancy[]} earlier what `tenanciesOf` gave */
export function isRecycled(earlier) {
  if (earlier.length) rememberForThisTask();
  return earlier.some((tenancy) => {
    const row = tenancy.look.row.deref();
    if (!row?.isConnected) return false;
    // The last row of a list that has shrunk no longer looks like one.
    const now =
      thisTask.tenancies.has(row) && isListRow(row)
        ? tenancies.get(row)
        : renewTenancy(row, tenancy.outer);
    return now !== tenancy;
  });
}
