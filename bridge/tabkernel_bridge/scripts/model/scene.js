// Where on the page a reader's attention belongs.

import { allIn, focusedElement, holds, isVisible, nearest, parentOf } from "../core/dom.js";
import { elementOrNull, handleOf } from "../core/handles.js";
import { liveTest } from "../core/modality.js";

export const OPEN_DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const LONGEST_LINEAGE = 30;

/** One with fields is a form, whose buttons may go on to open the browser's own. @param {Element} dialog */
function isBrief(dialog) {
  return !allIn(dialog, "input, select, textarea, table").some(isVisible);
}

/**
 * The modal dialog that is open, and an element's ancestors from the nearest on. Without an
 * element, they are those of an open dialog or of the field in use.
 * @param {number} handle
 */
export function scene(handle) {
  const isLive = liveTest();
  const dialog = allIn(document, OPEN_DIALOGS).filter(isVisible).findLast(isLive);
  const others = (dialog ? allIn(document, "a[href], button, input").slice(0, 200) : []).filter(
    (each) => dialog && !holds(dialog, each) && isVisible(each),
  );
  // A chat's button, say, may float above the dialog's backdrop.
  const isModal =
    dialog &&
    (dialog.matches(":modal, [aria-modal=true]") ||
      others.filter(isLive).length <= others.length / 8);
  const target = handle ? elementOrNull(handle) : null;
  const focused = focusedElement();
  const inUse = nearest(focused, "form") || focused?.matches(":read-write") ? focused : null;
  const lineage = [];
  let each = target ?? (isModal ? null : (dialog ?? inUse));
  for (; each && lineage.length < LONGEST_LINEAGE; each = parentOf(each))
    lineage.push(handleOf(each));
  return {
    modal: isModal ? handleOf(dialog) : 0,
    lineage,
    is_asking: Boolean(isModal && isBrief(dialog)),
  };
}
