// Independent ways to find an element again, each tried here and now.

import { GENERATED, PASSING_CLASS, SECRET_NAME } from "../conventions/words.js";
import { isVisible, squeeze } from "./dom.js";
import { fingerprintOf } from "./fingerprints.js";
import { excerptOf, labelOf, nameOf } from "./names.js";
import { TEST_IDS, isUsable, runSearch } from "./query.js";
import { INTERACTIVE_ROLES, isSecretField, roleOf } from "./roles.js";

const LONGEST_LOCATOR_TEXT = 60;
const ICON_PIXELS = 100;
// As form-1-stock or rows[2][name]. Next time it may belong to another record.
const COUNTED = /[-_[.]\d+([-_\].]|$)/;

/** @typedef {{text: string, steps: import("../protocol.js").Step[]}} Locator */

/**
 * A field for a password, a card's number or a one-time code.
 * @param {Element} field
 * @param {string | null} name
 */
export function isSensitive(field, name) {
  const hints = [name, field.getAttribute("name"), field.getAttribute("id")];
  const autocomplete = field.getAttribute("autocomplete");
  // Comboboxes, such as Ant Design's, say "new-password" to turn the browser's autofill off.
  if (autocomplete !== "new-password" || roleOf(field) !== "combobox") hints.push(autocomplete);
  return (
    isSecretField(field) || hints.some((each) => SECRET_NAME.test(`${each}`.replace(/_/g, " ")))
  );
}

/** @param {string} text */
function inQuotes(text) {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}

/**
 * @param {string} engine
 * @param {string | null} value
 * @param {string | null} [name]
 * @returns {Locator[]}
 */
function way(engine, value, name = null) {
  if (
    !value ||
    name === "" ||
    (name ?? value).length > LONGEST_LOCATOR_TEXT * (engine === "css" ? 5 : 1)
  )
    return [];
  const named = name === null ? "" : `[name=${inQuotes(name)}][exact]`;
  const text =
    engine === "css"
      ? value
      : engine === "role"
        ? `role=${value}${named}`
        : `${engine}=${inQuotes(value)}`;
  return [{ text, steps: [{ engine, value, name, exact: true, states: {} }] }];
}

/** @param {Locator} locator */
function matchesOf({ steps }) {
  return runSearch({ steps, starts: [0], scope: null, owners: [] }).elements;
}

/** @param {Element} element */
function byMarkup(element) {
  const tag = CSS.escape(element.localName);
  const stable = (/** @type {string | null} */ value) =>
    value && !GENERATED.test(value) ? value : "";
  const attribute = (/** @type {string} */ name) => {
    const value = stable(element.getAttribute(name));
    return value && !/[\n>|]/.test(value) ? `${tag}[${name}=${inQuotes(value)}]` : "";
  };
  const classes = [...element.classList]
    .filter((each) => stable(each) && !PASSING_CLASS.test(each))
    .slice(0, 2);
  const id = stable(element.getAttribute("id"));
  return [
    ...way(
      "css",
      attribute("name") +
        (element.matches("[name][type=radio]") ? attribute("value").slice(tag.length) : ""),
    ),
    ...way("css", id && `#${CSS.escape(id)}`),
    ...way(
      "css",
      attribute("href") ||
        attribute("title") ||
        (element.matches("[type=file], [type=password]") ? attribute("type") : ""),
    ),
    ...way("css", classes.length ? `${tag}.${classes.map(CSS.escape).join(".")}` : ""),
  ];
}

/**
 * One of several alike, such as an Edit button, is told apart by the row that it is in.
 * @param {Element} element
 * @param {Locator[]} inner
 */
function byRow(element, inner) {
  const row = element.parentElement?.closest("tr, li, article, fieldset, [role=row]");
  // The first cell may hold only a checkbox.
  const parts = [...(row?.childNodes ?? [])].filter((each) => !each.contains(element)).slice(0, 6);
  const words = parts.map((each) => squeeze(excerptOf(each, 40))).find(Boolean);
  if (!row || !words || !inner.length || words.length > 40) return [];
  const [outer] = way("css", row.localName);
  const filter = { engine: "has-text", value: words, name: null, exact: true, states: {} };
  return [
    {
      text: `${outer.text}:has-whole-text(${inQuotes(words)}) >> ${inner[0].text}`,
      steps: [...outer.steps, filter, ...inner[0].steps],
    },
  ];
}

