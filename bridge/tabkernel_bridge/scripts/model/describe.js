// Words for elements, for errors and for what an action changed.

import { GENERATED } from "../conventions/words.js";
import { allIn, clip, isRendered, isVisible, squeeze, tagOf } from "../core/dom.js";
import { formerElement, handleOf } from "../core/handles.js";
import { hintOf } from "../core/hints.js";
import { NAMED_BY_CONTENT, excerptOf, nameOf } from "../core/names.js";
import { INTERACTIVE_ROLES, roleOf, selectorForRole, shownValue, statesOf } from "../core/roles.js";

const NAME_LENGTH = 70;
const NEAR_MATCHES = 3;
const NEAR_ENOUGH = 0.45;
const MOST_CONSIDERED = 3000;
export const CONTROLS =
  "a[href], button, input, select, textarea, summary, [role], [contenteditable]";

/** @param {string} text */
export function quoted(text, length = NAME_LENGTH) {
  return JSON.stringify(clip(text, length));
}

/** For a control without a name. @param {Element} element */
export function hintStates(element) {
  const hint = hintOf(element);
  return hint ? [`hint=${JSON.stringify(hint)}`] : [];
}

/**
 * Such as `checkbox "Agree" [checked]`.
 * @param {Element} element
 */
export function describe(element, length = NAME_LENGTH) {
  const role = roleOf(element);
  const isControl = INTERACTIVE_ROLES.has(role);
  const label = nameOf(element, role, isControl && NAMED_BY_CONTENT.has(role));
  const text = isControl || !length ? "" : excerptOf(element, length);
  const value = shownValue(element) || (label ? text.replace(label, "").trim() : "");
  return [
    role || (text ? "text" : tagOf(element)),
    (label || text) && ` ${quoted(label || text, length || NAME_LENGTH)}`,
    ...[...statesOf(element, role), ...(isControl && !label ? hintStates(element) : [])].map(
      (state) => ` [${state}]`,
    ),
    value && `: ${clip(squeeze(value), length)}`,
  ].join("");
}

/** @param {Element} element */
function byRoleAndName(element) {
  const role = roleOf(element);
  const name = role && nameOf(element, role);
  if (!name || name.length > NAME_LENGTH) return null;
  const isTwin = (/** @type {Element} */ each) =>
    roleOf(each) === role && nameOf(each, role) === name && isVisible(each);
  const twins = allIn(document, selectorForRole(role)).slice(0, MOST_CONSIDERED).filter(isTwin);
  return twins.length === 1 ? `role=${role}[name='${name.replace(/['\\]/g, "\\$&")}']` : null;
}

/**
 * With a selector that names it alone in this frame, if it has a natural one.
 * @param {Element} element
 */
export function candidate(element) {
  const selectors = ["id", "data-testid", "name"].map((name) => {
    const value = element.getAttribute(name);
    if (!value) return "";
    return name === "id" ? `#${CSS.escape(value)}` : `[${name}="${CSS.escape(value)}"]`;
  });
  const isAlone = (/** @type {string} */ css) =>
    css && !GENERATED.test(css) && allIn(document, css).length === 1;
  const selector = selectors.find(isAlone) ?? byRoleAndName(element);
  const row = element.parentElement?.closest("tr, li, article, fieldset, form, section, nav");
  const context = row ? excerptOf(row, 40) : "";
  const within = context && context !== excerptOf(element, 40) ? ` in ${quoted(context, 40)}` : "";
  return { handle: handleOf(element), selector, description: describe(element), within };
}

/**
 * The one control with the role and name of one that has gone, though it may be about another thing.
 * @param {number} handle
 */
export function lookAlikeOf(handle) {
  const former = formerElement(handle);
  const role = former ? roleOf(former) : "";
  const name = former && INTERACTIVE_ROLES.has(role) && (former.ariaLabel || former.textContent);
  if (!name) return null;
  const twins = allIn(document, former.localName).filter(
    (each) =>
      (each.ariaLabel || each.textContent) === name && roleOf(each) === role && isRendered(each),
  );
  return twins.length === 1 ? candidate(twins[0]) : null;
}

/** @param {string} text */
function letterPairs(text) {
  const letters = ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()} `;
  return new Set(Array.from({ length: letters.length - 1 }, (_, at) => letters.slice(at, at + 2)));
}

/**
 * Visible elements whose name, id or class is most like `wanted`, or else that have the role.
 * @param {string} wanted
 * @param {string | null} role
 */
export function nearMatches(wanted, role) {
  const target = letterPairs(wanted);
  const likeness = (/** @type {string | null} */ text) => {
    const pairs = letterPairs((text ?? "").slice(0, 100));
    return (2 * [...pairs].filter((pair) => target.has(pair)).length) / (pairs.size + target.size);
  };
  const scored = allIn(document, `${CONTROLS}, h1, h2, h3, [id], [data-testid]`)
    .slice(0, MOST_CONSIDERED)
    .map((element) => {
      const known = ["id", "name", "placeholder", "data-testid"].map((n) =>
        element.getAttribute(n),
      );
      const name = nameOf(element, roleOf(element));
      const hint = name || !element.matches(CONTROLS) ? "" : hintOf(element);
      const texts = [name, hint, ...known, ...element.classList];
      const holdsWords = wanted.length > 2 && name.toLowerCase().includes(wanted.toLowerCase());
      const hasRole = roleOf(element) === role;
      const least = holdsWords ? (hasRole ? 0.9 : 0.6) : role && hasRole ? NEAR_ENOUGH : 0;
      return { element, score: Math.max(least, ...texts.map(likeness)) };
    });
  return scored
    .filter(({ element, score }) => score >= NEAR_ENOUGH && isVisible(element))
    .sort((a, b) => b.score - a.score)
    .slice(0, NEAR_MATCHES)
    .map(({ element }) => candidate(element));
}
