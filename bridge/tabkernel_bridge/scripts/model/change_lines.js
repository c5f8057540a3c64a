// What an action changed, in a few lines with the weightiest first.

import { MESSAGE_MARKS } from "../conventions/words.js";
import { CONTROLS, describe, quoted } from "./describe.js";
import { allIn, holds, isVisible, nearest, parentOf, squeeze } from "../core/dom.js";
import { handleOf } from "../core/handles.js";
import { isMarkedError, isMessage, messageLine } from "./messages.js";
import { excerptOf } from "../core/names.js";
import { INTERACTIVE_ROLES, roleOf } from "../core/roles.js";
import { OPEN_DIALOGS } from "./scene.js";
import { ANY_FIELD } from "../core/surfaces.js";
import { innermost } from "../core/wording.js";

/**
 * @typedef {import("./changes.js").Line} ChangeLine
 * @typedef {{rank: number, kind: string, element: Element | null, lines: () => ChangeLine[]}} Change
 */

const RANK = { error: 0, popUp: 1, message: 2, controls: 3, rest: 4, went: 5 };
const MENU_ROLES = "[role=menu], [role=listbox]:not(select)";
const MOST_CHANGE_LINES = 8;
const MOST_OF_A_RANK = 4;
const MOST_CHOICES = 10;
const MOST_RANKED = 60;
const TEXT_LENGTH = 70;
const CAPTION_LENGTH = 40;
/** @type {Record<string, string>} */
const STYLINGS = { b: "bold", strong: "bold", i: "italic", em: "italic", u: "underlined" };

/**
 * @param {string} kind
 * @param {Element} element
 * @returns {ChangeLine}
 */
function lineFor(kind, element, length = TEXT_LENGTH) {
  const styling = element.matches(":read-write") && STYLINGS[element.localName];
  const words = describe(element, length).replace(/^\w+/, (role) => styling || role);
  const isCleared =
    kind === "changed" && /^(checkbox|switch)\b/.test(words) && !words.includes("[checked");
  return { text: `${kind}: ${words}${isCleared ? " [unchecked]" : ""}`, handle: handleOf(element) };
}

/** A field far off the screen, for robots or for the browser's autofill. @param {Element} field */
function isDecoy(field) {
  const isFarOff = (/** @type {Element} */ each) => {
    const { top, left } = getComputedStyle(each);
    return parseFloat(top) < -999 || parseFloat(left) < -999;
  };
  const isPlain = field.matches("input:not([role], [type=checkbox], [type=radio], [type=file])");
  return isPlain && isFarOff(field.parentElement ?? field);
}

/** @param {Element} root */
function holdsFields(root) {
  return !root.querySelector("[role=row]") && allIn(root, ANY_FIELD).length > 0;
}

/** @param {Element} container */
function controlsIn(container) {
  const all = allIn(container, `${CONTROLS}, a`)
    .slice(0, 300)
    .filter((each) => INTERACTIVE_ROLES.has(roleOf(each)))
    .filter((each) => !each.matches(MENU_ROLES) && isVisible(each) && !isDecoy(each));
  // A menu's item often holds a link that says the same.
  return all.filter(
    (each) =>
      !(each.matches("a") && all.includes(/** @type {Element} */ (each.parentElement))) &&
      !(roleOf(each) === "button" && each.parentElement?.matches("button, [role=button]")),
  );
}

/**
 * @param {Element} container
 * @param {number} most
 * @returns {ChangeLine[]}
 */
export function controlLines(container, most) {
  const controls = most ? controlsIn(container) : [];
  // A dialog's own buttons come last.
  const last = container.matches(OPEN_DIALOGS) && controls.length > most ? controls.slice(-3) : [];
  const shown = [...controls.slice(0, most - last.length), ...last];
  const lines = shown.map((each) => ({ text: `  ${describe(each, 40)}`, handle: handleOf(each) }));
  const more = controls.length - shown.length;
  return more ? [...lines, { text: `  ${more} more: smart.overview(ref)`, handle: 0 }] : lines;
}

/**
 * @param {Element} root
 * @param {string} css
 */
function atOrIn(root, css) {
  return [...(root.matches(css) ? [root] : []), ...allIn(root, css).slice(0, 20)];
}

/**
 * @param {Element} element
 * @returns {Change}
 */
function messageChange(element) {
  // The count on a message that is shown again says nothing by itself.
  const around =
    !/\p{L}/u.test(excerptOf(element, 20)) && nearest(parentOf(element), MESSAGE_MARKS);
  if (around && isMessage(around)) return messageChange(around);
  const isError = Boolean(messageLine(element).error);
  const line =
    roleOf(element) && !isError ? lineFor("appeared", element, 120) : messageLine(element);
  const isAlert = isError || nearest(element, "[role=alert]");
  const lines = () => [line, ...controlLines(element, 2).filter(({ text }) => text !== "  button")];
  return { rank: isAlert ? RANK.error : RANK.message, kind: "appeared", element, lines };
}

