// A copy of the document as it is at the moment of printing, which needs none of its scripts.

import { shadowOf } from "../core/dom.js";
import { isSecretField } from "../core/roles.js";

/** Rules that a script added are not in the markup. @param {CSSStyleSheet} sheet */
function styleElementFor(sheet) {
  const style = document.createElement("style");
  style.media = sheet.media.mediaText;
  style.textContent = [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
  return style;
}

/** @param {HTMLCanvasElement} canvas */
function pictureOfCanvas(canvas) {
  const image = document.createElement("img");
  for (const { name, value } of canvas.attributes) image.setAttribute(name, value);
  try {
    image.src = canvas.toDataURL();
  } catch {
    image.alt = "A picture from another site";
  }
  return image;
}

/**
 * @param {Node} node
 * @param {Document} inert in which a copy neither loads anything nor runs a custom element's code
 * @returns {Node}
 */
function copyForPrinting(node, inert) {
  if (node instanceof HTMLScriptElement || node.nodeName === "NOSCRIPT")
    return inert.createTextNode("");
  if (node instanceof HTMLStyleElement && node.sheet) return styleElementFor(node.sheet);
  if (node instanceof HTMLCanvasElement) return pictureOfCanvas(node);
  const copy = inert.importNode(node, false);
  if (!(node instanceof Element && copy instanceof Element)) return copy;
  if (node.matches("meta[http-equiv], base")) return inert.createTextNode("");
  const shadow = shadowOf(node);
  if (shadow) {
    const template = copy.appendChild(inert.createElement("template"));
    template.setAttribute("shadowrootmode", "open");
    template.content.append(
      ...[...shadow.childNodes].map((each) => copyForPrinting(each, inert)),
      ...shadow.adoptedStyleSheets.map(styleElementFor),
    );
  }
  for (const child of node.childNodes) copy.append(copyForPrinting(child, inert));
  if (node instanceof HTMLInputElement) {
    copy.setAttribute("value", isSecretField(node) ? "••••••" : node.value);
    copy.toggleAttribute("checked", node.checked);
  } else if (node instanceof HTMLTextAreaElement) copy.textContent = node.value;
  else if (node instanceof HTMLOptionElement) copy.toggleAttribute("selected", node.selected);
  return copy;
}

export function printout() {
  const inert = document.implementation.createHTMLDocument();
  const root = /** @type {Element} */ (copyForPrinting(document.documentElement, inert));
  const base = Object.assign(inert.createElement("base"), { href: document.baseURI });
  (root.querySelector("head") ?? root).prepend(base);
  root.append(...document.adoptedStyleSheets.map(styleElementFor));
  const doctype = document.compatMode === "CSS1Compat" ? "<!doctype html>" : "";
  return { title: document.title, html: doctype + root.outerHTML };
}
