// What a new page says first.

import { MESSAGE_MARKS } from "../conventions/words.js";
import { change, changeOf, controlsOf, messageOf } from "./changes.js";
import { currentModel } from "./current.js";
import { Builder } from "./tree.js";
import { allIn, clip, isVisible } from "../core/dom.js";
import { isError, isMessage, isSuccess } from "./messages.js";
import { excerptOf } from "../core/names.js";
import { innermost } from "../core/wording.js";

const OPENING_LENGTH = 70;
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
  return innermost(found).slice(0, MOST_MESSAGES).map(messageOf);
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

export function changesOfArrival() {
  const alert = withText("[role=alert], dialog[open], [role=dialog]", 10)[0];
  const notable = [pageHeading(), alert].filter(Boolean);
  const told = notable.map((each) => ({
    ...changeOf("appeared", new Builder().modelOf(each)),
    is_error: isMessage(each) && isError(each),
    is_success: each === alert && isSuccess(each),
  }));
  const { body } = document;
  const start = !told.length && body && clip(excerptOf(body, OPENING_LENGTH), OPENING_LENGTH);
  const controls = window !== top && body ? controlsOf(currentModel(), MOST_IN_FRAME) : {};
  const changes = [
    change("page", { name: clip(document.title || location.href, OPENING_LENGTH) }),
    ...(start ? [change("appeared", { role: "text", name: start })] : told),
    ...messages(notable),
  ];
  Object.assign(changes[changes.length - 1], controls);
  return { changes, content_changes: 0, is_new_view: false };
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
