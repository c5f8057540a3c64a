// What the session asks of the agent while it fills in a field.

import { editorText } from "../editors.js";
import { cellFor } from "./cells.js";
import { allIn, focusedElement, isVisible, masked } from "../core/dom.js";
import {
  beginEntry,
  currentField,
  lastSuggestion,
  readField,
  repeatEntry,
  sawInput,
  leaveAndReturn,
} from "./entries.js";
import {
  chooseOptions,
  copied,
  fieldFor,
  focusField,
  inputFor,
  inspectField,
  optionsOf,
  paste,
  setValue,
  toggleState,
} from "./fields.js";
import { changedSinceFilled } from "./filled.js";
import { elementOf, handleOf } from "../core/handles.js";
import { nextFrame, nextTask } from "../core/motion.js";
import { visibleText } from "../core/names.js";
import { boxesFrom, segmentValue, segmentsOf } from "./parts.js";
import { aim } from "../core/pointer.js";
import { isSecretField } from "../core/roles.js";
import { SELECTING } from "./selection.js";
import { begin } from "../core/settle.js";
import { EDITABLE, codeEditorOf, inputOfEditor, standInFor } from "../core/surfaces.js";

/** @type {WeakRef<Element> | null} */
let lastToggle = null;

/**
 * Some fields show a formatted value, and give way to another input as they get the focus.
 * @param {Element} field
 */
async function editorInPlaceOf(field) {
  await nextFrame();
  await nextTask();
  const focused = focusedElement();
  return focused !== field && focused?.matches("input, textarea") ? focused : null;
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const FORM_INPUT = {
  ...SELECTING,
  /** With `reach`, it is also brought into view, and what covers it is an obstacle. */
  async field(handle, value, reach) {
    const input = inputFor(elementOf(handle));
    const inspected = inspectField(input, value);
    const field = inspected.kind === "cell" ? (cellFor(input) ?? input) : input;
    const info = { ...inspected, handle: handleOf(field) };
    const found = reach && !info.obstacle && (await aim(field, { enabled: false, scroll: 0 }));
    return found && "obstacle" in found ? { ...info, ...found } : info;
  },
  /** The editor that fills this frame, if one does. */
  frameEditor() {
    const editors = document.body?.isContentEditable
      ? [document.body]
      : allIn(document, `${EDITABLE}, textarea, input:not([type=hidden])`).filter(isVisible);
    return editors.length === 1 ? handleOf(editors[0]) : 0;
  },
  async beginAndFocus(handle, selection, secret, leaves) {
    const field = elementOf(handle);
    begin();
    beginEntry(field, leaves);
    const wasShown = field.localName === "input" && isVisible(field);
    const hasFocus = focusField(field, selection, secret);
    await Promise.resolve();
    const editor = wasShown && !isVisible(field) && (await editorInPlaceOf(field));
    if (!editor) return hasFocus;
    beginEntry(editor, leaves, false);
    return focusField(editor, selection, secret);
  },
  focus: (handle, selection) => focusField(elementOf(handle), selection, false),
  refocus(handle) {
    repeatEntry();
    return focusField(currentField() ?? elementOf(handle), "all", false);
  },
  fileInput(handle) {
    const field = fieldFor(elementOf(handle), "input[type=file]");
    const isFile = field instanceof HTMLInputElement && field.type === "file";
    return isFile ? { handle: handleOf(field), multiple: field.multiple } : null;
  },
  focused() {
    const element = focusedElement();
    return (element && element !== document.body) || document.body?.isContentEditable
      ? handleOf(element ?? document.body)
      : 0;
  },
  changedSinceFilled,
  offeredSuggestion() {
    const suggestion = lastSuggestion();
    return suggestion ? handleOf(suggestion) : 0;
  },
  readEntry() {
    const field = currentField();
    return field && readField(field);
  },
  /** For `read`: the text, or the element to take it from in another way. */
  textOrSource(handle) {
    const given = elementOf(handle);
    const shown = given.localName === "select" ? given : standInFor(given);
    const editor = codeEditorOf(shown);
    const input = editor && inputOfEditor(editor);
    if (!editor || !input || (shown !== input && shown !== editor))
      return { text: visibleText(shown), handle: handleOf(shown) };
    return { text: editorText(editor), handle: handleOf(input), drawn: visibleText(editor) };
  },
  paste,
  copied,
  setValue: (handle, value) => setValue(elementOf(handle), value),
  boxes(handle, secret) {
    const boxes = boxesFrom(elementOf(handle)) ?? [];
    if (secret) for (const box of boxes) masked.add(box);
    return boxes.map(handleOf);
  },
  segments: (handle) =>
    segmentsOf(elementOf(handle))?.map(({ segment, unit }) => ({
      handle: handleOf(segment),
      unit,
      isList: segment.localName === "select",
    })) ?? [],
  leaveAndReturn: () => leaveAndReturn(focusedElement()),
  /** What each box or segment shows. A month that is shown by name also has its number. */
  readParts: (handles) =>
    handles.map(elementOf).map((/** @type {Element} */ part) => ({
      text: segmentValue(part),
      number: part.ariaValueNow,
      secret: isSecretField(part),
    })),
  toggleState(handle) {
    const { toggle, ...state } = toggleState(elementOf(handle));
    lastToggle = toggle ? new WeakRef(toggle) : null;
    return { ...state, handle: toggle ? handleOf(toggle) : 0 };
  },
  /** Whether the toggle that was last asked about, or its redrawn twin, is checked. */
  isToggled() {
    const old = lastToggle?.deref();
    const toggle = old && currentField(old);
    return toggle ? (toggleState(toggle).checked ?? null) : null;
  },
  options(handle) {
    const select = /** @type {HTMLSelectElement} */ (elementOf(handle));
    return { options: optionsOf(select), multiple: select.multiple };
  },
  chosenOptions() {
    const select = currentField();
    return (
      select &&
      optionsOf(select)
        .filter(({ selected }) => selected)
        .map(({ label }) => label)
    );
  },
  choose: (handle, indices, byKey) => chooseOptions(elementOf(handle), indices, byKey),
  sawInput,
};
