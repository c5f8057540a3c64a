// Runs parsed selector steps in this frame. The session carries them on into child frames.

import {
  NOT_CONTENT,
  allIn,
  holds,
  isClickable,
  isRendered,
  isVisible,
  nearest,
  parentOf,
  rootsIn,
  shadowOf,
  squeeze,
  unbroken,
} from "./dom.js";
import { elementOf, elementOrNull } from "./handles.js";
import { hintOf } from "./hints.js";
import { fieldAfter, withoutParts } from "./labels.js";
import { liveTest } from "./modality.js";
import { excerptOf, labelOf, labelsOf, nameOf } from "./names.js";
import {
  INTERACTIVE_ROLES,
  isDisabled,
  isKnownRole,
  roleOf,
  selectorForRole,
  statesOf,
} from "./roles.js";
import { accessibleDescription, hasWholeText, strictMatches, textTest } from "./strict.js";
import {
  ANY_FIELD,
  CHOOSERS,
  EDITABLE,
  TEXT_INPUTS,
  TOGGLES,
  standInFor,
  surfaceOf,
} from "./surfaces.js";

/**
 * @typedef {import("../protocol.js").Step} Step
 * @typedef {import("../protocol.js").Search} Search
 * @typedef {Map<Element, number>} Matches each with its rank: the more exact, the higher
 * @typedef {Element | Document} Scope
 */

export class BadSelector extends Error {}

export const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
// A part of running text, in another letter case. That will do for reading, and not for acting.
const NEAR = 0.5;
export const PARTIAL = 1;
const EXACT_BUT_FOR_CASE = 2;
const EXACT = 3;
const COMMANDS =
  "button, summary, label, option, [role=button], [role^=menuitem], [role=tab], [role=option]";
const MOST_NESTED = 200;
const FILTERS = /^(has|has-not|has-text|has-not-text|description|visible|matches|and|not|nth)$/;

/**
 * Spaces are optional, because markup often has none where the page shows a break.
 * @param {string} wanted
 */
