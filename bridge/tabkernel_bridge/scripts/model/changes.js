// Chooses from a difference the few changes that are told, the weightiest first.

import { MESSAGE_MARKS } from "../conventions/words.js";
import { clip, holds, nearest } from "../core/dom.js";
import { handleOf } from "../core/handles.js";
import { editedFields, effects, isBackground } from "../core/journal.js";
import { excerptOf } from "../core/names.js";
import { INTERACTIVE_ROLES, roleOf } from "../core/roles.js";
import { boxAround, isTuckedAway } from "../core/surfaces.js";
import { isError, isMessage, isSuccess } from "./messages.js";
import { statesShown } from "./outline.js";
import { OPEN_DIALOGS } from "./scene.js";
import { repeatedToasts } from "./toasts.js";
import { below, isControl } from "./tree.js";

/**
 * @typedef {import("./tree.js").PageNode} PageNode
 * @typedef {import("../protocol.js").Change} Change
 * @typedef {{rank: number, kind: string, subject: object, change: () => Change}} Ranked
 */

const RANK = { error: 0, popUp: 1, message: 2, controls: 3, rest: 4, went: 5 };
const FIELD_ROLES = /^(textbox|searchbox|combobox|checkbox|radio|switch|slider|spinbutton)$/;
const MOST_LINES = 6;
const MOST_OF_A_RANK = 4;
const MOST_CHOICES = 14;
const MOST_RANKED = 60;
const MOST_SEARCHED = 600;
const [CAPTION_LENGTH, TEXT_LENGTH, MESSAGE_LENGTH] = [40, 70, 120];
// So much of the page has to be new for it to count as another view.
const [LEAST_OF_A_VIEW, SHARE_OF_A_VIEW] = [8, 0.3];

/**
 * @param {PageNode} node
 * @param {number} length
 */
function textOf(node, length) {
  let text = "";
  const isNamed = (/** @type {PageNode} */ each) => each !== node && each.name && each.size < 2;
  for (const each of below(node, isNamed)) {
    if (text.length > length) break;
    const isIcon = each.isUnread && each.size < 2 && each !== node;
    const words =
      each.role === "text"
        ? each.value
        : isNamed(each) && !isIcon && !FIELD_ROLES.test(each.role) && each.name;
    if (words && !(each.role === "text" && each.element.ariaHidden === "true")) text += ` ${words}`;
  }
  return clip(text.trim(), length);
}

/**
 * @param {Change["kind"]} kind
 * @param {Partial<Change>} known
 * @returns {Change}
 */
export function change(kind, known) {
  return { kind, role: "", name: "", states: [], value: "", handle: 0, ...known };
}

/**
 * @param {Change["kind"]} kind
 * @param {PageNode} node
 * @returns {Change}
 */
