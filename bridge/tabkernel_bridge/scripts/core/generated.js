// The text that CSS adds to a page, or changes.

const CONTENT_TOKENS =
  /"(?:[^"\\]|\\.)*"|[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^"()]|\([^()]*\))*\)|\/|[\w-]+/gs;
const MOST_COUNTED = 3000;

/** @param {string} literal a CSS string, with its quotes */
function cssString(literal) {
  return literal
    .slice(1, -1)
    .replace(/\\(?:([\da-f]{1,6}) ?|(.))/gis, (_, code, plain) =>
      code ? String.fromCodePoint(parseInt(code, 16)) : plain,
    );
}

/**
 * @param {string} text
 * @param {string} transform the value of text-transform
 */
export function transformed(text, transform) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  if (transform !== "capitalize") return text;
  return text.replace(/(?<![\p{L}\p{N}_]['’]?)\p{L}/gu, (letter) => letter.toUpperCase());
}

/**
 * The text of a pseudo-element, or its alternative text, with spaces around it if it stands apart.
 * @param {Element} element
 * @param {"::before" | "::after"} pseudo
 */
export function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (content === "none" || content === "normal") return "";
  if (style.display === "none" || style.visibility !== "visible") return "";
  const tokens = [...(content.match(CONTENT_TOKENS) ?? [])];
  const slash = tokens.indexOf("/");
  // The browser has already replaced attr().
  const parts = tokens.slice(slash + 1).map((token) => {
    if (token.startsWith('"')) return cssString(token);
    if (token.startsWith("counter")) return slash < 0 ? "" : counterText(element, pseudo, token);
    return token === "open-quote" ? "“" : token === "close-quote" ? "”" : "";
  });
  const text = slash < 0 ? transformed(parts.join(""), style.textTransform) : parts.join("");
  return text && (slash >= 0 || style.display !== "inline") ? ` ${text} ` : text;
}

/**
 * No script can ask for a counter's value, so it is counted up from the top of the page.
 * @param {Element} element
 * @param {string} pseudo
 * @param {string} call such as `counter(step)`
 */
function counterText(element, pseudo, call) {
  const name = /\(([^,)]+)/.exec(call)?.[1] ?? "";
  let value = 0;
  let steps = 0;
  const apply = (/** @type {CSSStyleDeclaration} */ style) => {
    const amount = (/** @type {string} */ list) => {
      const words = list.split(" ");
      return words.includes(name) ? Number(words[words.indexOf(name) + 1]) : null;
    };
    value = (amount(style.counterReset) ?? value) + (amount(style.counterIncrement) ?? 0);
    value = amount(style.counterSet) ?? value;
  };
  /** @type {(each: Element, which: string) => boolean} */
  const isWanted = (each, which) => {
    const style = getComputedStyle(each, which);
    if (style.content !== "none") apply(style);
    return each === element && which === pseudo;
  };
  /** @type {(each: Element) => boolean} */
  const reaches = (each) => {
    const style = getComputedStyle(each);
    if (style.display === "none") return false;
    apply(style);
    return (
      ++steps > MOST_COUNTED ||
      isWanted(each, "::before") ||
      [...each.children].some(reaches) ||
      isWanted(each, "::after")
    );
  };
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return [...root.children].some(reaches) && steps <= MOST_COUNTED ? `${value}` : "";
}