/** @param {Element} element */
function byPosition(element) {
  const path = [];
  for (let each = element; each.parentElement; each = each.parentElement) {
    const twins = [...each.parentElement.children].filter(
      (other) => other.localName === each.localName,
    );
    path.unshift(
      CSS.escape(each.localName) +
        (twins.length > 1 ? `:nth-of-type(${twins.indexOf(each) + 1})` : ""),
    );
  }
  return way("css", path.join(" > "));
}

/**
 * @param {Element} element
 * @param {boolean} reading the text of what is read is data, and will differ next time
 */
export function recordOf(element, reading) {
  const role = roleOf(element);
  const name = nameOf(element, role, reading ? false : undefined);
  const isField = element.matches(
    "input:not([type=submit], [type=button]), select, textarea, [contenteditable]",
  );
  const byMeaning = [
    ...way(
      "role",
      role,
      name || (reading || /^(iframe|slider)$/.test(role) || isField ? null : ""),
    ),
    ...way("label", isField ? labelOf(element) : ""),
    ...way("placeholder", element.getAttribute("placeholder")),
    ...way("text", reading || isField ? "" : excerptOf(element, LONGEST_LOCATOR_TEXT)),
  ];
  const testId = TEST_IDS.map((each) => element.getAttribute(each)).find(Boolean) ?? "";
  const isIt = (/** @type {Locator} */ locator) => {
    const all = matchesOf(locator);
    const [only, ...others] = all.length > 1 ? all.filter(isUsable) : all;
    const standsFor =
      only === element || (locator.steps[0].engine === "text" && element.contains(only));
    return standsFor && !others.length;
  };
  const found = [...way("testid", testId), ...byMeaning].filter(isIt);
  if (!found.length && !reading) found.push(...byRow(element, byMeaning).filter(isIt));
  const drawing = element.closest("svg")?.getBoundingClientRect();
  const isInDrawing =
    !found.length && !!drawing && Math.min(drawing.width, drawing.height) > ICON_PIXELS;
  const marked = byMarkup(element).filter(isIt);
  const counted = marked.filter(
    ({ text }) => !text.includes("[href=") && COUNTED.test(text.replaceAll('"', "")),
  );
  found.push(...marked.filter((each) => !counted.includes(each)));
  // A role with no name is the likeliest to match another element after a change.
  const isBare = (/** @type {Locator} */ { text }) => Number(isField && text === `role=${role}`);
  found.sort((a, b) => isBare(a) - isBare(b));
  const hints = ["autocomplete", "name", "id"].map((each) => element.getAttribute(each));
  return {
    fingerprint: reading ? null : fingerprintOf(element),
    locators: found.map(({ text }) => text),
    position: found.length ? null : ([...counted, ...byPosition(element)].find(isIt)?.text ?? null),
    role: role || "element",
    label: (isField || reading ? name : "") || hints[1] || hints[2] || testId,
    sensitive: isField && isSensitive(element, name),
    multiline:
      !element.matches("input, select") &&
      (isField || !!element.querySelector("textarea, [contenteditable]")),
    is_surface:
      !INTERACTIVE_ROLES.has(role) &&
      (isInDrawing || (element.matches("html, body, canvas, video") && isVisible(element))),
  };
}

/**
 * Selectors that match just these elements, and lean on neither ids nor classes.
 * @param {Element[]} elements
 */
export function locatorsForAll(elements) {
  const [first] = elements;
  if (!first) return [];
  const parent = first.parentElement?.closest("ul, ol, tbody, li, tr, article, main");
  const tag = CSS.escape(first.localName);
  const ways = [
    ...way("role", roleOf(first)),
    ...way("css", parent ? `${parent.localName} ${tag}` : ""),
  ];
  const same = (/** @type {Element[]} */ all) =>
    all.length === elements.length && all.every((each, index) => each === elements[index]);
  return ways.filter((locator) => same(matchesOf(locator))).map(({ text }) => text);
}

/**
 * CSS that matches it alone: by its own markup, or else by its place under what can be matched so.
 * @param {Element} element
 * @returns {string}
 */
export function cssFor(element) {
  const tag = CSS.escape(element.localName);
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const outer = root instanceof ShadowRoot ? `${cssFor(root.host)} >> ` : "";
  const own = [...byMarkup(element).map(({ text }) => text), tag].find(
    (css) => root.querySelectorAll(css).length === 1,
  );
  if (own) return outer + own;
  const twins = [...(element.parentNode?.children ?? [])].filter(
    (each) => each.localName === element.localName,
  );
  const step = `${tag}:nth-of-type(${twins.indexOf(element) + 1})`;
  return element.parentElement ? `${cssFor(element.parentElement)} > ${step}` : outer + step;
}
