// The page's content as plain HTML, for conversion to Markdown.

import { COPIES } from "../conventions/words.js";
import { NOT_CONTENT, allIn, isRendered, renderedChildren, squeeze } from "../core/dom.js";
import { elementOf } from "../core/handles.js";
import { nameOf } from "../core/names.js";
import { shownValue } from "../core/roles.js";

const AROUND_CONTENT = "nav, form[role=search], [role=navigation], [role=contentinfo]";
// Inside the main content, these hold footnotes and warnings.
const BESIDE_CONTENT = "aside, footer, [role=complementary]";
const NOT_TEXT = ".katex-html, .mw-editsection, .linenos, .lineno, .line-numbers-rows";
const STANDS_FOR_TEXT = "math, svg, iframe, input, select, textarea";
const KEPT_ATTRIBUTES = ["href", "src", "alt", "id", "class", "colspan", "rowspan", "start"];
const LANGUAGE_CLASS =
  /(?:^| )(?:language|lang|(?:mw-)?highlight(?:-lang|-source)?)-([\w+#]+)(?= |$)/;

/** @param {string} text */
function escapeHtml(text) {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A line break of the markup could begin a list or a quote. @param {Text} text */
function shownWords({ data, parentElement: parent }) {
  if (!data.includes("\n") || parent?.closest("pre")) return escapeHtml(data);
  const keepsLines = parent && getComputedStyle(parent).whiteSpaceCollapse !== "collapse";
  return escapeHtml(data).replaceAll("\n", keepsLines ? "<br>" : " ");
}

/** A heading's link to itself, or the button that copies a block of code. @param {Element} element */
function isOrnament(element) {
  if (!element.matches("a, button, clipboard-copy, [role=button]")) return false;
  const text = squeeze(element.textContent);
  if (element.matches("a[href*='#']")) return /^[¶#§🔗]$/u.test(text);
  const isByCode = element.closest("pre") || element.parentElement?.querySelector("pre, code");
  return Boolean(isByCode) && COPIES.test(text);
}

/** @param {Element} pre */
function languageOf(pre) {
  const [parent, code] = [pre.parentElement, pre.querySelector("code")];
  const around = [code, pre, parent, parent?.parentElement, pre.closest("table")?.parentElement];
  const names = around.map(
    (each) =>
      each?.getAttribute("data-language") ??
      each?.getAttribute("data-lang") ??
      LANGUAGE_CLASS.exec(each?.getAttribute("class") ?? "")?.[1],
  );
  return names.find((name) => name && !/^(default|none)$/.test(name)) ?? "";
}

/** Markdown has no place for a table that only lays things out. @param {Element} element */
function isLayout(element) {
  const table =
    element.matches("table, thead, tbody, tfoot, tr, td, th") && element.closest("table");
  return table && table.matches(".highlighttable, [role=presentation], :has(table)");
}

/** Markdown numbers a list only upwards, and by digits. @param {HTMLLIElement} item */
function markerOf(item) {
  const list = /** @type {HTMLOListElement} */ (item.parentElement);
  const [items, step] = [[...list.querySelectorAll(":scope > li")], list.reversed ? -1 : 1];
  let number = (list.reversed && !list.hasAttribute("start") ? items.length : list.start) - step;
  for (const each of items.slice(0, items.indexOf(item) + 1))
    number = each.hasAttribute("value") ? Number(each.getAttribute("value")) : number + step;
  const kind = list.type.toLowerCase();
  const roman = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split(
    " ",
  );
  const sign = { a: "abcdefghijklmnopqrstuvwxyz", i: roman }[kind]?.[number - 1] ?? `${number}`;
  return kind === list.type ? sign : sign.toUpperCase();
}

/** MathML as TeX. @param {Element} node @returns {string} */
function asTex(node) {
  const parts = [...node.children].map(asTex);
  const [a, b, c] = parts.map((each) => `{${each}}`);
  const forms = {
    msup: `${a}^${b}`,
    msub: `${a}_${b}`,
    msubsup: `${a}_${b}^${c}`,
    mfrac: `\\frac${a}${b}`,
    msqrt: `\\sqrt{${parts.join(" ")}}`,
    mroot: `\\sqrt[${b}]${a}`,
  };
  const form = Object.entries(forms).find(([name]) => name === node.localName)?.[1];
  return form ?? (parts.length ? parts.join(" ") : squeeze(node.textContent));
}

/** @param {any} element one that STANDS_FOR_TEXT matches */
function textFor(element) {
  if (element.localName === "math") {
    const tex = element.querySelector("annotation[encoding$=tex]")?.textContent ?? asTex(element);
    return `<code>${escapeHtml(`$${squeeze(tex)}$`)}</code>`;
  }
  if (element.localName === "iframe")
    return `<a href="${escapeHtml(element.src)}">(iframe ${escapeHtml(element.title)})</a>`;
  if (element.type === "radio") return element.checked ? "◉" : "○";
  const name = element.ariaHidden === "true" ? "" : nameOf(element, "img", false);
  return escapeHtml(element.localName === "svg" ? name : shownValue(element));
}

/**
 * What is on show or in closed details, through shadow roots, with the attributes a reader needs.
 * @param {Node} node
 * @param {Element} root
 * @param {string} leftOut CSS
 * @returns {string}
 */
function shownHtml(node, root, leftOut) {
  if (node instanceof Text) return shownWords(node);
  if (!(node instanceof Element) || NOT_CONTENT.has(node.localName)) return "";
  if (node.matches(NOT_TEXT) || (node !== root && node.matches(leftOut)) || isOrnament(node))
    return "";
  const style = getComputedStyle(node);
  const isFolded = node.matches("details:not([open]) *") && style.display !== "none";
  const known = /** @type {any} */ (node);
  // A styled list of tasks hides the box itself.
  if (node.matches("input[type=checkbox]") && (isRendered(node) || node.closest("li > label")))
    return known.checked ? "☑ " : "☐ ";
  if (!isRendered(node) && !isFolded) return "";
  if (node.matches(STANDS_FOR_TEXT)) return ` ${textFor(node)} `;
  const attributes = KEPT_ATTRIBUTES.filter((name) => node.hasAttribute(name))
    .map((name) => [name, /href|src/.test(name) ? `${known[name]}` : `${node.getAttribute(name)}`])
    .concat(node.localName === "pre" ? [["lang", languageOf(node)]] : [])
    .map(([name, value]) => ` ${name}="${escapeHtml(value.startsWith("data:") ? "" : value)}"`);
  let inner = renderedChildren(node)
    .map((child) => shownHtml(child, root, leftOut))
    .join("");
  if (node.matches("pre br")) return "\n";
  if (node.matches("pre *")) {
    const endsLine = node.localName === "div" && inner && !inner.endsWith("\n");
    return inner + (endsLine && !/^\n/.test(node.nextSibling?.nodeValue ?? "") ? "\n" : "");
  }
  if (node.localName === "summary") inner = `<b>${inner}</b>`;
  if (
    style.textDecorationLine.includes("line-through") &&
    !node.matches("del, s, tr, tbody, ul, ol")
  )
    inner = `<del>${inner}</del>`;
  const hasOwnNumbers = (/** @type {Element?} */ list) =>
    list?.matches("ol:is([reversed], [type]:not([type='1']), :has(> [value]))");
  if (node.localName === "li" && hasOwnNumbers(node.parentElement))
    inner = `(${markerOf(known)}) ${inner}`;
  const isBlock = node.matches("details, summary, aside, footer, header, figure") || isLayout(node);
  const tag = isBlock ? "div" : hasOwnNumbers(node) ? "ul" : node.localName;
  // Style alone may set it apart, as in a flex box.
  const gap =
    /^(inline|contents|ruby)/.test(style.display) ||
    node.matches("li, tr, td, th, thead, tbody, tfoot")
      ? ""
      : " ";
  return `${gap}<${tag}${attributes.join("")}>${inner}${node.matches("br, hr, img") ? "" : `</${tag}>`}${gap}`;
}

/** @param {number | null} handle */
export function readableHtml(handle) {
  const only = (/** @type {string} */ css) => {
    const found = allIn(document, css).filter((each) => isRendered(each));
    return found.length === 1 ? found[0] : null;
  };
  const [article, sizeOf] = [only("article"), (/** @type {any} */ each) => each?.innerText.length];
  const story = sizeOf(article) > sizeOf(document.body) / 3 ? article : null;
  const main = handle ? elementOf(handle) : (only("main, [role=main]") ?? story);
  const root = main ?? document.body ?? document.documentElement;
  const html = shownHtml(
    root,
    root,
    main ? AROUND_CONTENT : `${AROUND_CONTENT}, ${BESIDE_CONTENT}`,
  );
  // A short page has no clutter to tell from its content.
  const isMain = Boolean(main) || squeeze(root.textContent).length < 500;
  return { html, is_main: isMain, heading: isMain ? "" : squeeze(only("h1")?.textContent) };
}
