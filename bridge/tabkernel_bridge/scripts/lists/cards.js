// Repeated elements, such as search results or product cards, read as records.

import { GENERATED } from "../conventions/words.js";
import { NOT_CONTENT, allIn, isRendered, isVisible, nearest, squeeze } from "../core/dom.js";
import { GRIDS, cellText } from "./grids.js";
import { cssFor } from "../core/locators.js";
import { visibleText } from "../core/names.js";

const FEWEST_CARDS = 3;
const MOST_LIKE = 100;
const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";
const NOT_CARDS = `nav, header, footer, select, svg, pre, p, [role=navigation], [role=menu], [role=tablist], ${GRIDS}`;

/** @param {Element} element */
function stableClass(element) {
  return [...element.classList].find((name) => !GENERATED.test(name)) ?? "";
}

/**
 * The largest set of like children, and the CSS that they share.
 * @param {Element} container
 */
export function likeChildren(container) {
  const children = [...container.children].filter(
    (each) => !NOT_CONTENT.has(each.localName) && isRendered(each),
  );
  /** @type {Map<string, Element[]>} */
  const kinds = new Map();
  for (const child of children) {
    const tag = CSS.escape(child.localName);
    const classes = [...child.classList].filter((name) => !GENERATED.test(name));
    const isItem = !classes.length || child.matches("li, article");
    for (const css of [
      ...classes.map((name) => `${tag}.${CSS.escape(name)}`),
      ...(isItem ? [tag] : []),
    ]) {
      if (!kinds.has(css)) kinds.set(css, []);
      kinds.get(css)?.push(child);
    }
  }
  const [[css, cards] = ["", []]] = [...kinds].sort((a, b) => b[1].length - a[1].length);
  return { css, cards };
}

/** The page's repeated groups, the one that holds most first. */
export function cardGroups() {
  const groups = allIn(document, "*").flatMap((container) => {
    if (container.childElementCount < FEWEST_CARDS || nearest(container, NOT_CARDS)) return [];
    const { css, cards } = likeChildren(container);
    if (
      cards.length < FEWEST_CARDS ||
      cards[0].matches("p, br, h2, h3, table") ||
      !isVisible(cards[0])
    )
      return [];
    const shapes = cards.slice(0, 10).map((card) => Object.keys(cardRecord(card)));
    const shared = shapes[0].filter(
      (key) => shapes.filter((keys) => keys.includes(key)).length > shapes.length * 0.6,
    );
    const alike = shared.length / Math.max(...shapes.map((keys) => keys.length));
    if (!shared.length || alike < 0.4) return [];
    const aside = nearest(container, "aside, [role=complementary]") ? 0.2 : 1;
    const words = Math.min(squeeze(cards[0].textContent).length, 200);
    const score = cards.length * Math.min(shared.length, 6) * Math.sqrt(words) * alike * aside;
    return [{ container, css, cards, score, fields: shared.length }];
  });
  return groups
    .sort((a, b) => b.score - a.score)
    .slice(0, 30)
    .map((group) => ({ ...group, selector: `${cssFor(group.container)} > ${group.css}` }));
}

/**
 * Such as "_3" for the third cell, so that an empty one does not shift the names of the others.
 * @param {Element} element
 */
function placeAmongLike(element) {
  const kind = stableClass(element);
  let [place, left] = [1, MOST_LIKE];
  for (let it = element.previousElementSibling; it && left--; it = it.previousElementSibling)
    if (kind && stableClass(it) === kind) place++;
  return place > 1 ? `_${place}` : "";
}

/**
 * Every piece of text in a card, each under the name that its markup suggests.
 * @param {Element} card
 */
export function cardRecord(card) {
  /** @type {Record<string, string>} */
  const record = Object.create(null);
  /** @type {(name: string, text: string) => void} */
  const add = (name, text) => {
    let unique = name;
    for (let n = 2; unique in record; n++) unique = `${name}_${n}`;
    if (text) record[unique] = text;
  };
  let left = 200;
  /** @type {(element: Element, name: string) => void} */
  const visit = (element, name) => {
    if (NOT_CONTENT.has(element.localName) || !isRendered(element)) return;
    const own =
      element === card
        ? ""
        : (element.getAttribute("itemprop") ?? stableClass(element).replace(/^.*__/, ""));
    name = element.closest(HEADINGS)
      ? "title"
      : (own && own + placeAmongLike(element)) || (element.localName === "time" ? "date" : name);
    const hasText = [...element.childNodes].some(
      (node) => node instanceof Text && node.data.trim(),
    );
    const isRun = hasText && !element.querySelector(`${HEADINGS}, p, div, [class]`);
    if (isRun || --left < 0) return add(name, squeeze(visibleText(element)));
    for (const node of (element.shadowRoot ?? element).childNodes) {
      if (node instanceof Element) visit(node, name);
      else if (node instanceof Text) add(name, squeeze(node.data));
    }
  };
  visit(card, "text");
  for (const name of ["url", "image"]) add(name, `${cardField(card, name) ?? ""}`);
  return record;
}

/**
 * @param {Element} card
 * @param {string} name a usual field, column_N, or part of a class name
 * @returns {string | string[] | null}
 */
export function cardField(card, name) {
  /** @type {(...selectors: string[]) => any} */
  const first = (...selectors) =>
    selectors
      .map((css) => (card.matches(css) && !css.includes("class") ? card : card.querySelector(css)))
      .find(Boolean);
  const text = (/** @type {Element | undefined} */ found) =>
    found ? squeeze(cellText(found)) : null;
  const classed = `[class*="${CSS.escape(name)}" i]`;
  const column = /^column_(\d+)$/.exec(name);
  if (column) return text(card.children[+column[1] - 1]);
  switch (name) {
    case "text":
      return squeeze(visibleText(card));
    case "title":
      return text(first(HEADINGS, classed, "[class*=name i]", "a[href]", "strong, b"));
    case "url":
      return (
        first(`:is(${HEADINGS}, [class*=title i]) a[href], a[href]:has(${HEADINGS})`, "a[href]")
          ?.href ?? null
      );
    case "image":
      return first("img[src]")?.src ?? null;
    case "author":
      return text(
        first("[rel=author], [itemprop=author]", classed, "[class*=byline i], [class*=user i]"),
      );
    case "date":
      return first("time[datetime]")?.dateTime ?? text(first("time", classed));
    case "tags": {
      const tags = [
        ...card.querySelectorAll("[rel=tag], [class*=tag i], [class*=badge i], [class*=chip i]"),
      ];
      return tags
        .filter((tag) => !tags.some((other) => other !== tag && tag.contains(other)))
        .flatMap((tag) => (tag.childElementCount > 1 ? [...tag.children] : [tag]))
        .map((tag) => squeeze(tag.textContent));
    }
  }
  return (
    text(first(`.${CSS.escape(name)}, [itemprop="${CSS.escape(name)}"]`, classed)) ??
    cardRecord(card)[name] ??
    null
  );
}
