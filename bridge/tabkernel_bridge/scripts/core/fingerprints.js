// All that is known of an element besides its selector, by which a skill finds it after a redesign.

import { GENERATED, PASSING_CLASS } from "../conventions/words.js";
import { allIn, isVisible, nearest, parentOf } from "./dom.js";
import { elementOf, handleOf } from "./handles.js";
import { hintOf } from "./hints.js";
import { excerptOf, nameOf } from "./names.js";
import { TEST_IDS, isUsable } from "./query.js";
import { roleOf } from "./roles.js";

export const ANY_ROW = "tr, li, [role=row], [role=listitem], [role=treeitem], article";
const LEADS_NOWHERE = ":is(:not([href]), [href=''], [href='#'], [href^='javascript:'])";
const PRESSED = "[type=submit], [type=button], [type=image], [type=reset]";
/** The first that fits is an element's kind. @type {Record<string, string>} */
const CONTROL_KINDS = {
  option: "option, [role=option]",
  toggle: "[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]",
  field: `input:not([type=hidden], ${PRESSED}), select, textarea, [contenteditable=true], [role=combobox], [role=textbox]`,
  link: `a:not(${LEADS_NOWHERE})`,
  button: `button, input:is(${PRESSED}), a, summary, [role=button], [role=tab], [role=menuitem]`,
};
const MOST_FINGERPRINTS = 200;
const NEIGHBOURS_KEPT = 6;
const GROUP_DEPTH = 4;
const LARGEST_GROUP = 5000; // Elements.

/** @param {Element} element */
function controlKind(element) {
  return (
    Object.keys(CONTROL_KINDS).find((kind) => element.matches(CONTROL_KINDS[kind])) ??
    element.localName
  );
}

/** @type {(scope: Element | Document, kind: string) => Element[]} */
function allOfKind(scope, kind) {
  return allIn(scope, CONTROL_KINDS[kind] ?? CSS.escape(kind)).filter(
    (each) => controlKind(each) === kind,
  );
}

/** @param {Element} element */
function wordingOf(element) {
  const isField = element.matches(CONTROL_KINDS.field);
  return (nameOf(element, roleOf(element)) || (isField ? "" : excerptOf(element, 80))).slice(0, 80);
}

/**
 * The name under which a form sends it. A button's value counts unless it is only its caption.
 * @param {Element} element
 */
export function sentAs(element) {
  const control = (element instanceof HTMLLabelElement && element.control) || element;
  const { form, value } = /** @type {HTMLInputElement} */ (control);
  const name = control.getAttribute("name") ?? "";
  if (!name || !control.matches(`button, ${PRESSED}, [type=radio], [type=checkbox]`)) return name;
  const twins = [
    ...(form?.querySelectorAll(`[name=${CSS.escape(name)}]:not([type=hidden])`) ?? []),
  ];
  const differs = twins.some((each) => /** @type {HTMLInputElement} */ (each).value !== value);
  const isCaption = control.matches(`input:is(${PRESSED})`) || value === wordingOf(control);
  return differs || !isCaption ? `${name}=${value}` : name;
}

/** The controls of its kind in its form or dialog, or else close by. @param {Element} element */
function peersOf(element) {
  const kind = controlKind(element);
  let scope = nearest(element, "form, dialog, [role=dialog]");
  const isWhole = scope !== null;
  for (let up = 0, at = element; !isWhole && up < GROUP_DEPTH; up++) {
    at = parentOf(at) ?? at;
    if (at.getElementsByTagName("*")[LARGEST_GROUP]) break;
    scope = at;
    if (at.querySelectorAll(CONTROL_KINDS[kind]).length > 1) break;
  }
  const all = allOfKind(scope ?? element, kind);
  return all.length > MOST_FINGERPRINTS ? [] : all.filter((e) => e === element || isVisible(e));
}

/**
 * @param {Element} given
 * @returns {import("../protocol.js").Fingerprint}
 */
export function fingerprintOf(given) {
  const isInner = !(controlKind(given) in CONTROL_KINDS);
  const element =
    (isInner && nearest(given, `${CONTROL_KINDS.button}, ${CONTROL_KINDS.option}`)) || given;
  const kind = controlKind(element);
  const attribute = (/** @type {string} */ name) => element.getAttribute(name) ?? "";
  const stable = (/** @type {string} */ text) => (GENERATED.test(text) ? "" : text);
  const row = nearest(element, ANY_ROW);
  // The neighbours of anything else may be somebody's data.
  const group = /^(field|button)$/.test(kind) && !row ? peersOf(element) : [];
  const place = group.indexOf(element);
  const near = group.slice(Math.max(place - NEIGHBOURS_KEPT, 0), place + NEIGHBOURS_KEPT + 1);
  const [before, after] = [-1, 1].map((by) => group[place + by]).map((e) => (e ? sentAs(e) : ""));
  const link = kind === "link" && URL.parse(attribute("href"), document.baseURI);
  const name = wordingOf(element);
  return {
    kind,
    name,
    field: sentAs(element),
    id: /\d/.test(attribute("id")) ? "" : stable(attribute("id")),
    test_id: TEST_IDS.map(attribute).find(Boolean) ?? "",
    href: link ? (link.pathname + link.search + link.hash).slice(0, 300) : "",
    hint: attribute("placeholder") || (!name && hintOf(element)) || "",
    type: `${element.localName} ${attribute("type")}`.trim(),
    classes: [...element.classList].filter((e) => stable(e) && !PASSING_CLASS.test(e)).slice(0, 8),
    place: place < 0 ? "" : `${place + 1} of ${group.length}`,
    before,
    after,
    others: near.filter((each) => each !== element).map(wordingOf),
    in_row: row !== null,
  };
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const FINGERPRINTS = {
  fingerprint: (handle) => fingerprintOf(elementOf(handle)),
  /** Of the elements that the known one may have become. */
  fingerprintsLike(known, scope) {
    const sharesId = (/** @type {Element} */ each) =>
      (known.id && each.id === known.id) ||
      (known.field && sentAs(each) === known.field) ||
      (known.href && `${/** @type {HTMLAnchorElement} */ (each).href}`.endsWith(known.href));
    const all = allOfKind(scope ? elementOf(scope) : document, known.kind).filter(isUsable);
    return (all.length > MOST_FINGERPRINTS ? all.filter(sharesId) : all)
      .slice(0, MOST_FINGERPRINTS)
      .map((each) => [handleOf(each), fingerprintOf(each)]);
  },
};
