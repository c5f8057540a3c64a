// The page as it is rendered: through shadow roots and slots.

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** Elements with a click listener. @type {WeakSet<Element>} */
export const listening = new WeakSet();
/** Fields with a keypress listener, and lists with a keydown listener. @type {WeakSet<Element>} */
export const hearingKeypress = new WeakSet();
/** Fields that were given a secret. @type {WeakSet<Element>} */
export const masked = new WeakSet();
export const NOT_CONTENT = new Set(["script", "style", "noscript", "template", "head", "title"]);

/** The caller asked for something that this page does not have or allow. */
export class Refusal extends Error {}

/** @param {ShadowRoot} root */
export function noteShadowRoot(root) {
  closedRoots.set(root.host, root);
  forgetRoots();
}

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/** Finding shadow roots means visiting every element, so a page with none is not searched again. */
let hasNoRoots = false;
const additions = new MutationObserver(noteAdditions);

function forgetRoots() {
  hasNoRoots = false;
  additions.disconnect();
}

/** @param {MutationRecord[]} records */
function noteAdditions(records) {
  const addsElement = (/** @type {MutationRecord} */ { addedNodes }) =>
    [...addedNodes].some((each) => each instanceof Element);
  if (records.some(addsElement)) forgetRoots();
}

/**
 * `scope` and every shadow root beneath it.
 * @param {Element | Document} scope
 */
export function rootsIn(scope) {
  noteAdditions(additions.takeRecords());
  if (hasNoRoots && document.contains(scope)) return [scope];
  const roots = searchForRoots(scope);
  // The parser gives a root to an element that it has added already.
  if (scope === document && roots.length === 1 && document.readyState !== "loading") {
    hasNoRoots = true;
    additions.observe(document, { subtree: true, childList: true });
  }
  return roots;
}

