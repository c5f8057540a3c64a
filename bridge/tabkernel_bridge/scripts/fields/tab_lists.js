// Tabs within a page, whichever library drew them.

import { elementOf, handleOf } from "../core/handles.js";
import { bestByText, captionOf, visibleIn } from "../core/wording.js";

const TABS = "[role=tab], :is(.nav-tabs, .nav-pills, .tabs, [role=tablist]) :is(a, button)";

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const TAB_LISTS = {
  findTab(name) {
    const tabs = visibleIn(document, TABS).filter(
      (each) => each.matches("[role=tab]") || !each.closest("[role=tab]"),
    );
    const found = bestByText(tabs, (each) => [captionOf(each)], name);
    return {
      handle: found.length === 1 ? handleOf(found[0]) : 0,
      names: (found.length ? found : tabs).slice(0, 20).map(captionOf),
    };
  },
  isCurrentTab(handle) {
    const tab = elementOf(handle);
    if (tab.hasAttribute("aria-selected")) return tab.ariaSelected === "true";
    return [tab, tab.parentElement].some((each) =>
      each?.matches("[aria-current], [class*=active], [class*=selected], [class*=current]"),
    );
  },
};
