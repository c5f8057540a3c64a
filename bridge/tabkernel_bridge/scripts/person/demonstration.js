// Reports what a person does, so that it can be recorded as steps.

import { listen } from "../link.js";
import { dateOfDay } from "../fields/calendar.js";
import { CONTROLS } from "../model/describe.js";
import { allIn, focusedElement, holds, isVisible, nearest, parentOf } from "../core/dom.js";
import { readField } from "../fields/entries.js";
import { recordOf } from "../core/locators.js";
import { excerptOf } from "../core/names.js";
import { begin, report } from "../core/settle.js";
import { floatingAround } from "../core/surfaces.js";

// Their clicks are recorded as the edits that they lead to.
const EDITED =
  "input:not([type=submit], [type=button], [type=reset], [type=image], [readonly]), textarea, select, option, [contenteditable]";
const CLICKED = CONTROLS.replace(
  "[role]",
  "[role=button], [role=link], [role=option], [role=tab], [role^=menuitem], [role=combobox]",
);
const CHOOSING_FIELDS = "[role=combobox], [aria-haspopup=listbox]";
const DRAG_PIXELS = 12;
const WHEEL_PAUSE_MS = 300;
const MOST_WATCHED = 2000;
const COMMAND_KEYS = /^(Enter|Escape|ArrowUp|ArrowDown|F\d+)$/;

/** The nearest pane that scrolls, or null for the page. @param {Element} element */
function paneOf(element) {
  for (let each = /** @type {Element | null} */ (element); each; each = parentOf(each)) {
    const scrolls = /auto|scroll/.test(getComputedStyle(each).overflow);
    const hasMore = each.scrollHeight > each.clientHeight || each.scrollWidth > each.clientWidth;
    if (scrolls && hasMore && !each.matches("html, body")) return each;
  }
  return null;
}

/**
 * The outermost first, as in a menu within a menu.
 * @param {Element} control
 * @param {WeakMap<Element, Element>} revealers
 */
function hoversFor(control, revealers) {
  /** @type {Element[]} */
  const chain = [];
  for (let each = revealers.get(control); each && chain.length < 3; each = revealers.get(each)) {
    if (isVisible(each) && !each.matches("html, body") && !chain.includes(each))
      chain.unshift(each);
    else break;
  }
  return chain;
}

/**
 * The one field of a kind in the smallest box around an element.
 * @param {Element} element
 * @param {string} css
 */
function onlyFieldAround(element, css) {
  let box = /** @type {Element | null} */ (element);
  for (let level = 0; box && level < 5 && !box.matches("body"); box = parentOf(box), level++) {
    const fields = allIn(box, css);
    if (fields.length) return fields.length === 1 ? fields[0] : null;
  }
  return null;
}

/**
 * The field whose list or calendar a press may open.
 * @param {Element} element
 * @param {Element | null} control
 */
function openedBy(element, control) {
  const own = nearest(element, `${CHOOSING_FIELDS}, input`);
  const beside = control?.matches("button") ? "input" : control ? null : CHOOSING_FIELDS;
  const field = own ?? (beside && onlyFieldAround(control ?? element, beside));
  if (!field || field.matches("select")) return null;
  const isList = field.matches(CHOOSING_FIELDS) && beside !== "input";
  return { element: field, record: recordOf(field, false), steps: 0, isList };
}

/** What a list holds once this option is pressed. @param {Element} option */
function choiceAfter(option) {
  const list = nearest(option, "[aria-multiselectable=true]");
  if (!list) return excerptOf(option, 200);
  return allIn(list, "[role=option]")
    .filter((each) => (each.ariaSelected === "true") !== (each === option))
    .map((each) => excerptOf(each, 200));
}

/** The handles of the drawn slider that was pressed, with their values. @param {Element} element */
function slidersAt(element) {
  const widget = nearest(element, "[role=slider], [class*=slider i]");
  const handles = widget?.matches("[role=slider]")
    ? [widget]
    : allIn(widget ?? element, "[role=slider], [type=range]").filter(() => widget);
  return new Map(handles.map((each) => [each, each.ariaValueNow]));
}

