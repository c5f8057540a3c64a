// Dialogs, banners and the buttons that close them.

import {
  ACCEPTS,
  CLOSES,
  CLOSE_CLASS,
  CONSENT_BANNERS,
  DECLINES,
  OVERLAY_NAME,
  PRIMARY_CLASS,
} from "../conventions/words.js";
import { isOnTop, isRendered, isVisible } from "../core/dom.js";
import { elementOf, handleOf } from "../core/handles.js";
import { excerptOf } from "../core/names.js";
import { backdropOnPage, tourButtonIn, tourStepOnPage } from "./tours.js";
import { BUTTONS, captionOf, folded, markupHints, visibleIn } from "../core/wording.js";

const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true], :popover-open";

/**
 * @param {Element | Document} scope
 * @param {boolean} accept
 */
function answerIn(scope, accept) {
  const buttons = visibleIn(scope, `${BUTTONS}, [class*=close i], [onclick]`).map((element) => ({
    element,
    says: folded(captionOf(element)),
  }));
  const declining = buttons.filter(({ says }) => DECLINES.test(says) && says.length < 60);
  const others = buttons.filter((each) => !declining.includes(each));
  const closing = others.filter(
    ({ element, says }) =>
      !ACCEPTS.test(says) &&
      (CLOSES.test(says) || (!says && CLOSE_CLASS.test(markupHints(element)))),
  );
  const accepting = others.filter(({ says }) => ACCEPTS.test(says) && says.length < 60);
  const primary = others.filter(({ element }) => PRIMARY_CLASS.test(markupHints(element)));
  const [chosen] = accept ? [...accepting, ...primary] : [...declining, ...closing];
  return {
    button: chosen ? handleOf(chosen.element) : 0,
    says: chosen?.says ?? "",
    buttons: buttons.slice(0, 10).map(({ says }) => says),
  };
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const OVERLAYS = {
  topOverlay() {
    const floats = (/** @type {Element} */ each) =>
      /fixed|sticky/.test(getComputedStyle(each).position) &&
      !each.matches("header, nav, [role=banner]") &&
      (OVERLAY_NAME.test(markupHints(each)) || /cookie/i.test(excerptOf(each, 200)));
    const named = visibleIn(document, CONSENT_BANNERS).filter(
      (each) => !each.matches(`html, body, ${BUTTONS}`),
    );
    const all = [
      ...named.reverse(),
      ...visibleIn(document, "div, section, aside, iframe").filter(floats),
      ...visibleIn(document, DIALOGS),
    ];
    const found = all.findLast((each) => {
      const controls = each.matches("iframe")
        ? [each]
        : visibleIn(each, `${BUTTONS}, iframe, [class*=close i]`);
      return (
        isRendered(each, true) && (controls.length ? controls.some(isOnTop) : each.matches(DIALOGS))
      );
    });
    const overlay = found ?? tourStepOnPage();
    return overlay ? handleOf(overlay) : 0;
  },
  backdrop: () => Boolean(backdropOnPage()),
  tourButton(handle, hasBegun) {
    const { button, ends } = tourButtonIn(elementOf(handle), hasBegun) ?? {};
    return button && { button: handleOf(button), says: folded(captionOf(button)), ends };
  },
  answerIn: (handle, accept) => answerIn(handle ? elementOf(handle) : document, accept),
  holdsHandle: (handle, inner) => elementOf(handle).contains(elementOf(inner)),
  isOnShow(handle) {
    const element = elementOf(handle);
    const { top, bottom, left, right } = element.getBoundingClientRect();
    return (
      isVisible(element) &&
      isRendered(element, true) &&
      bottom > 0 &&
      right > 0 &&
      top < innerHeight &&
      left < innerWidth
    );
  },
};