/** @param {Element | Document} scope */
function searchForRoots(scope) {
  /** @type {(Element | Document | ShadowRoot)[]} */
  const roots = [scope];
  const own = scope instanceof Element && shadowOf(scope);
  if (own) roots.push(own);
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let node; (node = walker.nextNode());) {
      const shadow = shadowOf(/** @type {Element} */ (node));
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

/**
 * @param {Element | Document} scope
 * @param {string} css
 */
export function allIn(scope, css) {
  return rootsIn(scope).flatMap((root) => [...root.querySelectorAll(css)]);
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  const parent = node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/**
 * The parent as rendered, which for slotted content is its slot.
 * @param {Node} node
 */
export function renderedParentOf(node) {
  const parent = parentOf(node);
  const shadow = parent && parent === node.parentNode && shadowOf(parent);
  if (!shadow) return parent;
  const slots = [...shadow.querySelectorAll("slot")];
  return slots.find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * @param {Node} ancestor
 * @param {Node | null} node
 */
export function holds(ancestor, node) {
  while (node && node !== ancestor) node = renderedParentOf(node);
  return node !== null;
}

/**
 * @param {Element | null} element
 * @param {string} css
 */
export function nearest(element, css) {
  while (element && !element.matches(css)) element = parentOf(element);
  return element;
}

/**
 * @param {Element} element
 * @param {number} [most]
 * @returns {Node[]}
 */
export function renderedChildren(element, most = Infinity) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  const children = [];
  for (let node = (shadowOf(element) ?? element).firstChild; node; node = node.nextSibling) {
    if (children.push(node) >= most) break;
  }
  return children;
}

/**
 * Whether it is laid out and not hidden by style. Its size may still be nothing.
 * @param {Element} element
 * @param {boolean} [opaque] whether it must also not be fully transparent
 * @returns {boolean}
 */
export function isRendered(element, opaque = false) {
  if (element.checkVisibility({ visibilityProperty: true, opacityProperty: opaque })) return true;
  const boxless =
    element.matches("select option, select optgroup") ||
    getComputedStyle(element).display === "contents";
  const parent = boxless && renderedParentOf(element);
  return parent ? isRendered(parent, opaque) : false;
}

/**
 * The boxes that it paints in. A wrapper of no size has those of its content.
 * @param {Element} element
 * @returns {DOMRect[]}
 */
export function boxesOf(element) {
  const sized = (/** @type {DOMRect} */ box) => box.width > 0 && box.height > 0;
  const own = [...element.getClientRects()].filter(sized);
  if (own.length || getComputedStyle(element).overflow !== "visible") return own;
  for (const child of renderedChildren(element)) {
    const range = document.createRange();
    range.selectNodeContents(child);
    const inner = child instanceof Element ? boxesOf(child) : [...range.getClientRects()];
    if (inner.some(sized)) return inner.filter(sized);
  }
  return [];
}

/** @param {Element} element */
export function isVisible(element) {
  return isRendered(element) && (element.localName === "option" || boxesOf(element).length > 0);
}

/**
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; element && (inner = shadowOf(element)?.elementFromPoint(x, y)); element = inner) {
    if (inner === element || inner.getRootNode() !== shadowOf(element)) break;
  }
  return element;
}

export function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement);) element = inner;
  return element;
}

/** @param {string | null | undefined} text */
export function squeeze(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/**
 * @param {string} text
 * @param {number} length
 */
export function clip(text, length) {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

/**
 * Its opening tag, shortened, for error messages.
 * @param {Element} element
 */
export function tagOf(element) {
  const name = ["id", "class", "name"].find((each) => element.getAttribute(each));
  const value = name && clip(squeeze(element.getAttribute(name)), 40);
  const attribute = value ? ` ${name}=${value.includes(" ") ? JSON.stringify(value) : value}` : "";
  return `<${element.localName}${attribute}>`;
}

/**
 * The share of a box that the scrolling panes around its element leave on show.
 * @param {Element} element
 * @param {{left: number, top: number, right: number, bottom: number}} box
 */
export function withinPanes(element, { left, top, right, bottom }) {
  let { position } = getComputedStyle(element);
  for (let above = renderedParentOf(element); above; above = renderedParentOf(above)) {
    const style = getComputedStyle(above);
    if (position === "fixed" || above.matches("body, html")) break;
    if (position === "absolute" && style.position === "static") continue;
    position = style.position;
    if (style.overflow === "visible" || /^(inline|contents)$/.test(style.display)) continue;
    const pane = above.getBoundingClientRect();
    [left, right] = [Math.max(left, pane.left), Math.min(right, pane.right)];
    [top, bottom] = [Math.max(top, pane.top), Math.min(bottom, pane.bottom)];
  }
  return { left, top, right, bottom };
}

/**
 * Without the characters that only say where a line may break.
 * @param {string} text
 */
export function unbroken(text) {
  return text.replace(/[\u00ad\u200b\u2060]/g, "");
}

/** @param {Element} element */
export function isOnTop(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const hit = elementAt(x + width / 2, y + height / 2);
  return !hit || holds(element, hit);
}

/** Without a declared one, the page probably formats numbers as the browser does. */
export function pageLanguage() {
  return document.documentElement.lang || navigator.language;
}

/** By a handler or a pointer cursor of its own, whatever its role. @param {Element} element */
export function isClickable(element) {
  const pointsAt = (/** @type {Element | null} */ each) =>
    Boolean(each && getComputedStyle(each).cursor === "pointer");
  return (
    listening.has(element) ||
    element.hasAttribute("onclick") ||
    (pointsAt(element) && !pointsAt(parentOf(element)))
  );
}

/** Whether it lies off to the left, where no scrolling brings it back. @param {Element} element */
export function isOffPage(element) {
  let { right } = element.getBoundingClientRect();
  for (let above = parentOf(element); above && right <= 0; above = parentOf(above)) {
    const isReversed = getComputedStyle(above).direction === "rtl";
    right += above.scrollLeft + (isReversed ? above.scrollWidth - above.clientWidth : 0);
  }
  return right < 0;
}