/** @param {(message: string) => void} send */
export function reportPerson(send) {
  /** @type {{element: Element, dx: number, dy: number, timer: number} | null} */
  let wheel = null;
  /** @type {{element: Element, record: object, x: number, y: number} | null} */
  let pressed = null;
  /** The list or date field that was opened last, which the steps since then belong to. */
  let opened = /** @type {ReturnType<typeof openedBy>} */ (null);
  let sliders = /** @type {Map<Element, string | null>} */ (new Map());
  /** For a control that came on show, the element whose hover did that. */
  const revealers = /** @type {WeakMap<Element, Element>} */ (new WeakMap());
  let onShow = new Set();
  let [hovered, clicked] = /** @type {(Element | null)[]} */ ([null, null]);

  /**
   * @param {string} command
   * @param {Element | null} element
   * @param {object} args
   * @param {object} more `targets` in place of the element's, and how many steps it `replaces`
   */
  const step = (command, element, args, more = {}) => {
    endWheel();
    const targets = element ? { target: recordOf(element, false) } : {};
    send(JSON.stringify({ command, targets, args, changes_before: report().changes, ...more }));
    if (opened) opened.steps++;
    begin();
  };
  const endWheel = () => {
    if (!wheel) return;
    const { element, dx, dy, timer } = wheel;
    clearTimeout(timer);
    wheel = null;
    const pane = paneOf(element);
    const targets = pane ? { target: recordOf(pane, true) } : {}; // Its text is data.
    step("browser_scroll", null, { dx: Math.round(dx), dy: Math.round(dy) }, { targets });
  };
  /** @type {(command: string, args: object, isDone: boolean) => void} */
  const wholeWidget = (command, args, isDone) => {
    if (opened)
      step(command, null, args, { targets: { target: opened.record }, replaces: opened.steps });
    if (isDone) opened = null;
  };
  /** @type {(type: string, handle: (element: Element, event: any) => void) => void} */
  const on = (type, handle) =>
    listen(
      window,
      type,
      (event) => {
        const [element] = event.composedPath();
        if (event.isTrusted && element instanceof Element) handle(element, event);
      },
      true,
    );

  on("pointerover", (element) => {
    const now = new Set(allIn(document, CLICKED).slice(0, MOST_WATCHED).filter(isVisible));
    const current = nearest(element, `${CLICKED}, li, tr`) ?? element;
    for (const each of onShow.size ? now : []) {
      // A style shows it at once, and a script by the time that the pointer moves on.
      const cause =
        current !== each && holds(parentOf(current) ?? current, each) ? current : hovered;
      if (!onShow.has(each) && cause && cause !== clicked) revealers.set(each, cause);
    }
    [onShow, hovered] = [now, current];
  });
  // At the press, because by the click a menu may have closed.
  on("pointerdown", (element, event) => {
    const label = /** @type {HTMLLabelElement | null} */ (nearest(element, "label"));
    const control = nearest(element, CLICKED);
    const target = control ?? element;
    pressed = null;
    if (event.button || element === document.documentElement) return;
    if ((sliders = slidersAt(element)).size) return;
    const popUp = opened && floatingAround(element, opened.element);
    const day = opened && dateOfDay(element);
    if (day) return wholeWidget("date_pick", { date: day }, true);
    // Some lists give their drawn options no role.
    const isOption = target.matches("[role=option]") || (opened?.isList && popUp && !control);
    if (opened && isOption && excerptOf(target, 200)) {
      const option = choiceAfter(target);
      return wholeWidget("browser_select_option", { option }, !Array.isArray(option));
    }
    if (!popUp) opened = openedBy(element, control);
    if (control ? control.matches(EDITED) : label?.control) return;
    for (const each of hoversFor(target, revealers)) step("browser_hover", each, {});
    step("browser_click", target, {});
    clicked = nearest(element, `${CLICKED}, li, tr`) ?? element;
    pressed = {
      element: target,
      record: recordOf(target, false),
      x: event.clientX,
      y: event.clientY,
    };
  });
  on("pointerup", () =>
    requestAnimationFrame(() => {
      for (const [handle, before] of sliders) {
        const value = handle.ariaValueNow;
        if (value !== before) step("browser_slider", handle, { value: Number(value) });
      }
      sliders.clear();
    }),
  );
  for (const type of ["pointerup", "drop"]) {
    on(type, (_, event) => {
      const from = pressed;
      pressed = null;
      if (!from || Math.hypot(event.clientX - from.x, event.clientY - from.y) < DRAG_PIXELS) return;
      if (getSelection()?.toString()) return;
      const below = document
        .elementsFromPoint(event.clientX, event.clientY)
        .find((each) => !holds(from.element, each) && getComputedStyle(each).position !== "fixed");
      const record = below && recordOf(below, false);
      const isPlace = !record || record.is_surface || !record.locators.length;
      const targets = { source: from.record, ...(isPlace ? {} : { target: record }) };
      const args = isPlace ? { target: [event.clientX, event.clientY] } : {};
      step("browser_drag", null, args, { targets, replaces: 1 });
    });
  }
  on("wheel", (element, event) => {
    if (wheel) clearTimeout(wheel.timer);
    const [dx, dy] = [(wheel?.dx ?? 0) + event.deltaX, (wheel?.dy ?? 0) + event.deltaY];
    const timer = window.setTimeout(endWheel, WHEEL_PAUSE_MS);
    wheel = { element: wheel?.element ?? element, dx, dy, timer };
  });
  on("input", (element) => {
    if (element instanceof HTMLSelectElement) {
      const labels = [...element.selectedOptions].map((option) => option.label);
      step("browser_select_option", element, { option: element.multiple ? labels : labels[0] });
    } else if (element.matches("[type=checkbox], [type=radio]")) {
      step("browser_check", element, { checked: element.matches(":checked") });
    } else if (element.matches("[type=file]")) {
      step("browser_file_upload", element, {});
    } else {
      step("browser_fill", element, { value: readField(element).value ?? "" });
    }
  });
  on("keydown", (element, event) => {
    const editing = element.matches(EDITED);
    const presses =
      /^(Enter| )$/.test(event.key) && element.matches("button, a[href], summary, [type=submit]");
    const held = ["Control", "Alt", "Meta"].filter((name) => event.getModifierState(name));
    const isShortcut = held.length > 0 && !editing && event.key.length === 1;
    const edits =
      element.matches("textarea, select, [contenteditable], [type=radio]") &&
      event.key !== "Escape";
    if (presses) step("browser_click", focusedElement(), {});
    else if (isShortcut || (COMMAND_KEYS.test(event.key) && !edits)) {
      const usual = navigator.userAgent.includes("Macintosh") ? "Meta" : "Control";
      const names = held.map((name) => (name === usual ? "ControlOrMeta" : name));
      step("browser_press_key", null, { key: [...names, event.key].join("+") });
    }
  });
}
