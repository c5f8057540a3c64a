// Messages that have no role or name, known by how they come: small, floating, and new.

import { isVisible, nearest, parentOf, renderedChildren, rootsIn } from "../core/dom.js";
import { excerptOf } from "../core/names.js";

const NOT_MESSAGES =
  "dialog, nav, header, form, input, select, textarea, [role=dialog], [role=alertdialog], [role=menu], [role=menuitem], [role=listbox], [role=option], [role=tooltip], [role=grid], [role=progressbar]";
const LONGEST_MESSAGE = 300;
const TALLEST_MESSAGE_PX = 220;
const MOST_MESSAGE_CONTROLS = 3;

/** @type {WeakSet<Element>} */
const knownMessages = new WeakSet();

/** @param {Element} element */
function floatsOverPage(element) {
  const { position, zIndex } = getComputedStyle(element);
  return (
    position === "fixed" ||
    (position === "absolute" && parentOf(element) === document.body && Number(zIndex) > 0)
  );
}

/**
 * New text beside old text is an update of a panel, unless the old is an earlier message.
 * @param {Element} element
 */
function fillsFloatingBox(element) {
  const path = [element];
  while (!floatsOverPage(path[0])) {
    const above = parentOf(path[0]);
    if (!above || above === document.body) return false;
    path.unshift(above);
  }
  const isNew = (/** @type {Node} */ each) =>
    each instanceof Element && (path.includes(each) || knownMessages.has(each));
  return path.slice(0, -1).every((each) => childrenWithText(each).every(isNew));
}

/** @param {Element} element */
function childrenWithText(element) {
  return renderedChildren(element, 20).filter(
    (child) =>
      (child instanceof Element ? isVisible(child) : child instanceof Text) && excerptOf(child, 1),
  );
}

/**
 * The nodes that a change may have put on show.
 * @param {MutationRecord} record
 * @returns {Node[]}
 */
export function revealedBy({ type, target, addedNodes, attributeName, oldValue }) {
  if (type === "childList") return [...addedNodes];
  if (!(target instanceof Element)) return [target];
  const [was, now] = [oldValue ?? "", target.getAttribute(attributeName ?? "") ?? ""];
  const lost = (/** @type {RegExp} */ pattern) => pattern.test(was) && !pattern.test(now);
  const gained = (/** @type {RegExp} */ pattern) => !pattern.test(was) && pattern.test(now);
  const isRevealed =
    attributeName === "style"
      ? lost(/display: ?none|visibility: ?hidden|opacity: ?0(;|$)/) ||
        gained(/display: ?(block|flex)|visibility: ?visible|opacity: ?1/)
      : attributeName === "hidden" ||
        attributeName === "open" ||
        lost(/hid|none|closed|opacity-0/) ||
        gained(/show|\bvisible|open|active/);
  return isRevealed ? [target] : [];
}

/**
 * The message that a new node is, or is all the text of.
 * @param {Node} node
 */
export function floatingMessage(node) {
  let message = node instanceof Element ? node : parentOf(node);
  if (!message?.isConnected || message.matches("html, body") || nearest(message, NOT_MESSAGES))
    return null;
  if (!(node instanceof Element) && childrenWithText(message).length > 1) return null;
  let floats = fillsFloatingBox(message);
  const wrappers = [message];
  for (
    let inner;
    (inner = childrenWithText(message)).length === 1 && inner[0] instanceof Element;
  ) {
    if (
      floats &&
      message.getBoundingClientRect().height <= TALLEST_MESSAGE_PX &&
      message.clientHeight
    )
      break;
    wrappers.push((message = inner[0]));
    floats ||= floatsOverPage(message);
  }
  if (!floats || !isVisible(message)) return null;
  const { width, height } = message.getBoundingClientRect();
  const text = excerptOf(message, LONGEST_MESSAGE);
  const inside = (/** @type {string} */ css) =>
    rootsIn(/** @type {Element} */ (message)).flatMap((root) => [...root.querySelectorAll(css)]);
  if (
    width <= 2 ||
    height > TALLEST_MESSAGE_PX ||
    !/\p{L}/u.test(text) ||
    text.length > LONGEST_MESSAGE
  )
    return null;
  if (
    nearest(message, `${NOT_MESSAGES}, a, button`) ||
    inside(NOT_MESSAGES).length ||
    inside("a, button, li").length > MOST_MESSAGE_CONTROLS
  )
    return null;
  for (const each of wrappers) knownMessages.add(each);
  return message;
}
