// The page's content as plain HTML, for conversion to Markdown.

import { NOT_CONTENT, allIn, isRendered, renderedChildren, squeeze } from "./dom.js";
import { elementOf } from "./handles.js";

const AROUND_CONTENT = "nav, form[role=search], [role=navigation], [role=contentinfo]";
// Inside the main content, these hold footnotes and warnings.
const BESIDE_CONTENT = "aside, footer, [role=complementary]";
const NOT_TEXT = "svg, select, textarea, .mw-editsection, .linenos, .lineno, .line-numbers-rows";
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
  return Boolean(isByCode) && /^(copy|copy code|copy to clipboard|copied!?)$/i.test(text);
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
  const isFolded =
    node.matches("details:not([open]) *") && getComputedStyle(node).display !== "none";
  const known = /** @type {any} */ (node);
  // A styled list of tasks hides the box itself.
  if (node.matches("input[type=checkbox]") && (isRendered(node) || node.closest("li > label")))
    return known.checked ? "☑ " : "☐ ";
  if (!isRendered(node) && !isFolded) return "";
  const formula = node.localName === "math" && node.querySelector("annotation[encoding$=tex]");
  if (formula) return `<code>${escapeHtml(`$${squeeze(formula.textContent)}$`)}</code>`;
  if (node.matches(".katex-html")) return "";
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
  const isBlock = node.matches("details, summary, aside, footer, header, figure") || isLayout(node);
  const tag = isBlock ? "div" : node.localName;
  return `<${tag}${attributes.join("")}>${inner}${node.matches("br, hr, img, input") ? "" : `</${tag}>`}`;
}

/** @param {number | null} handle */
export function readableHtml(handle) {
  const only = (/** @type {string} */ css) => {
    const found = allIn(document, css).filter((each) => isRendered(each));
    return found.length === 1 ? found[0] : null;
  };
  const main = handle ? elementOf(handle) : (only("main, [role=main]") ?? only("article"));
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
