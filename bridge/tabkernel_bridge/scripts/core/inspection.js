// The document's markup and styles, as they are now.

import { Refusal, allIn, clip, isRendered, shadowOf, squeeze } from "./dom.js";
import { elementOf, handleOf } from "./handles.js";

const MOST_TREE_NODES = 20_000;

/** @type {Blob | null} */
let fetchedBody = null;
export const lastBody = () => fetchedBody;

/** @param {Element} element */
function ownText(element) {
  return squeeze(
    [...element.childNodes].map((each) => (each instanceof Text ? each.data : "")).join(" "),
  );
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const INSPECTION = {
  html: (handle) => (handle ? elementOf(handle) : document.documentElement).outerHTML,
  domTree(deepest) {
    let left = MOST_TREE_NODES;
    /** @type {(element: Element, depth: number) => object} */
    const tree = (element, depth) => {
      const children = [...(shadowOf(element)?.children ?? []), ...element.children];
      const own = {
        tag: element.localName,
        attributes: Object.fromEntries(
          [...element.attributes].map((a) => [a.name, clip(a.value, 200)]),
        ),
        text: clip(ownText(element), 200),
      };
      if (children.length && (depth >= deepest || (left -= children.length) < 0)) {
        return { ...own, truncated: true };
      }
      return { ...own, children: children.map((child) => tree(child, depth + 1)) };
    };
    return tree(document.documentElement, 1);
  },
  setAttribute: (handle, name, value) => elementOf(handle).setAttribute(name, value),
  removeAttribute: (handle, name) => elementOf(handle).removeAttribute(name),
  removeNode: (handle) => elementOf(handle).remove(),
  computedStyle(handle, /** @type {string[] | null} */ properties) {
    const style = getComputedStyle(elementOf(handle));
    return Object.fromEntries(
      (properties ?? [...style]).map((name) => {
        const css = name.startsWith("--")
          ? name
          : name.replace(/[A-Z]/g, "-$&").replace(/_/g, "-").toLowerCase();
        if (!CSS.supports(css, "inherit")) throw new Refusal(`${name} is not a CSS property.`);
        return [name, style.getPropertyValue(css)];
      }),
    );
  },
  fonts() {
    const used = new Map();
    for (const element of allIn(document, "body, body *, :host *")) {
      if (!ownText(element) || !isRendered(element)) continue;
      const family = getComputedStyle(element).fontFamily;
      if (!used.has(family)) used.set(family, { family, elements: 0, handle: handleOf(element) });
      used.get(family).elements++;
    }
    return {
      fonts: [...used.values()].sort((a, b) => b.elements - a.elements).slice(0, 30),
      web_fonts: [...document.fonts].map(({ family, weight, style, status }) => ({
        family,
        weight,
        style,
        status,
      })),
    };
  },
  isSecureContext: () => isSecureContext,
  async serviceWorkerScripts() {
    const all = (await navigator.serviceWorker?.getRegistrations()) ?? [];
    return all.flatMap((each) => (each.active ?? each.waiting ?? each.installing)?.scriptURL ?? []);
  },
  parseUrl(url) {
    const parsed = URL.parse(url);
    if (!parsed?.protocol.startsWith("http"))
      throw new Refusal(`${clip(url, 200)} is not a web address.`);
    return { href: parsed.href, origin: parsed.origin };
  },
  /** A body that is large or not text is left for `lastBody`. */
  async request(url, options, largest) {
    let request, response;
    try {
      request = new Request(url, { ...options, cache: "no-store" });
    } catch (error) {
      throw new Refusal(`${error}`);
    }
    try {
      response = await fetch(request);
      fetchedBody = await response.blob();
    } catch (error) {
      return { failure: `${error}` };
    }
    const text = largest && fetchedBody.size <= largest ? await fetchedBody.text() : null;
    return {
      url: response.url,
      status: response.status,
      headers: Object.fromEntries(response.headers),
      bytes: fetchedBody.size,
      body: text?.includes("\ufffd") ? null : text,
    };
  },
};