export function patternFor(wanted) {
  const escaped = squeeze(unbroken(wanted)).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return escaped.replaceAll(" ", "\\s*").replace(/['’]/g, "['’]");
}

/**
 * @param {string} wanted
 * @param {{exact?: boolean, flags?: string | null}} [how]
 * @returns {(text: string) => number}
 */
function ranker(wanted, { exact = false, flags = null } = {}) {
  if (flags !== null) {
    const pattern = new RegExp(wanted, flags);
    return (text) => (pattern.test(squeeze(unbroken(text))) ? EXACT : 0);
  }
  const part = new RegExp(patternFor(wanted), "i");
  const inCaseOrFirst = [
    new RegExp(patternFor(wanted)),
    new RegExp(`^\\P{L}*${patternFor(wanted)}`, "iu"),
  ];
  const whole = `^\\s*${patternFor(wanted)}\\s*$`;
  const [sameCase, anyCase] = [new RegExp(whole), new RegExp(whole, "i")];
  return (given) => {
    const text = unbroken(given);
    if (!part.test(text)) return 0;
    if (sameCase.test(text)) return EXACT;
    if (exact) return 0;
    if (anyCase.test(text)) return EXACT_BUT_FOR_CASE;
    return inCaseOrFirst.some((each) => each.test(text)) ? PARTIAL : NEAR;
  };
}

/**
 * With `exact`, it has to be all the text of something inside, such as one cell of a row.
 * @param {Element} element
 * @param {Step} step
 */
function holdsText(element, { value, exact, flags }) {
  const rank = ranker(value, { flags });
  /** @type {(node: Node) => boolean} */
  const holdsIt = (node) =>
    !!rank(node.textContent ?? "") &&
    (!exact ||
      rank(excerptOf(node, value.length + 20)) >= EXACT_BUT_FOR_CASE ||
      // Not each run of text, of which a search's highlight makes several.
      [...node.childNodes].some(
        (each) => (node === element || each instanceof Element) && holdsIt(each),
      ));
  return holdsIt(element);
}

/**
 * Splits at the separators that stand outside brackets and quotes.
 * @param {string} css
 * @param {string} separators
 */
function splitCss(css, separators) {
  const parts = [""];
  let depth = 0;
  for (const token of css.match(/\\[\da-f]{1,6} ?|\\.|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|./gis) ??
    []) {
    if (token === "(" || token === "[") depth++;
    if (token === ")" || token === "]") depth--;
    if (!depth && token.length === 1 && separators.includes(token)) parts.push(token, "");
    else parts[parts.length - 1] += token;
  }
  return parts.filter((part) => part.trim());
}

/**
 * Like `matches`, but a descendant or child may lie across a shadow boundary.
 * @param {Element | null} element
 * @param {string[]} parts compound selectors and combinators
 * @returns {boolean}
 */
function matchesAcrossRoots(element, parts) {
  if (!element?.matches(parts[parts.length - 1])) return false;
  const before = parts.slice(0, -1);
  if (!before.length) return true;
  if (before.at(-1) === ">") return matchesAcrossRoots(parentOf(element), before.slice(0, -1));
  for (let above = parentOf(element); above; above = parentOf(above)) {
    if (matchesAcrossRoots(above, before)) return true;
  }
  return false;
}

/**
 * @param {Scope} scope
 * @param {string} css
 * @param {boolean} [isWithin] whether all of it has to match inside the scope, and not only its end
 */
function byCss(scope, css, isWithin) {
  if (css === ":scope" && scope instanceof Element) return [scope];
  const roots = rootsIn(scope);
  const inRoots = (/** @type {string} */ each) =>
    roots.flatMap((r) => [...r.querySelectorAll(each)]);
  if (/^[+~]/.test(css)) return scope instanceof Element ? bySiblings(scope, css) : [];
  const scoped = splitCss(css, ",").map((e) => (/^,$|:scope/.test(e) ? e : `:scope ${e}`));
  if (roots.length === 1 && isWithin && scope instanceof Element) return inRoots(scoped.join(""));
  const found = inRoots(css.startsWith(">") ? `:scope ${css}` : css);
  if (roots.length === 1) return found;
  for (const alternative of splitCss(css, ",").filter((part) => part !== ",")) {
    const parts = splitCss(alternative, " \n>+~");
    if (parts.length < 2 || parts[0] === ">" || parts.includes("+") || parts.includes("~"))
      continue;
    const last = inRoots(parts[parts.length - 1]);
    for (const element of last) if (matchesAcrossRoots(element, parts)) found.push(element);
  }
  return found;
}

/**
 * @param {Element} element
 * @param {string} css that begins with + or ~
 */
function bySiblings(element, css) {
  const place = [...(element.parentElement?.children ?? [])].indexOf(element) + 1;
  return [
    ...(element.parentElement?.querySelectorAll(`:scope > :nth-child(${place}) ${css}`) ?? []),
  ];
}

/**
 * The innermost elements that hold the text.
 * @param {Scope} scope
 * @param {Step} step
 * @param {(element: Element, rank: number) => void} add
 */
function byText(scope, step, add) {
  const rank = ranker(step.value, step);
  // An anchored expression fits an element and not those around it, so nothing can be skipped.
  const isAnchored = typeof step.flags === "string" && /[$^]/.test(step.value);
  const contains = ranker(step.value, { flags: step.flags });
  /** @type {(Scope | ShadowRoot)[]} */
  const pending = rootsIn(scope);
  for (let node; (node = pending.pop());) {
    const element = node instanceof ShadowRoot ? node.host : node;
    if (element instanceof Element && NOT_CONTENT.has(element.localName)) continue;
    const inner = [...node.children].filter((child) => contains(child.textContent ?? ""));
    for (const child of isAnchored ? node.children : inner) pending.push(child);
    if (!(element instanceof Element)) continue;
    const own = [...node.childNodes].map((child) => (child instanceof Text ? child.data : ""));
    add(element, Math.max(rank(own.join("")), inner.length ? 0 : rank(node.textContent ?? "")));
  }
  for (const button of allIn(scope, "input[type=submit], input[type=button], input[type=reset]")) {
    add(button, rank(nameOf(button, "button")));
  }
}

/**
 * An icon's link or button has no text, but a snapshot shows its name just as it would show text.
 * @param {Scope[]} scopes
 * @param {Step} step
 * @param {Matches} matches
 */
function byControlName(scopes, step, matches) {
  const rank = ranker(step.value, step);
  const css =
    ":is(a[href], button, [role]):is([aria-label], [title], :has([alt], [title], [aria-label]))";
  for (const each of scopes.flatMap((scope) => allIn(scope, css))) {
    const role = roleOf(each);
    if (/^(link|button|tab|menuitem)$/.test(role) && rank(nameOf(each, role)) > PARTIAL)
      matches.set(each, PARTIAL);
  }
}

/**
 * The fields that follow a piece of text, for forms whose labels are labels only to the eye.
 * @param {Scope} scope
 * @param {string} label
 */
export function fieldsCaptioned(scope, label) {
  const rank = ranker(label.replace(/[\s:*]+$/, ""));
  /** @type {Set<Element>} */
  const fields = new Set();
  const words = { engine: "text", value: label, exact: false, name: null, states: {} };
  byText(scope, words, (caption, found) => {
    const isWhole =
      found && rank(caption.textContent?.replace(/^[\s*]+|[\s:*]+$/g, "") ?? "") > PARTIAL;
    const field = (isWhole || found > PARTIAL) && fieldAfter(caption);
    if (field) fields.add(field);
  });
  if (fields.size) return [...fields];
  const isCalledSo = (/** @type {Element} */ each) =>
    isVisible(each) && !labelOf(each) && rank(hintOf(each).replace(/[\s:*]+$/, "")) > PARTIAL;
  return allIn(scope, ANY_FIELD).slice(0, 500).filter(isCalledSo);
}

/**
 * @param {Scope} scope
 * @param {Step} step
 * @param {(element: Element, rank: number) => void} add
 */
function byLabel(scope, step, add) {
  const rank = ranker(step.value, step);
  const labelled =
    "input, select, textarea, button, output, [role=combobox], [aria-label], [aria-labelledby]";
  /** @type {Matches} */
  const found = new Map();
  for (const each of allIn(scope, labelled)) {
    const text = labelOf(each);
    const exactness = Math.max(rank(text), rank(text.replace(/[\s:*]+$/, "")));
    if (exactness) found.set(each, Math.max(exactness, PARTIAL));
  }
  const kept = withoutParts([...found.keys()]);
  const highest = Math.max(...[...found.values()].slice(0, 1000));
  for (const each of kept) add(each, kept.length === 1 ? highest : (found.get(each) ?? 0));
  if (
    !kept.some((each) => isUsable(each) && (found.get(each) !== PARTIAL || each.matches(ANY_FIELD)))
  )
    for (const field of fieldsCaptioned(scope, step.value)) add(field, EXACT_BUT_FOR_CASE);
}

/** Those to which a snapshot gives a hint. @param {Scope} scope */
function unnamedControls(scope) {
  return allIn(scope, "*").filter((each) => {
    const role = roleOf(each);
    if (INTERACTIVE_ROLES.has(role)) return !nameOf(each, role);
    return (
      isClickable(each) && !nearest(each, "button") && !nameOf(each, role) && !excerptOf(each, 1)
    );
  });
}

/**
 * @param {Element} element
 * @param {Step} step
 */
function hasStates(element, step) {
  return Object.entries(step.states).every(([name, wanted]) => {
    if (name === "include-hidden") return true;
    const states = statesOf(element, step.value);
    if (wanted === "true" || wanted === "false")
      return states.includes(name) === (wanted === "true");
    return states.includes(`${name}=${wanted}`);
  });
}

/**
 * @param {Scope} scope
 * @param {Step} step
 * @param {(element: Element, rank: number) => void} add
 */
function runStep(scope, step, add) {
  if (step.engine === "role" && !isKnownRole(step.value))
    throw new BadSelector(`has ${step.value}, which is no role`);
  const found = step.strict && strictMatches(scope, step);
  if (found)
    return found.forEach((e) => (step.engine !== "role" || hasStates(e, step)) && add(e, EXACT));
  const isWorded = step.name !== null || /^(hint|placeholder|title|alt)$/.test(step.engine);
  const rank = isWorded ? ranker(step.name ?? step.value, step) : () => 0;
  switch (step.engine) {
    case "any":
    case "or":
      return within(scope, step).forEach((element) => add(element, EXACT));
    case "css":
      return byCss(scope, step.value, step.strict).forEach((element) => add(element, EXACT));
    case "text":
      return byText(scope, step, add);
    case "role":
      return allIn(scope, selectorForRole(step.value)).forEach((element) => {
        // A menu's items look alike, whether or not they can be checked.
        const role =
          step.name && step.value === "menuitem"
            ? roleOf(element).replace(/(?<=menuitem).+/, "")
            : roleOf(element);
        if (role !== step.value || !hasStates(element, step)) return;
        // A hidden list and the widget that is drawn for it are one match.
        if (
          step.name === null &&
          standInFor(element) !== element &&
          roleOf(standInFor(element)) === role
        )
          return;
        const name = step.name === null ? "" : nameOf(element, step.value);
        const byHint = () =>
          INTERACTIVE_ROLES.has(role) && rank(hintOf(element)) > PARTIAL ? PARTIAL : 0;
        const exactness = step.name === null ? EXACT : name ? rank(name) : byHint();
        if (exactness && !nearest(element, "[aria-hidden=true]")) add(element, exactness);
      });
    case "label":
      return byLabel(scope, step, add);
    case "hint":
      return unnamedControls(scope).forEach((element) => add(element, rank(hintOf(element))));
    case "placeholder":
    case "title":
    case "alt":
      return allIn(scope, `[${step.engine}]`).forEach((element) =>
        add(element, Math.ceil(rank(element.getAttribute(step.engine) ?? ""))),
      );
    case "testid": {
      const fits = textTest(step.value, { ...step, exact: true }, (text) => text);
      return TEST_IDS.forEach((name) =>
        allIn(scope, `[${name}]`).forEach((e) => fits(e.getAttribute(name) ?? "") && add(e, EXACT)),
      );
    }
    case "xpath": {
      const relative = scope instanceof Element && step.value.startsWith("/") ? "." : "";
      const found = document.evaluate(relative + step.value, scope, null, 7);
      for (let index = 0; index < found.snapshotLength; index++) {
        const node = found.snapshotItem(index);
        const element = node instanceof Element ? node : node?.parentElement;
        if (element) add(element, EXACT);
      }
      return undefined;
    }
  }
  throw new BadSelector(`${step.engine} is not a selector engine`);
}

/**
 * The matches of the selectors that a step is made of.
 * @param {Scope} scope
 * @param {Step} step
 */
function within(scope, { inner = [] }) {
  return inner.flatMap(
    (steps) => runSearch({ steps, starts: [0], scope: null, owners: [] }, scope).elements,
  );
}

/**
 * @param {Element[]} elements
 * @param {Step} step
 */
function filtered(elements, step) {
  const { engine, value } = step;
  if (engine === "nth") return [elements.at(Number(value)) ?? []].flat();
  const others = new Set(engine === "and" || engine === "not" ? within(document, step) : []);
  /** @type {(element: Element) => boolean} */
  const holdsFor = (element) => {
    if (engine === "visible") return `${isVisible(element)}` === value;
    if (engine === "matches") return element.matches(value);
    if (engine === "description") return textTest(value, step)(accessibleDescription(element));
    if (engine.endsWith("text"))
      return (step.strict && !step.exact ? hasWholeText : holdsText)(element, step);
    return engine.startsWith("has") ? within(element, step).length > 0 : others.has(element);
  };
  return elements.filter((each) => holdsFor(each) !== engine.includes("not"));
}

/**
 * A field that is hidden behind its label, or behind a widget, is still there to be used.
 * @param {Element} element
 */
export function isUsable(element) {
  if (isVisible(element)) return true;
  if (element.matches("[type=checkbox], [type=radio]")) return labelsOf(element).some(isVisible);
  if (!element.matches(ANY_FIELD) || element.matches("[role=listbox]")) return false;
  return standInFor(element) !== element || (isRendered(element) && surfaceOf(element) !== element);
}

/**
 * Keeps the most exact matches. A hidden one does not outrank one that can be seen.
 * @param {Matches} matches
 * @param {boolean} [single]
 */
function best(matches, single) {
  let all = [...matches];
  if (single && all.length > 1) {
    const isLive = liveTest();
    const live = all.filter(([element]) => isUsable(element) && isLive(element));
    if (live.length) all = live;
  }
  const highest = (/** @type {typeof all} */ some) => some.reduce((a, [, b]) => Math.max(a, b), 0);
  const mixed = all.some(([, rank]) => rank !== all[0][1]);
  const rank = (mixed && highest(all.filter(([element]) => isUsable(element)))) || highest(all);
  return { rank, elements: inPageOrder(all.filter((m) => m[1] === rank).map((m) => m[0])) };
}

/** @type {Record<string, string>} */
const TAKERS = {
  text: `${TEXT_INPUTS}, ${EDITABLE}, [role=textbox], [role=searchbox], [role=spinbutton]`,
  toggle: TOGGLES,
  choice: `select, ${CHOOSERS}, [role=radiogroup]`,
};

/**
 * The matches that can be meant, where there are several.
 * @param {Search} search
 */
export function meantBy(search) {
  const isLive = liveTest();
  const all = runSearch({ ...search, single: true }).elements.filter(
    (e) => isUsable(e) && isLive(e),
  );
  const pressed = (/** @type {Element} */ each) => {
    const control = nearest(
      each,
      `a[href], input, select, textarea, ${COMMANDS}, [role=link], [role=treeitem]`,
    );
    return control ?? (nearestClickable(each) || null);
  };
  const takes = (/** @type {Element} */ each) => {
    if (isDisabled(each)) return false;
    if (!TAKERS[search.acts ?? ""]) return search.acts === "click" && pressed(each) !== null;
    const field = /** @type {HTMLLabelElement | null} */ (nearest(each, "label"))?.control ?? each;
    const isText = search.acts === "text";
    return (
      field.matches(TAKERS[search.acts ?? ""]) &&
      !(isText && field.matches(`${TOGGLES}, [readonly]`))
    );
  };
  const able = all.length < MOST_NESTED ? all.filter(takes) : [];
  // A control that is disabled may be the one that is meant, and about to be enabled.
  const kept =
    able.length && !all.some((each) => isDisabled(each) && search.acts === "click") ? able : all;
  const inner =
    kept.length < MOST_NESTED
      ? kept.filter((e) => !kept.some((o) => o !== e && holds(e, o)))
      : kept;
  const effectOf = (/** @type {Element} */ each) => {
    const control = search.acts === "click" ? pressed(each) : null;
    const address = control?.matches(
      "a[href]:not([href^='#'], [href^=javascript], [href=''], [onclick], [data-method])",
    );
    return address
      ? /** @type {HTMLAnchorElement} */ (control).href
      : control?.matches(COMMANDS)
        ? control
        : each;
  };
  return [...Map.groupBy(inner, effectOf).values()].map(([first]) => first);
}

/** A handler on a large part of the page is delegation. @param {Element} element */
function nearestClickable(element) {
  return (getComputedStyle(element).cursor === "pointer" || isClickable(element)) && element;
}

/** @param {Element[]} elements */
function inPageOrder(elements) {
  if (elements.length < 2) return elements;
  const wanted = new Set(elements);
  const ordered = [];
  /** @type {Element[]} */
  const pending = [document.documentElement];
  for (let element; ordered.length < wanted.size && (element = pending.pop());) {
    if (wanted.has(element)) ordered.push(element);
    for (const parent of [element, shadowOf(element)]) {
      for (let child = parent?.lastElementChild; child; child = child.previousElementSibling) {
        pending.push(child);
      }
    }
  }
  return ordered;
}

/**
 * The matches here, and for each child frame the steps that may begin inside it.
 * @param {Search} search
 * @param {Scope} start
 */
export function runSearch(
  { steps, starts, scope, owners, single, acts },
  start = scope === null ? document : elementOf(scope),
) {
  const ownerElements = owners.map(elementOrNull);
  /** @type {number[][]} */
  const frameStarts = owners.map(() => []);
  let found = { rank: EXACT, elements: steps.length ? [] : [/** @type {Element} */ (start)] };
  steps.forEach((step, index) => {
    /** @type {Scope[]} */
    const scopes = starts.includes(index) ? [start, ...found.elements] : found.elements;
    const isFilter = FILTERS.test(step.engine);
    const isLast = index === steps.length - 1;
    ownerElements.forEach((owner, position) => {
      const inScope = (/** @type {Scope} */ each) => each === document || holds(each, owner);
      if (owner && !isFilter && scopes.some(inScope)) frameStarts[position].push(index);
    });
    /** @type {Matches} */
    const matches = new Map();
    try {
      if (isFilter) {
        const elements = scopes.filter((each) => each instanceof Element);
        found = { rank: found.rank, elements: filtered(elements, step) };
        return;
      }
      if (step.engine === "or") for (const each of found.elements) matches.set(each, EXACT);
      // Of rows within rows, the one that is meant is the innermost that has a match.
      const isNested = single && isLast && index > 0 && scopes.length < MOST_NESTED;
      /** @type {Scope[]} */
      const answered = [];
      for (const each of step.engine === "or" ? [start] : isNested ? scopes.toReversed() : scopes) {
        if (isNested && answered.some((inner) => holds(each, inner))) continue;
        runStep(each, step, (element, rank) => {
          if (rank === NEAR && nearest(element, COMMANDS)) rank = PARTIAL;
          if (rank <= (acts && isLast ? NEAR : 0)) return;
          matches.set(element, Math.ceil(rank));
          if (answered.at(-1) !== each) answered.push(each);
        });
      }
    } catch (error) {
      if (!(
        error instanceof DOMException ||
        error instanceof TypeError ||
        error instanceof SyntaxError
      ))
        throw error;
      const kind = typeof step.flags === "string" ? "regular expression" : step.engine;
      throw new BadSelector(`${JSON.stringify(step.name ?? step.value)} is not valid ${kind}`);
    }
    if (step.engine === "text" && !step.strict && !matches.size)
      byControlName(scopes, step, matches);
    // As in Playwright, what is hidden has no role. It is kept alone, to say why it cannot be used.
    const hidden =
      step.engine === "role" && !step.strict && !step.states["include-hidden"]
        ? [...matches.keys()].filter((each) => !isUsable(each))
        : [];
    if (hidden.length < matches.size) for (const each of hidden) matches.delete(each);
    found = best(matches, single && isLast);
  });
  const frames = ownerElements.map((owner, position) => ({
    starts: frameStarts[position],
    visible: owner !== null && isVisible(owner),
  }));
  return { ...found, frames };
}
