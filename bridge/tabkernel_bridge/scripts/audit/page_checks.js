// The audits of accessibility and of fitness for phones. Each finding names an element.

import { contrastFaults } from "./contrast.js";
import { describe } from "../model/describe.js";
import { allIn, isRendered, isVisible, nearest, parentOf, tagOf } from "../core/dom.js";
import { handleOf } from "../core/handles.js";
import { nameOf } from "../core/names.js";
import { roleOf } from "../core/roles.js";

/** @typedef {(Element | [Element, string])[]} Faults */

const SMALLEST_TAP_TARGET_PX = 24;
const SMALLEST_FONT_PX = 12;
const LABELLED_FIELDS =
  "input:not([type=hidden], [type=button], [type=submit], [type=reset], [type=image]), select, textarea";
const ARIA_FIELDS =
  "[role=textbox], [role=searchbox], [role=combobox], [role=slider], [role=checkbox], [role=radio], [role=switch]";
const FOCUSABLE = "a[href], button, input, select, textarea, summary, iframe, [tabindex]";
const HEADING_TAGS = "h1, h2, h3, h4, h5, h6";

/** Such as `<p class=note> "Sold out"`. @param {Element} element */
export function markupAndWords(element) {
  const [words = ""] = element.matches("html, body")
    ? []
    : (/ ".*"/.exec(describe(element, 40)) ?? []);
  return tagOf(element) + words;
}

/** @type {(byRule: Record<string, Faults>, most: number) => object[]} */
const asFindings = (byRule, most) =>
  Object.entries(byRule).flatMap(([rule, faults]) =>
    faults.slice(0, most).map((fault) => {
      const [element, detail] = Array.isArray(fault) ? fault : [fault, ""];
      return { rule, handle: handleOf(element), element: markupAndWords(element), detail };
    }),
  );

/** @type {(byRule: Record<string, Faults>) => object} */
const asCounts = (byRule) =>
  Object.fromEntries(
    Object.entries(byRule).flatMap(([rule, { length }]) => (length ? [[rule, length]] : [])),
  );

/** What a screen reader would meet. @param {string} css */
function exposed(css) {
  return allIn(document, css).filter(
    (each) => isRendered(each) && !nearest(each, "[aria-hidden=true], [inert]"),
  );
}

/** @param {string} css */
function unnamedOnes(css) {
  return exposed(css).filter((each) => !nameOf(each, roleOf(each), true));
}

/** Our names also take a label that merely stands beside it. @param {any} field */
function isLabelled(field) {
  const isTied =
    field.labels.length || field.matches("[aria-label], [aria-labelledby], [title], [placeholder]");
  return isTied && nameOf(field, roleOf(field), false);
}

function viewportTag() {
  const tag = document.querySelector("meta[name=viewport i]");
  const content = tag?.getAttribute("content") ?? null;
  const [, most = Infinity] = /maximum-scale\s*=\s*([\d.]+)/i.exec(content ?? "") ?? [];
  const allowsZoom = +most >= 2 && !/user-scalable\s*=\s*(no|0)/i.test(content ?? "");
  return { tag: tag ?? document.documentElement, content, allowsZoom };
}

/** The rules have the names that axe-core made usual. @returns {Record<string, Faults>} */
function accessibilityFaults() {
  const [root, viewport, contrast] = [document.documentElement, viewportTag(), contrastFaults()];
  const headings = exposed(HEADING_TAGS);
  const level = (/** @type {Element} */ each) => +(each.ariaLevel ?? each.localName[1]);
  const isTabStop = (/** @type {any} */ each) =>
    each.tabIndex >= 0 &&
    !each.matches(":disabled") &&
    isRendered(each) &&
    !nearest(each, "[inert]");
  return {
    "color-contrast": contrast.low,
    "image-alt": exposed("img:not([alt=''], [role=presentation], [role=none]), [role=img]").filter(
      (each) => !nameOf(each, "img", false),
    ),
    label: exposed(LABELLED_FIELDS).filter((each) => !isLabelled(each)),
    "aria-field-name": exposed(`:is(${ARIA_FIELDS}):not(input, select, textarea)`).filter(
      (each) => !nameOf(each, roleOf(each)),
    ),
    "link-name": unnamedOnes("a[href]:not([role]), [role=link]"),
    "button-name": unnamedOnes("button, [role=button], input:is([type=button], [type=image])"),
    "html-has-lang": root.lang.trim() ? [] : [root],
    "document-title": document.title.trim() ? [] : [root],
    "frame-title": exposed("iframe:not([tabindex='-1'], [role=none], [role=presentation])").filter(
      (each) => !nameOf(each, "", false),
    ),
    "empty-heading": unnamedOnes(HEADING_TAGS),
    "heading-order": headings.filter((each, at) => at && level(each) > level(headings[at - 1]) + 1),
    "aria-hidden-focus": allIn(document, "[aria-hidden=true]").filter((each) =>
      [...(each.matches(FOCUSABLE) ? [each] : []), ...each.querySelectorAll(FOCUSABLE)].some(
        isTabStop,
      ),
    ),
    "meta-viewport": viewport.allowsZoom ? [] : [[viewport.tag, "it stops zooming"]],
    "contrast-not-known": contrast.unknown,
  };
}