export function changeOf(kind, node, length = TEXT_LENGTH) {
  // A box with no state says nothing that the one thing in it does not.
  for (
    let inner;
    !node.role && !node.states.length && (inner = node.children.filter((e) => e.size)).length === 1;
  ) {
    node = inner[0];
  }
  const isField = FIELD_ROLES.test(node.role);
  const text = isField ? "" : textOf(node, length) || (node.children.length ? "" : node.value);
  const own = isField || node.children.length || node.name ? node.value : "";
  return change(kind, {
    role: node.role && (node.role !== "generic" || isControl(node)) ? node.role : "text",
    name: clip(node.name, length || TEXT_LENGTH) || (length ? clip(text, length) : ""),
    states: kind === "went" ? [] : statesShown(node),
    value:
      kind === "went"
        ? ""
        : clip(own || (node.name && length ? text.replace(node.name, "").trim() : ""), length),
    handle: kind === "went" ? 0 : handleOf(node.element),
  });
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

/**
 * @param {PageNode} container
 * @param {number} most
 * @returns {Pick<Change, "controls" | "more">}
 */
export function controlsOf(container, most) {
  const isWhole = (/** @type {PageNode} */ each) =>
    each !== container &&
    isControl(each) &&
    each.role !== "listbox" &&
    (INTERACTIVE_ROLES.has(each.role) || !each.children.some((inner) => inner.hasControls));
  const all = below(container, isWhole).take(most ? MOST_SEARCHED : 0);
  /** @type {[PageNode, string][]} */
  const controls = [];
  let caption = "";
  for (const node of all) {
    if (isWhole(node) && !isDecoy(node.element)) controls.push([node, caption]);
    if (node.role) caption = node.role === "text" ? node.value : "";
  }
  // A dialog's own buttons come last.
  const last = controls.length > most && container.element.matches(OPEN_DIALOGS) ? 3 : 0;
  const shown = [...controls.slice(0, most - last), ...controls.slice(controls.length - last)];
  const told = shown.map(([node, caption]) => {
    const control = changeOf("control", node, CAPTION_LENGTH);
    // A drop-down that has no role is known by the words before it.
    if (node.role === "generic" && control.name && caption && caption.length < CAPTION_LENGTH)
      control.states.push(`hint=${JSON.stringify(caption)}`);
    return control;
  });
  return { controls: told, more: controls.length - shown.length };
}

/** @param {Element} element */
export function messageOf(element) {
  const [role, name] = [roleOf(element), clip(excerptOf(element, MESSAGE_LENGTH), MESSAGE_LENGTH)];
  const known = { name, handle: handleOf(element), is_success: isSuccess(element) };
  if (isError(element)) return change("error", { ...known, is_error: true });
  const isLive = role === "alert" || role === "status";
  return isLive ? change("appeared", { ...known, role }) : change("message", known);
}

/** @type {(element: Element, node?: PageNode) => Ranked} */
function rankedMessage(element, node) {
  const isAlert = isError(element) || nearest(element, "[role=alert]");
  const controls = () =>
    controlsOf(/** @type {PageNode} */ (node), 2).controls?.filter((e) => e.name);
  return {
    rank: isAlert ? RANK.error : RANK.message,
    kind: "appeared",
    subject: element,
    change: () => ({ ...messageOf(element), controls: node ? controls() : [] }),
  };
}

/** The short message that an element is a part of. @param {Element} element */
function messageAround(element) {
  const marked = nearest(element, MESSAGE_MARKS);
  if (!marked || !isMessage(marked) || excerptOf(marked, 300)[300]) return null;
  // The count on a message that is shown again says nothing by itself.
  const isCount = !/\p{L}/u.test(excerptOf(marked, 20)) && marked.parentElement;
  return isCount ? (nearest(isCount, MESSAGE_MARKS) ?? marked) : marked;
}

/**
 * The messages and pop-ups in what has appeared, and the thing itself if it is more than those.
 * @param {PageNode} root
 * @param {number} siblings
 * @param {boolean} isForm whether it is one of the few that hold fields
 * @returns {Ranked[]}
 */
function arrivalsIn(root, siblings, isForm) {
  const isPopUp = (/** @type {PageNode} */ { role, element, size }) =>
    role !== "text" && size > 0 && element.matches(`${OPEN_DIALOGS}, [role=menu], [role=listbox]`);
  const isMarked = (/** @type {PageNode} */ { role, element, size }) =>
    role !== "text" && size > 0 && element.matches(MESSAGE_MARKS) && isMessage(element);
  const isLive = (/** @type {PageNode} */ each) => /^(alert|status)$/.test(each.role);
  const marked = [
    ...below(root, (e) => isLive(e) && isMarked(e))
      .take(MOST_SEARCHED)
      .filter(isMarked),
  ];
  const messages = marked.filter(
    (e) => !marked.some((o) => o !== e && holds(e.element, o.element)),
  );
  const around = !messages.length && messageAround(root.element);
  if (around) return [rankedMessage(around, root)];
  const popUps = [...below(root, isPopUp).take(MOST_SEARCHED).filter(isPopUp)];
  const floats = siblings <= 3 && /absolute|fixed/.test(getComputedStyle(root.element).position);
  const words = textOf(root, 200).length - 2;
  const isTold = [...messages, ...popUps].some((each) => textOf(each, 200).length >= words);
  /** @type {(node: PageNode, rank: number, most: number) => Ranked} */
  const arrival = (node, rank, most) => ({
    rank,
    kind: "appeared",
    subject: node,
    change() {
      const inside = node.size > 1 || isPopUp(node) ? controlsOf(node, most) : {};
      const usual = (inside.controls?.length ?? 0) > 3 ? CAPTION_LENGTH : TEXT_LENGTH;
      const length = !isPopUp(node)
        ? usual
        : node.element.matches(OPEN_DIALOGS)
          ? MESSAGE_LENGTH
          : 0;
      return { ...changeOf("appeared", node, length), ...inside };
    },
  });
  const ownRank = !root.hasControls ? RANK.rest : floats ? RANK.popUp : RANK.controls;
  // A form is there to be filled in, and each field that is not listed would cost a look.
  const most = floats || isForm ? MOST_CHOICES : siblings > 2 ? 0 : 4;
  return [
    ...messages.map((each) => rankedMessage(each.element, each)),
    ...popUps.map((each) => arrival(each, RANK.popUp, MOST_CHOICES)),
    ...(isTold ? [] : [arrival(root, ownRank, most)]),
  ];
}

/**
 * @param {import("./diff.js").Difference} difference
 * @returns {Ranked[]}
 */
function alteration({ node, old, note }) {
  const [was, now] = [old, node].map((each) => each && changeOf("went", each, 200).name);
  const message = was !== now && !isControl(node) && messageAround(node.element);
  if (message && isError(message)) return [rankedMessage(message)];
  const isPassedOver =
    /^(tab|radio|option)$/.test(node.role) &&
    was === now &&
    old &&
    old.states.length > node.states.length;
  const isUnseen =
    old?.value !== node.value &&
    node.element.matches("input, select, textarea") &&
    isTuckedAway(node.element);
  if (isUnseen || (isPassedOver && node.role !== "option")) return [];
  const changed = () => {
    const told = changeOf("changed", node);
    const isCleared = /^(checkbox|switch)$/.test(node.role) && !/checked/.test(`${node.states}`);
    told.states.push(...(note ? [note] : isCleared ? ["unchecked"] : []));
    return was && was !== now ? { ...told, was: clip(was, 30) } : told;
  };
  const isInvalid = node.states.includes("invalid") && !old?.states.includes("invalid");
  const rank = isInvalid ? RANK.error : message ? RANK.message : RANK.rest;
  return [{ rank, kind: "changed", subject: node, change: changed }];
}

/** @param {EventTarget} pane */
function scrollOf(pane) {
  const inner = pane instanceof Element;
  const { scrollTop, scrollLeft, scrollHeight, clientHeight } = inner
    ? pane
    : (document.scrollingElement ?? document.documentElement);
  const position = [scrollLeft, scrollTop, scrollHeight - clientHeight].map(Math.round);
  return change("scrolled", { position, handle: inner ? handleOf(pane) : 0 });
}

/**
 * Errors, pop-ups and messages are always told. The other ranks take turns at the lines left.
 * @param {Ranked[]} all
 */
function fewestOf(all) {
  const inTurn = [...Map.groupBy(all, ({ rank, kind }) => `${rank} ${kind}`).values()].flatMap(
    (alike) =>
      alike.slice(0, alike[0].rank === RANK.popUp ? 2 : MOST_OF_A_RANK).map((each, turn) => ({
        each,
        order: each.rank <= RANK.message ? each.rank : 10 * (turn + 1) + each.rank,
        isAlways: each.rank <= RANK.message || (!turn && each.kind === "changed"),
      })),
  );
  /** @type {Map<Ranked, Change>} */
  const chosen = new Map();
  let room = MOST_LINES;
  for (const { each, isAlways } of inTurn.sort((a, b) => a.order - b.order)) {
    if (room <= 0 && !isAlways) continue;
    const told = each.change();
    chosen.set(each, told);
    room -= 1 + (told.controls?.length ?? 0);
  }
  return chosen;
}

/** How many things other than the fields being edited have changed. A row counts twice. */
function weightOf(/** @type {import("./diff.js").Difference[]} */ found) {
  const boxes = editedFields().flatMap((each) => (each.isConnected ? boxAround(each) : []));
  const outside = found.filter(({ node }) => !boxes.some((box) => box.contains(node.element)));
  const isRow = (/** @type {PageNode} */ each) => each.size > 1 || /row|item/.test(each.role);
  return outside.reduce((sum, { node }) => sum + (isRow(node) ? 2 : +!isControl(node)), 0);
}

export function changesOfAction() {
  const { found = [], size = 0, pane } = effects() ?? {};
  const of = (/** @type {string} */ kind) => found.filter((each) => each.kind === kind);
  const [appeared, changed] = [of("appeared").map((each) => each.node), of("changed")];
  const moved = new Set(appeared.slice(0, MOST_RANKED).map((each) => each.element));
  const went = of("went").filter(({ node }) => node.role === "text" || !moved.has(node.element));
  const isWeighty = (/** @type {PageNode} */ each) =>
    each.element.matches(`${OPEN_DIALOGS}, [role=menu], [role=listbox], ${MESSAGE_MARKS}`);
  const ranked = appeared
    .filter((each, at) => at < MOST_RANKED || at >= appeared.length - 10 || isWeighty(each))
    .slice(0, 3 * MOST_RANKED);
  const holdsFields = (/** @type {PageNode} */ root) => {
    const roles = [...below(root).take(MOST_SEARCHED)].map((each) => each.role);
    return !roles.includes("row") && roles.some((each) => FIELD_ROLES.test(each));
  };
  const forms = ranked.filter(holdsFields);
  // A toast that takes the place of its like is no difference, but is news.
  const repeated = repeatedToasts().filter(
    (toast) =>
      !isBackground(toast) &&
      !found.some(
        ({ kind, node }) =>
          kind !== "went" && (holds(toast, node.element) || holds(node.element, toast)),
      ),
  );
  const all = [
    ...repeated.map((each) => rankedMessage(each)),
    ...ranked.flatMap((e) =>
      arrivalsIn(e, appeared.length, forms.length <= 2 && forms.includes(e)),
    ),
    ...changed.slice(0, 3 * MOST_RANKED).flatMap(alteration),
    ...went.flatMap(({ node }) => {
      const told = () => changeOf("went", node, CAPTION_LENGTH);
      const hasWords = went.length > MOST_RANKED || told().name;
      return hasWords ? { rank: RANK.went, kind: "went", subject: node, change: told } : [];
    }),
  ];
  const distinct = [...new Map(all.map((each) => [each.subject, each])).values()];
  const chosen = fewestOf(distinct.sort((a, b) => a.rank - b.rank));
  // A live region that only screen readers get repeats the message on show.
  const said = new Set();
  const told = distinct
    .flatMap((each) => chosen.get(each) ?? [])
    .filter(
      ({ kind, name }) =>
        kind === "went" || name.length < 12 || (!said.has(name) && said.add(name)),
    );
  const unranked = {
    appeared: appeared.length - ranked.length,
    changed: Math.max(changed.length - 3 * MOST_RANKED, 0),
    went: 0,
  };
  const counts = Object.entries(unranked).flatMap(([kind, count]) => {
    const more = count + distinct.filter((e) => e.kind === kind && !chosen.has(e)).length;
    return more ? change(/** @type {Change["kind"]} */ (kind), { more }) : [];
  });
  const isFloating = (/** @type {PageNode} */ each) =>
    below(each)
      .take(20)
      .some((e) => e.element.matches(`${OPEN_DIALOGS}, [role=menu], [role=listbox]`));
  const drawn = appeared.reduce(
    (sum, each) => sum + (each.size < LEAST_OF_A_VIEW || !isFloating(each) ? each.size : 0),
    0,
  );
  return {
    changes: [...told, ...(pane ? [scrollOf(pane)] : []), ...counts],
    content_changes: weightOf(found.slice(0, 200)),
    is_new_view: drawn >= Math.max(LEAST_OF_A_VIEW, SHARE_OF_A_VIEW * size),
  };
}
