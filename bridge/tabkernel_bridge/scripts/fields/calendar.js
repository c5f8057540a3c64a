// Reading a calendar widget by its shape, so that neither its library nor its language matters.

import {
  BACKWARD_CLASS,
  CONFIRMS,
  FORWARD_CLASS,
  PRIMARY_CLASS,
  WEEK_NUMBERS,
  YEAR_STEP_CLASS,
} from "../conventions/words.js";
import { allIn, focusedElement, holds, isVisible, parentOf, squeeze } from "../core/dom.js";
import { handleOf } from "../core/handles.js";
import { composedText } from "../core/names.js";
import { shownValue } from "../core/roles.js";
import { floatingAround } from "../core/surfaces.js";
import {
  BUTTONS,
  captionOf,
  folded,
  innermost,
  looksDisabled,
  markupHints,
  visibleIn,
} from "../core/wording.js";

const LANGUAGES =
  "en de fr es it pt nl sv nb da fi pl cs sk hr sl hu ro tr el ru uk bg he ar hi th vi id zh ja ko";
const SHORTEST_MONTH = 28;

/**
 * The cells of the first whole month among numbers that may also hold its neighbours' days.
 * @param {Element[]} cells
 */
function monthRun(cells) {
  /** @type {Element[]} */
  const days = [];
  for (const cell of cells) {
    const number = Number(cell.textContent);
    if (number === days.length + 1) days.push(cell);
    else if (number === 1 && days.length >= SHORTEST_MONTH) break;
    else if (number === 1) days.splice(0, days.length, cell);
  }
  return days.length >= SHORTEST_MONTH ? days : null;
}

/** @param {Element} field */
function nearestMonth(field) {
  const numbered = [...allIn(document, "body *, :host *"), ...visibleIn(field, "*")].filter(
    (each) => !each.firstElementChild?.textContent && /^\s*\d\d?\s*$/.test(each.textContent ?? ""),
  );
  const shown = innermost([...new Set(numbered)]).filter(
    (each) => isVisible(each) && !each.closest("option, th, [role=rowheader]"),
  );
  // A column of week numbers is shorter than a week, whose row may have the same class.
  const isWeekNumber = (/** @type {Element} */ each) => {
    const holder = each.closest(WEEK_NUMBERS);
    return holder && shown.filter((other) => holder.contains(other)).length < 7;
  };
  const cells = shown.filter((each) => !isWeekNumber(each));
  /** @type {Map<Element, Element[]>} */
  const inside = new Map();
  for (const cell of cells) {
    let above = parentOf(cell);
    for (let level = 0; above && level < 5; level++, above = parentOf(above)) {
      if (!inside.has(above)) inside.set(above, []);
      inside.get(above)?.push(cell);
    }
  }
  const { left, bottom } = field.getBoundingClientRect();
  const distance = (/** @type {Element} */ grid) => {
    const box = grid.getBoundingClientRect();
    return field.contains(grid) ? 0 : Math.hypot(box.left - left, box.top - bottom);
  };
  const grids = innermost([...inside.keys()].filter((grid) => monthRun(inside.get(grid) ?? [])));
  const [grid] = grids.sort((a, b) => distance(a) - distance(b));
  return grid && { grid, days: monthRun(inside.get(grid) ?? []) ?? [] };
}

/** @type {Map<string, [string, number][]>} */
const monthNames = new Map();

/** @param {"long" | "short"} month */
function namesOfMonths(month) {
  const own = Intl.DateTimeFormat.supportedLocalesOf(
    /^[a-z]{2,3}\b/i.exec(document.documentElement.lang)?.[0] ?? [],
  );
  const names =
    monthNames.get(month) ??
    [...own, ...LANGUAGES.split(" ")].flatMap((language) => {
      const format = new Intl.DateTimeFormat(language, { month, calendar: "gregory" });
      const name = (/** @type {number} */ at) =>
        format
          .format(new Date(2001, at, 15))
          .toLowerCase()
          .replace(/\.$/, "");
      return Array.from(
        { length: 12 },
        (_, at) => /** @type {[string, number]} */ ([name(at), at + 1]),
      );
    });
  monthNames.set(month, names);
  return names.filter(([name]) => !/^\d+$/.test(name));
}

/** @param {string} text */
function monthIn(text) {
  const year = /(?<!\d)(19|2[01])\d\d(?!\d)/.exec(text);
  if (!year) return null;
  const words = (/** @type {string} */ part) =>
    ` ${part.toLowerCase().replace(/[^\p{L}\p{M}\d]+/gu, " ")} `;
  const [before, after] = [
    text.slice(0, year.index),
    text.slice(year.index + 4).replace(/^\s*[年년]/, ""),
  ];
  const near = words(`${before.trim().split(/\s+/).at(-1)} ${after.trim().split(/\s+/)[0]}`);
  // A short name counts only beside the year, since "mar" is also a Tuesday.
  const named =
    namesOfMonths("long").find(([name]) => words(`${before} ${after}`).includes(` ${name} `)) ??
    namesOfMonths("short").find(([name]) => near.includes(` ${name} `));
  const month =
    named?.[1] ?? Number(/(\d\d?)[./-]$/.exec(before)?.[1] ?? /^[./-](\d\d?)/.exec(after)?.[1]);
  return month ? { year: Number(year[0]), month } : null;
}

/**
 * @param {Element} calendar
 * @param {Element[]} days
 * @param {number} monthsAway
 */
