// Measurements of the page as a whole, for research.

import { allIn, clip, isVisible, squeeze, tagOf } from "../core/dom.js";
import { elementOf } from "../core/handles.js";
import { nameOf, visibleText } from "../core/names.js";
import { nextFrame } from "../core/motion.js";
import { roleOf } from "../core/roles.js";

const AUDITED_FIELDS = "input:not([type=hidden]), select, textarea";

/** @param {string} css */
function shownIn(css) {
  return allIn(document, css).filter(isVisible);
}

/**
 * @param {string} type
 * @returns {any[]}
 */
function pastEntries(type) {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries;
}

/** The worst burst: shifts less than a second apart, over five seconds at most. */
function layoutShift() {
  let [worst, sum, first, last] = [0, 0, 0, -Infinity];
  for (const { startTime, value, hadRecentInput } of pastEntries("layout-shift")) {
    if (hadRecentInput) continue;
    if (startTime - last > 1000 || startTime - first > 5000) [sum, first] = [0, startTime];
    sum += value;
    last = startTime;
    worst = Math.max(worst, sum);
  }
  return Math.round(worst * 10_000) / 10_000;
}

/** @param {number | undefined} ms */
function rounded(ms) {
  return ms ? Math.round(ms * 10) / 10 : null;
}

/** A paint is reported when it has reached the screen, a few frames after it was made. */
async function paintsReported() {
  const expected = Boolean(document.body?.innerText.trim() || document.images.length);
  for (
    let n = 0;
    n < 30 && (n < 2 || (expected && !pastEntries("largest-contentful-paint").length));
    n++
  ) {
    await nextFrame();
  }
}

export function structuredData() {
  return allIn(document, 'script[type="application/ld+json" i]').flatMap((script) => {
    try {
      return JSON.parse(script.textContent ?? "");
    } catch (error) {
      return { error: `${error}`, text: clip(script.textContent ?? "", 500) };
    }
  });
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const AUDIT = {
  structuredData,
  overview: () => ({
    url: location.href,
    title: document.title,
    headings: shownIn("h1, h2, h3")
      .slice(0, 100)
      .map((each) => ({ level: +each.localName[1], text: clip(squeeze(visibleText(each)), 200) })),
    links: shownIn("a[href]")
      .slice(0, 100)
      .map((each) => ({
        text: clip(nameOf(each, "link"), 100),
        url: `${/** @type {HTMLAnchorElement} */ (each).href}`,
      })),
    forms: shownIn("form")
      .slice(0, 20)
      .map((form) => ({
        action: form.getAttribute("action"),
        fields: allIn(form, AUDITED_FIELDS)
          .slice(0, 50)
          .map((each) => nameOf(each, roleOf(each)) || tagOf(each)),
      })),
    counts: Object.fromEntries(
      Object.entries({
        elements: "*",
        links: "a[href]",
        images: "img",
        scripts: "script",
        frames: "iframe",
        tables: "table",
        forms: "form",
      }).map(([name, css]) => [name, allIn(document, css).length]),
    ),
    text: clip(visibleText(document.body ?? document.documentElement), 2000),
  }),
  async performanceReport() {
    await paintsReported();
    const [load] = pastEntries("navigation");
    const resources = pastEntries("resource");
    const inputs = [
      ...pastEntries("first-input"),
      ...pastEntries("event").filter((e) => e.interactionId),
    ];
    return {
      web_vitals: {
        ttfb: rounded(load?.responseStart),
        fcp: rounded(performance.getEntriesByName("first-contentful-paint")[0]?.startTime),
        lcp: rounded(pastEntries("largest-contentful-paint").at(-1)?.startTime),
        cls: layoutShift(),
        inp: inputs.length ? Math.max(...inputs.map(({ duration }) => duration)) : null,
      },
      timing: {
        dom_content_loaded: rounded(load?.domContentLoadedEventEnd),
        load: rounded(load?.loadEventEnd),
      },
      resources: {
        count: resources.length,
        bytes: resources.reduce((sum, each) => sum + each.transferSize, 0),
      },
    };
  },
  meta() {
    /** @type {(css: string, name?: string) => string | null} */
    const attribute = (css, name = "content") =>
      document.querySelector(css)?.getAttribute(name) ?? null;
    return {
      title: document.title,
      description: attribute("meta[name=description i]"),
      canonical: attribute("link[rel=canonical i]", "href"),
      robots: attribute("meta[name=robots i]"),
      language: attribute("html", "lang"),
      h1_count: allIn(document, "h1").length,
      open_graph: Object.fromEntries(
        allIn(document, 'meta[property^="og:"]').map((each) => [
          each.getAttribute("property")?.slice(3),
          each.getAttribute("content"),
        ]),
      ),
      structured_data_types: structuredData().flatMap((each) => each?.["@type"] ?? []),
    };
  },
  /** Scrolls the page or, in an app whose page does not scroll, its largest pane that does. */
  async scrollPage(top, handle) {
    const scrolls = (/** @type {Element} */ each) => each.scrollHeight > each.clientHeight + 1;
    const page = document.scrollingElement ?? document.documentElement;
    const given = handle && elementOf(handle);
    const panes = scrolls(given || page)
      ? []
      : allIn(given || document, "*").filter(
          (each) => scrolls(each) && /auto|scroll/.test(getComputedStyle(each).overflowY),
        );
    const area = (/** @type {Element} */ each) => each.clientWidth * each.clientHeight;
    const [pane = given || page] = panes.sort((a, b) => area(b) - area(a));
    if (top !== null) pane.scrollTo({ top, behavior: "instant" });
    await nextFrame();
    return { top: Math.round(pane.scrollTop), height: pane.clientHeight };
  },
};
