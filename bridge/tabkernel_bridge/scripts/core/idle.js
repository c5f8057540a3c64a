// Waiting for what no action is waiting for: a page that goes quiet, or gets its handlers.

import { WAIT } from "../conventions/waits.js";
import { hear, tell } from "../link.js";
import { listening, parentOf, rootsIn } from "./dom.js";
import { elementOf } from "./handles.js";

const WORKS_UNSCRIPTED =
  "form *, a[href] *, [type=checkbox], summary, [popovertarget], [commandfor]";
let delegatesClicks = false;

export function watchDelegation() {
  hear("delegates-clicks", () => void (delegatesClicks = true));
}

/**
 * Whether a click on it would go unheard, on a page so new that its handlers may be on their way.
 * @param {Element} element
 */
export function awaitsHandler(element) {
  if (performance.now() > WAIT.youngPage) return false;
  const button = element.closest("button, [role=button], [role=tab], [role=switch]");
  if (!button || button.matches(WORKS_UNSCRIPTED)) return false;
  for (let above = /** @type {Element | null} */ (element); above; above = parentOf(above))
    if (listening.has(above) || above.hasAttribute("onclick")) return false;
  return true;
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const IDLE = {
  /** `loadsCode` says that a script is still being fetched. */
  stillAwaitsHandler: (handle, loadsCode) =>
    awaitsHandler(elementOf(handle)) && (loadsCode || (!delegatesClicks && tell("starting?"))),

  /** Whether the element, or the page, stayed as it was for `quietMs`, within `limitMs`. */
  async quietDom(handle, quietMs, limitMs) {
    const scope = handle ? elementOf(handle) : document;
    const began = performance.now();
    let changedAt = began;
    const watcher = new MutationObserver(() => (changedAt = performance.now()));
    const all = { subtree: true, childList: true, attributes: true, characterData: true };
    for (const root of rootsIn(scope)) watcher.observe(root, all);
    try {
      for (;;) {
        await new Promise((resolve) => setTimeout(resolve, Math.min(quietMs, 50)));
        if (handle) elementOf(handle); // If the page has replaced it, it is looked for again.
        if (performance.now() - changedAt >= quietMs && !tell("answering?")) return true;
        if (performance.now() - began >= limitMs) return false;
      }
    } finally {
      watcher.disconnect();
    }
  },
};