/**
 * The messages and pop-ups in what has appeared, and the thing itself if it is more than those.
 * @param {Element} root
 * @param {number} siblings
 * @param {boolean} isForm whether it is one of the few that hold fields
 * @returns {Change[]}
 */
function arrivalsIn(root, siblings, isForm) {
  const marked = atOrIn(root, MESSAGE_MARKS).filter(isMessage);
  const whole = marked.filter((each) => each.matches("[role=alert], [role=status]"));
  const messages = innermost(
    marked.filter((each) => !whole.some((w) => w !== each && holds(w, each))),
  );
  const wrapper = !messages.length && nearest(root, MESSAGE_MARKS);
  if (wrapper && isMessage(wrapper) && !excerptOf(wrapper, 300)[300]) messages.push(wrapper);
  const found = atOrIn(root, `${OPEN_DIALOGS}, ${MENU_ROLES}`).filter(isVisible);
  const list =
    !found.length && root.matches("[role=option], [role^=menuitem]") && nearest(root, MENU_ROLES);
  const popUps = list
    ? [list]
    : found.filter((each) => !found.some((o) => o !== each && holds(o, each)));
  const floats = siblings <= 3 && /absolute|fixed/.test(getComputedStyle(root).position);
  const isTold = [...messages, ...popUps].some(
    (each) => holds(each, root) || excerptOf(each, 200).length >= excerptOf(root, 200).length - 2,
  );
  const hasControls = root.matches(CONTROLS) ? INTERACTIVE_ROLES.has(roleOf(root)) : false;
  const ownRank =
    hasControls || root.querySelector("a[href], button, input, select, textarea")
      ? floats
        ? RANK.popUp
        : RANK.controls
      : RANK.rest;
  /** @type {(element: Element, rank: number, most: number) => Change} */
  const change = (element, rank, most) => ({
    rank,
    kind: "appeared",
    element,
    lines() {
      const controls = controlLines(element, most);
      const length = element.matches(OPEN_DIALOGS)
        ? 120
        : controls.length > 3
          ? CAPTION_LENGTH
          : TEXT_LENGTH;
      return [lineFor("appeared", element, element.matches(MENU_ROLES) ? 0 : length), ...controls];
    },
  });
  // A form is there to be filled in, and each field that is not listed would cost a look.
  const most = floats || isForm ? MOST_CHOICES : siblings > 2 ? 0 : 4;
  return [
    ...messages.map(messageChange),
    ...popUps.map((each) => change(each, RANK.popUp, MOST_CHOICES)),
    ...(isTold ? [] : [change(root, ownRank, most)]),
  ];
}

/**
 * @param {[Element, string]} rewording an element, and the text that it had
 * @returns {Change}
 */
function rewordingOf([element, old]) {
  const was = element.matches(":read-write") ? "" : squeeze(old); // An editor moves text about.
  const message = nearest(element, MESSAGE_MARKS);
  const says = message && isMessage(message) && !excerptOf(message, 300)[300];
  if (says && isMarkedError(message)) return messageChange(message);
  const lines = () => {
    if (was && !excerptOf(element, 1)) return [{ text: `went: text ${quoted(was)}`, handle: 0 }];
    const line = lineFor(
      old.trim() || element.childNodes.length > 1 ? "changed" : "appeared",
      element,
    );
    return [{ ...line, text: line.text + (was && ` (was ${quoted(was, 30)})`) }];
  };
  return { rank: says ? RANK.message : RANK.rest, kind: "changed", element, lines };
}

/**
 * @param {Element} element that has gone
 * @param {(element: Element) => boolean} wasShown
 */
function formerText(element, wasShown) {
  return [...element.querySelectorAll("*")]
    .slice(0, 100)
    .filter((each) => !wasShown(each))
    .reduce(
      (text, each) => squeeze(text.replace(excerptOf(each, 200), "")),
      excerptOf(element, 200),
    );
}

/** @param {EventTarget} target */
function scrollLine(target) {
  const inner = target instanceof Element;
  const { scrollTop, scrollLeft, scrollHeight, clientHeight } = inner
    ? target
    : (document.scrollingElement ?? document.documentElement);
  const across = scrollLeft ? `x=${Math.round(scrollLeft)}, ` : "";
  const text = `scrolled: to ${across}y=${Math.round(scrollTop)} of ${scrollHeight - clientHeight}`;
  return { text, handle: inner ? handleOf(target) : 0 };
}

