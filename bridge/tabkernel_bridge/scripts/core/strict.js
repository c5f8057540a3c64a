// The steps of a strict selector, which match what Playwright's do: no ranks, and no fallbacks.

import { allIn, isRendered, nearest, shadowOf, squeeze, unbroken } from "./dom.js";
import { labelsOf, nameOf, writtenName } from "./names.js";
import { roleOf, selectorForRole } from "./roles.js";

/** The texts that a step has read. @type {WeakMap<object, Map<Node, string>>} */
const textsByStep = new WeakMap();

/**
 * Its text, shown or not, with that of its shadow roots and its buttons.
 * @param {Node} node
 * @param {Map<Node, string>} known
 * @returns {string}
 */
export function wholeText(node, known = new Map()) {
  if (node instanceof Text) return node.data;
  if (node instanceof HTMLInputElement)
    return /^(submit|button)$/.test(node.type) ? node.value : "";
  if (/^(script|noscript|style|head|#comment)$/i.test(node.nodeName)) return "";
  if (!known.has(node)) {
    const shadow = node instanceof Element && shadowOf(node);
    const parts = [...node.childNodes, ...(shadow ? [shadow] : [])];
    known.set(node, parts.map((each) => wholeText(each, known)).join(""));
  }
  return known.get(node) ?? "";
}

/**
 * @param {string} wanted
 * @param {import("../protocol.js").Step} step
 * @param {(text: string) => string} [tidy]
 * @returns {(text: string) => boolean}
 */
export function textTest(wanted, { exact, flags }, tidy = (text) => squeeze(unbroken(text))) {
  if (typeof flags === "string") return (text) => new RegExp(wanted, flags).test(text);
  const whole = tidy(wanted);
  return (text) =>
    exact ? tidy(text) === whole : tidy(text).toLowerCase().includes(whole.toLowerCase());
}

/**
 * @param {Node} node
 * @param {import("../protocol.js").Step} step
 */
export function hasWholeText(node, step) {
  if (!textsByStep.has(step)) textsByStep.set(step, new Map());
  return textTest(step.value, step)(wholeText(node, textsByStep.get(step)));
}

/**
 * The elements that an attribute such as aria-describedby names.
 * @param {Element} element
 * @param {string} attribute
 */
export function namedBy(element, attribute) {
  const root = /** @type {Document} */ (element.getRootNode());
  const ids = squeeze(element.getAttribute(attribute)).split(" ");
  return ids.flatMap((id) => root.getElementById(id) ?? []);
}

/** @param {Element} element */
export function accessibleDescription(element) {
  const named = namedBy(element, "aria-describedby").map((each) => wholeText(each));
  const title = element.getAttribute("title");
  return squeeze(named.join(" ") || (element.getAttribute("aria-description") ?? title));
}

/** By the markup alone, and not by how it behaves. @param {Element} element */
export function strictRole(element) {
  if (element.hasAttribute("role")) return roleOf(element);
  if (element.matches("a:not([href]), summary, canvas, div[contenteditable]")) return "";
  const table = element.localName === "td" && element.closest("table");
  return table && table.matches("[role=grid], [role=treegrid]") ? "gridcell" : roleOf(element);
}

/** @param {Element} element */
function labelTexts(element) {
  const [named, own] = [namedBy(element, "aria-labelledby"), element.getAttribute("aria-label")];
  if (!named.length && own?.trim()) return [own];
  return (named.length ? named : labelsOf(element)).map((each) => wholeText(each));
}

/**
 * Null for a kind of step that is the same in any selector.
 * @param {Element | Document} scope
 * @param {import("../protocol.js").Step} step
 * @returns {Element[] | null}
 */
export function strictMatches(scope, step) {
  const { engine, value, name, states } = step;
  if (engine === "text") {
    const all = [...(scope instanceof Element ? [scope] : []), ...allIn(scope, ":not(head *)")];
    const isOwnText = (/** @type {Node} */ node) =>
      node instanceof Text && hasWholeText(node, step);
    const inner = (/** @type {Element} */ each) => [...each.children, shadowOf(each) ?? []].flat();
    return all.filter((each) =>
      states["one-node"] && each.localName !== "input"
        ? wholeText(each) && [...each.childNodes].some(isOwnText)
        : hasWholeText(each, step) && !inner(each).some((child) => hasWholeText(child, step)),
    );
  }
  if (engine === "label") {
    const labelled =
      "input, select, textarea, button, output, meter, progress, [aria-label], [aria-labelledby]";
    return allIn(scope, labelled).filter((each) => labelTexts(each).some(textTest(value, step)));
  }
  if (/^(placeholder|title|alt|testid)$/.test(engine)) {
    const attribute = engine === "testid" ? "data-testid" : engine;
    const fits = textTest(value, step, (text) => text);
    return allIn(scope, `[${attribute}]`).filter((each) =>
      fits(each.getAttribute(attribute) ?? ""),
    );
  }
  if (engine !== "role") return null;
  const fits = textTest(name ?? "", step);
  return allIn(scope, selectorForRole(value) + (value === "gridcell" ? ", td" : "")).filter(
    (each) =>
      strictRole(each) === value &&
      (states["include-hidden"] === "true" ||
        (isRendered(each) && !nearest(each, "[aria-hidden=true]"))) &&
      (!states.expanded || each.hasAttribute("aria-expanded")) &&
      (name === null || [nameOf, writtenName].some((of) => fits(squeeze(of(each, value))))),
  );
}