/**
 * What makes the page scroll sideways: the outermost boxes, and what holds them open.
 * @returns {Faults}
 */
function overflowing() {
  const width = document.documentElement.clientWidth;
  const isRtl = getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
  const beyond = (/** @type {DOMRect} */ box) =>
    Math.round(isRtl ? -(box.left + scrollX) : box.right + scrollX - width);
  const isHeldIn = (/** @type {Element?} */ element) => {
    let escapes = false; // An absolute box is not clipped by a parent that is not positioned.
    for (let each = element; each && !each.matches("html, body"); each = parentOf(each)) {
      const { position, overflowX } = getComputedStyle(each);
      if (escapes && position === "static") continue;
      if (position === "fixed" || (each !== element && overflowX !== "visible")) return true;
      escapes = position === "absolute";
    }
    return false;
  };
  const range = document.createRange();
  /** @type {Faults} */
  const faults = [];
  for (const element of allIn(document, "*")) {
    const box = element.getBoundingClientRect();
    if (beyond(box) > 0) {
      const style = element.computedStyleMap();
      const fixed = ["width", "min-width"].find((name) => {
        const value = style.get(name);
        return value instanceof CSSUnitValue && value.unit === "px" && value.value > width / 2;
      });
      const outer = parentOf(element)?.getBoundingClientRect();
      const isCause = fixed || element.matches("img, table, pre") || !outer || beyond(outer) <= 0;
      const why = fixed ? `, with ${fixed}: ${style.get(fixed)}` : "";
      if (isCause && !isHeldIn(element))
        faults.push([
          element,
          `it is ${Math.round(box.width)} px wide, ${beyond(box)} px past the edge${why}`,
        ]);
    } else if (getComputedStyle(element).overflowX === "visible") {
      const texts = [...element.childNodes].filter(
        (each) => each instanceof Text && each.data.trim(),
      );
      const past = texts
        .map((text) => (range.selectNode(text), beyond(range.getBoundingClientRect())))
        .find((each) => each > 0);
      if (past && !isHeldIn(element))
        faults.push([element, `its text runs ${past} px past the edge`]);
    }
  }
  if (faults.length) return faults;
  // Such as a ::after, which has no box that could be measured.
  const holder = allIn(document, "*").findLast((each) => {
    const reach = each.getBoundingClientRect().left + scrollX + each.scrollWidth;
    return reach > width && getComputedStyle(each).overflowX === "visible" && !isHeldIn(each);
  });
  return holder ? [[holder, `its content is ${holder.scrollWidth} px wide`]] : [];
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const PAGE_CHECKS = {
  accessibility(most) {
    const faults = accessibilityFaults();
    return {
      images_without_alt: faults["image-alt"].length,
      fields_without_label: faults.label.length + faults["aria-field-name"].length,
      controls_without_name: faults["link-name"].length + faults["button-name"].length,
      skipped_heading_levels: faults["heading-order"].length,
      has_language: !faults["html-has-lang"].length,
      has_main_landmark: exposed("main, [role=main]").length > 0,
      counts: asCounts(faults),
      findings: asFindings(faults, most),
    };
  },
  mobileReadiness(most) {
    const [root, { tag, content, allowsZoom }] = [document.documentElement, viewportTag()];
    const shown = (/** @type {string} */ css) => allIn(document, css).filter(isVisible);
    const [fits, overflows] = [
      /width\s*=\s*device-width/i.test(content ?? ""),
      root.scrollWidth > root.clientWidth,
    ];
    /** @type {Record<string, Faults>} */
    const faults = {
      overflow: overflows ? overflowing() : [],
      viewport: fits ? [] : [[tag, "no viewport tag says width=device-width"]],
      zoom: allowsZoom ? [] : [[tag, "it stops zooming"]],
      "tap-target": shown("a[href], button, input, select, textarea").flatMap((each) => {
        const { width, height } = each.getBoundingClientRect();
        const isSmall = Math.min(width, height) < SMALLEST_TAP_TARGET_PX;
        const isInText = getComputedStyle(each).display === "inline";
        return isSmall && !isInText
          ? [[each, `${Math.round(width)} by ${Math.round(height)} px`]]
          : [];
      }),
      "small-text": shown("p, li, td, span, small, a").flatMap((each) => {
        const { fontSize } = getComputedStyle(each);
        return parseFloat(fontSize) < SMALLEST_FONT_PX ? [[each, fontSize]] : [];
      }),
    };
    return {
      width: root.clientWidth,
      viewport: content,
      fits_device_width: fits,
      allows_zoom: allowsZoom,
      overflows_sideways: overflows,
      small_tap_targets: faults["tap-target"].length,
      small_text_elements: faults["small-text"].length,
      counts: asCounts(faults),
      findings: asFindings(faults, most),
    };
  },
};