function arrow(calendar, days, monthsAway) {
  const forward = monthsAway > 0;
  const [word, glyph] = forward ? [FORWARD_CLASS, /^[›>→❯▶]$/] : [BACKWARD_CLASS, /^[‹<←❮◀]$/];
  const top = days[0].getBoundingClientRect().top;
  const others = visibleIn(calendar, "*").filter(
    (each) => !/^\d+$/.test(squeeze(each.textContent)) && !days.some((day) => each.contains(day)),
  );
  const arrows = others.filter((each) => word.test(markupHints(each)));
  const byYear = arrows.find(
    (each) => YEAR_STEP_CLASS.test(markupHints(each)) && !looksDisabled(each),
  );
  if (byYear && Math.abs(monthsAway) >= 12) return byYear;
  const named = arrows.find((each) => !YEAR_STEP_CLASS.test(markupHints(each)));
  const row = others.filter(
    (each) =>
      each.matches("button, a, [role=button]") &&
      each.getBoundingClientRect().bottom <= top &&
      !/\d/.test(captionOf(each)),
  );
  return (
    named ??
    others.find((each) => glyph.test(squeeze(each.textContent))) ??
    (row.length === 2 ? row[+forward] : undefined)
  );
}

/**
 * The month on show near a field, with its days and each ever larger element around them.
 * @param {Element} field
 */
function* monthAround(field) {
  const found = nearestMonth(field);
  let shown = null;
  for (let calendar = found?.grid, level = 0; calendar && level < 7; level++) {
    const chosen = visibleIn(calendar, "select, input")
      .filter((each) => each !== field)
      .map(shownValue);
    shown ??= monthIn(
      `${chosen.join(" ")} ${composedText(calendar, "select, td, [role=gridcell]")}`,
    );
    if (shown) yield { ...shown, calendar, days: found.days };
    calendar = /** @type {Element} */ (parentOf(calendar));
  }
}

/**
 * What to click in the calendar near a field to come closer to a date.
 * @param {Element} field
 * @param {{year: number, month: number, day: number}} wanted
 */
export function calendarNear(field, wanted) {
  for (const { year, month, calendar, days } of monthAround(field)) {
    const monthsAway = (wanted.year - year) * 12 + wanted.month - month;
    const next = monthsAway ? arrow(calendar, days, monthsAway) : days[wanted.day - 1];
    if (next)
      return { months_away: monthsAway, handle: handleOf(next), disabled: looksDisabled(next) };
  }
  return null;
}

/**
 * The date, as YYYY-MM-DD, if the element is a day of the month on show.
 * @param {Element} element
 */
export function dateOfDay(element) {
  const number = squeeze(element.textContent);
  const [shown] = /^\d\d?$/.test(number) ? monthAround(element) : [];
  const cell = shown?.days[Number(number) - 1];
  if (!cell || !(holds(element, cell) || holds(cell, element))) return null;
  return new Date(Date.UTC(shown.year, shown.month - 1, Number(number))).toISOString().slice(0, 10);
}

/**
 * Whether the text is that date, in any order of its parts. A year may be short or left out.
 * @param {string} text
 * @param {{year: number, month: number, day: number}} date
 */
export function isDate(text, { year, month, day }) {
  const bare = text
    .replace(/\d\d?:\d\d(:\d\d)?/g, " ")
    .replace(/\b(\d{4})(\d\d)(\d\d)\b/, "$1-$2-$3");
  const numbers = (bare.match(/\d+/g) ?? []).map(Number);
  const words = ` ${bare.toLowerCase().replace(/[^\p{L}\p{M}]+/gu, " ")} `;
  const take = (/** @type {number} */ number) =>
    numbers.includes(number) && numbers.splice(numbers.indexOf(number), 1);
  const isNamed = [...namesOfMonths("long"), ...namesOfMonths("short")].some(
    ([name, number]) => number === month && words.includes(` ${name.slice(0, 3)}`),
  );
  return Boolean(
    take(day) && (take(month) || isNamed) && (!numbers.length || take(year) || take(year % 100)),
  );
}

/**
 * Each date that the text could be, as YYYY-MM-DD. 03/04/2027 is two.
 * @param {string} text
 */
export function datesIn(text) {
  const year = Number(/\d{4}/.exec(text)?.[0]);
  const days = new Set((text.match(/\b\d\d?\b/g) ?? []).map(Number));
  return (year ? [...days] : []).flatMap((day) =>
    Array.from({ length: 12 }, (_, at) => ({ year, month: at + 1, day }))
      .filter((date) => isDate(text, date))
      .map(({ month }) => `${year}-${`${month}`.padStart(2, "0")}-${`${day}`.padStart(2, "0")}`)
      .filter((date) => !/^\d{4}/.test(text) || text.replace(/\D/g, "-").startsWith(date)),
  );
}

/**
 * The button without which a calendar that stays open keeps nothing.
 * @param {Element} field
 * @param {boolean} isNeeded the field has not taken the date, so its main button will do
 */
export function calendarConfirmation(field, isNeeded) {
  const grid = nearestMonth(field)?.grid;
  const popUp = grid && floatingAround(grid, field);
  const buttons = (popUp ? visibleIn(popUp, BUTTONS) : []).filter((each) => !looksDisabled(each));
  const isMain = (/** @type {Element} */ each) =>
    isNeeded && PRIMARY_CLASS.test(markupHints(each)) && !/\d/.test(captionOf(each));
  return buttons.find((each) => CONFIRMS.test(folded(captionOf(each)))) ?? buttons.findLast(isMain);
}

/**
 * Whether its calendar is a pop-up that is still open, with the focus in it.
 * @param {Element} field
 */
export function calendarHoldsFocus(field) {
  const grid = nearestMonth(field)?.grid;
  const [popUp, focused] = [grid && floatingAround(grid, field), focusedElement()];
  return Boolean(popUp && focused && holds(popUp, focused));
}
