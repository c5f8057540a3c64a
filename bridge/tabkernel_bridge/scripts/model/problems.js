// What a page says is wrong: its validation messages and error banners.

import { ERROR_CANDIDATES, GOOD_NEWS, MARKED_INVALID } from "../conventions/words.js";
import { referredBy } from "../core/accname.js";
import { allIn, holds, isRendered, isVisible, nearest, parentOf, tagOf } from "../core/dom.js";
import { handleOf } from "../core/handles.js";
import { hintOf } from "../core/hints.js";
import { isBadge, isMarkedError } from "./messages.js";
import { excerptOf, writtenName } from "../core/names.js";
import { isUsable } from "../core/query.js";
import { isSecretField, roleOf } from "../core/roles.js";
import { ANY_FIELD } from "../core/surfaces.js";
import { raisedToasts } from "./toasts.js";

/**
 * `field` is null for a banner, and `handle` is 0 for one that has gone.
 * @typedef {{field: string | null, text: string, handle: number}} Problem
 */

// Far more than is shown, so that a secret in it can be blanked out before it is cut.
const PROBLEM_LENGTH = 1000;
const MOST_PROBLEMS = 100;
const MESSAGE_LEVELS = 6;
const ALERTS = "[role=alert], .alert-warning";
const MAYBE_ERRORS = `${ERROR_CANDIDATES}, ${ALERTS}`;
const NATIVE_FIELDS = ":is(input, select, textarea)";
const BLOCKED_FORM = "form:has(:is([type=submit], button:not([type])):disabled)";

/** A label before its field names it. One after it may be a message. @param {Element} element */
function isCaption(element) {
  const field = element instanceof HTMLLabelElement && element.control;
  return field && element.compareDocumentPosition(field) & Node.DOCUMENT_POSITION_FOLLOWING;
}

/** @param {Element} element */
function looksLikeError(element) {
  if (isCaption(element) || isBadge(element)) return false;
  return isMarkedError(element) || (element.matches(ALERTS) && !element.matches(GOOD_NEWS));
}

/** @param {Element} element */
function problemText(element) {
  const text = excerptOf(element, PROBLEM_LENGTH).replace(/^[×✕]\s*|\s*[×✕]$/g, "");
  return /\p{L}/u.test(text) ? text : "";
}

/** The outermost elements that are marked as errors and hold only a message. */
export function errorMessages() {
  const found = allIn(document, MAYBE_ERRORS)
    .filter(
      (each) =>
        looksLikeError(each) &&
        !each.matches(`html, body, main, tr, ${ANY_FIELD}`) &&
        !nearest(each, "a, button, [role=button], [role=menuitem], nav, label:not(.error)") &&
        !each.parentElement?.closest("pre, code, [contenteditable]") &&
        isVisible(each) &&
        // Routers announce each page's title in an alert of one pixel.
        each.getBoundingClientRect().width !== 1 &&
        !allIn(each, `${ANY_FIELD}, label:not(.error)`).length &&
        problemText(each),
    )
    .slice(0, MOST_PROBLEMS);
  return found.filter((each) => !found.some((other) => other !== each && holds(other, each)));
}

/**
 * What the browser's own validation says, once it has got in the user's way.
 * @param {Element} element
 */
function nativeComplaint(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  if (!field.matches(`${NATIVE_FIELDS}:invalid`)) return "";
  const isMet = field.matches(":user-invalid, :focus:not([autofocus])") && !field.form?.noValidate;
  if (!isMet && !field.matches(MARKED_INVALID) && !field.form?.matches(BLOCKED_FORM)) return "";
  // The message may quote a part of the value.
  const mayQuote = isSecretField(field) && field.validity.typeMismatch;
  return mayQuote ? `The value is not a valid ${field.type}.` : field.validationMessage;
}

/**
 * The messages that are tied to a field, or that share a wrapper with it alone.
 * @param {Element} field
 * @param {Element[]} messages
 */
function messagesFor(field, messages) {
  const shown = (/** @type {string} */ attribute) =>
    referredBy(field, attribute).filter((each) => isVisible(each) && problemText(each));
  const tied = shown("aria-errormessage");
  if (tied.length) return tied;
  const described = shown("aria-describedby");
  const marked = messages.filter((each) => described.some((other) => holds(other, each)));
  if (marked.length) return marked;
  const name = field.getAttribute("name");
  const isOther = (/** @type {Element} */ each) =>
    !holds(field, each) && !(name && each.getAttribute("name") === name) && isVisible(each);
  let above = parentOf(field);
  for (let level = 0; above && level < MESSAGE_LEVELS; level++, above = parentOf(above)) {
    const wrapper = above;
    if (wrapper.matches("form, main, body") || allIn(wrapper, ANY_FIELD).some(isOther)) break;
    const near = messages.filter((each) => holds(wrapper, each));
    if (near.length) return near;
  }
  // Of a field that the browser alone finds fault with, the description is only help.
  return field.matches(MARKED_INVALID) ? described : [];
}

function invalidFields() {
  const groups = new Set();
  return allIn(document, `${MARKED_INVALID}, ${NATIVE_FIELDS}:invalid`)
    .filter((each) => each.matches(`${ANY_FIELD}, [role=radiogroup], [role=group]`))
    .filter((each) => {
      // A hidden field that is invalid stops its form without any bubble.
      if (!nativeComplaint(each) && !(each.matches(MARKED_INVALID) && isUsable(each))) return false;
      const group = each.matches("[type=radio][name]") ? each.getAttribute("name") : each;
      return !groups.has(group) && groups.add(group);
    })
    .slice(0, MOST_PROBLEMS);
}

/** @returns {Problem[]} */
function problems() {
  const messages = errorMessages();
  /** @type {Element[]} */
  const told = [];
  const fields = invalidFields().map((field) => {
    const own = messagesFor(field, messages);
    told.push(...own);
    const native = nativeComplaint(field);
    const unseen = native && !isRendered(field) ? " The field is hidden." : "";
    return {
      field: writtenName(field, roleOf(field)) || hintOf(field) || tagOf(field),
      text: own.map(problemText).join(" ") || native + unseen,
      handle: handleOf(field),
    };
  });
  const banners = messages
    .filter((each) => !told.some((other) => holds(other, each) || holds(each, other)))
    .map((each) => ({ field: null, text: problemText(each), handle: handleOf(each) }));
  const gone = raisedToasts()
    .filter(({ element }) => !element.isConnected || !isVisible(element))
    .filter(({ element }) => [element, ...allIn(element, MAYBE_ERRORS)].some(looksLikeError))
    .map(({ text }) => ({ field: null, text, handle: 0 }));
  const isFirst = (
    /** @type {Problem} */ each,
    /** @type {number} */ at,
    /** @type {Problem[]} */ all,
  ) => all.findIndex(({ text }) => text === each.text) === at;
  return [...[...banners, ...gone].filter(isFirst), ...fields];
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const PROBLEMS = { problems };
