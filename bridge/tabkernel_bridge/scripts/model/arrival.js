// What a new page says first.

import { MESSAGE_MARKS } from "../conventions/words.js";
import { controlLines } from "./change_lines.js";
import { describe, quoted } from "./describe.js";
import { allIn, isVisible } from "../core/dom.js";
import { handleOf } from "../core/handles.js";
import { isMessage, messageLine } from "./messages.js";
import { excerptOf } from "../core/names.js";
import { innermost } from "../core/wording.js";

const OPENING_LENGTH = 120;
const MOST_MESSAGES = 3;
const MOST_IN_FRAME = 8;

/**
 * @param {string} css
 * @param {number} most
 */
function withText(css, most) {
  return allIn(document, css)
    .slice(0, most)
    .filter((each) => isVisible(each) && excerptOf(each, 1));
}

/** @param {Element[]} told */
function messages(told) {
  const found = withText(MESSAGE_MARKS, 30).filter(
    (each) =>
      isMessage(each) && !told.some((other) => other.contains(each) || each.contains(other)),
  );
  return innermost(found).slice(0, MOST_MESSAGES).map(messageLine);
}

/** The first heading is often the site's name, so one that the title begins with comes first. */
function pageHeading() {
  const headings = [...withText("h1", 10), ...withText("h2", 10)];
  return (
    headings.find((each) => document.title.startsWith(excerptOf(each, 40).slice(0, 40))) ??
    headings.find((each) => each.closest("main, [role=main]")) ??
    headings[0]
  );
}

/** @returns {import("./changes.js").Line[]} */
export function newPageLines() {
  const heading = pageHeading();
  const notable = [heading, withText("[role=alert], dialog[open], [role=dialog]", 10)[0]].filter(
    Boolean,
  );
  const lines = notable.map((each) => ({
    text: `appeared: ${describe(each)}`,
    handle: handleOf(each),
    error: isMessage(each) ? messageLine(each).error : "",
  }));
  const start = !lines.length && document.body && excerptOf(document.body, OPENING_LENGTH);
  return [
    { text: `new page: ${quoted(document.title || location.href)}`, handle: 0 },
    ...(start ? [{ text: `appeared: text ${quoted(start)}`, handle: 0 }] : lines),
    ...messages(notable),
    ...(window !== top && document.body ? controlLines(document.body, MOST_IN_FRAME) : []),
  ];
}

/** A page that has fetched its code, and shows nothing yet in the element that is meant for it. */
export function isUndrawnApp() {
  const { body } = document;
  return Boolean(
    window === top &&
    document.querySelector("script[src]") &&
    body?.querySelector(
      ":scope > :is(#root, #app, #main, #__next, #__nuxt, [id*=app], app-root)",
    ) &&
    !excerptOf(body, 1) &&
    !allIn(body, "img, canvas, video, iframe, input, button, textarea").some(isVisible),
  );
}