/**
 * Errors, pop-ups and messages are always told. The other ranks take turns at the lines left.
 * @param {Change[]} changes
 */
function chosenChanges(changes) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  const inTurn = changes.map((change) => {
    const key = `${change.rank} ${change.kind}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return { change, turn: counts.get(key) ?? 0 };
  });
  const order = (/** @type {typeof inTurn[0]} */ { change, turn }) =>
    change.rank <= RANK.message ? change.rank : 10 * turn + change.rank;
  /** @type {Map<Change, ChangeLine[]>} */
  const chosen = new Map();
  let room = MOST_CHANGE_LINES - 2;
  for (const { change, turn } of inTurn.sort((a, b) => order(a) - order(b))) {
    const most = change.rank === RANK.popUp ? 2 : MOST_OF_A_RANK;
    const isFirstChange = turn === 1 && change.kind === "changed";
    if (turn > most || (change.rank > RANK.message && room <= 0 && !isFirstChange)) continue;
    const lines = change.lines();
    chosen.set(change, lines);
    room -= lines.length;
  }
  return chosen;
}

/**
 * @param {object} found
 * @param {Element[]} found.appeared
 * @param {[Element, string][]} found.reworded
 * @param {Element[]} found.changed
 * @param {Element[]} found.went
 * @param {EventTarget | undefined} found.pane that has scrolled
 * @param {(element: Element) => boolean} found.wasShown
 * @returns {ChangeLine[]}
 */
export function linesOfChanges({ appeared, reworded, changed, went, pane, wasShown }) {
  const isWeighty = (/** @type {Element} */ each) =>
    each.matches(`${OPEN_DIALOGS}, ${MENU_ROLES}, ${MESSAGE_MARKS}`);
  const ranked = appeared
    .filter((each, at) => at < MOST_RANKED || at >= appeared.length - 10 || isWeighty(each))
    .slice(0, 3 * MOST_RANKED);
  /** @type {(rank: number, kind: string, element: Element | null, line: () => ChangeLine) => Change} */
  const plain = (rank, kind, element, line) => ({ rank, kind, element, lines: () => [line()] });
  const goneLine = (/** @type {Element} */ each) => ({
    text: `went: ${roleOf(each) || "text"} ${quoted(each.ariaLabel || formerText(each, wasShown), 40)}`,
    handle: 0,
  });
  const hasChosen = changed.some((each) => each.ariaSelected === "true");
  const isPassedOver = (/** @type {Element} */ each) =>
    hasChosen && each.matches("[role=tab][aria-selected=false]");
  const forms = ranked.filter(holdsFields);
  const all = [
    ...ranked.flatMap((each) =>
      arrivalsIn(each, appeared.length, forms.length <= 2 && forms.includes(each)),
    ),
    ...reworded.slice(0, 3 * MOST_RANKED).map(rewordingOf),
    ...changed
      .filter((each) => !isPassedOver(each))
      .map((each) =>
        plain(each.ariaInvalid === "true" ? RANK.error : RANK.rest, "changed", each, () =>
          lineFor("changed", each),
        ),
      ),
    ...went
      .filter((each, at) => at > 20 || formerText(each, wasShown))
      .map((each) => plain(RANK.went, "went", each, () => goneLine(each))),
    ...(pane ? [plain(RANK.went, "scrolled", null, () => scrollLine(pane))] : []),
  ];
  const seen = new Set();
  // A live region that only screen readers get repeats the message on show.
  const said = all.flatMap(({ rank, element }) =>
    element && (rank === RANK.error || rank === RANK.message) ? excerptOf(element, 120) : [],
  );
  const isEcho = (/** @type {Change} */ { rank, element }) =>
    rank === RANK.rest &&
    said.length > 0 &&
    element?.matches(":not(input, select, textarea)") &&
    nearest(element, "[aria-live]") &&
    said.includes(excerptOf(element, 120));
  const changes = all
    .filter((each) => !isEcho(each))
    .filter(({ element }) => !element || (!seen.has(element) && seen.add(element)))
    .sort((a, b) => a.rank - b.rank);
  const chosen = chosenChanges(changes);
  /** @type {Record<string, number>} */
  const more = {
    appeared: appeared.length - ranked.length,
    changed: Math.max(reworded.length - 3 * MOST_RANKED, 0),
    went: 0,
  };
  for (const change of changes) if (!chosen.has(change) && change.kind in more) more[change.kind]++;
  return [
    ...changes.flatMap((change) => chosen.get(change) ?? []),
    ...Object.entries(more)
      .filter(([, count]) => count)
      .map(([kind, count]) => ({ text: `${kind}: ${count} more`, handle: 0 })),
  ];
}
