// Where a list says that it is, as in "Page 2 of 5" or "21–40 / 95", mostly by the numbers.

import { COUNTS_OTHER_THINGS, CUT_SHORT, OPEN_ENDED } from "../conventions/words.js";

/**
 * @typedef {object} Position
 * @property {string} text
 * @property {number | null} left how many pages or rows follow this page
 * @property {number | null} total the rows in all
 * @property {true} [is_range]
 * @property {true} [is_open_ended]
 */

/** @param {string} text */
function numbersIn(text) {
  const latin = text
    .normalize("NFKC")
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => `${digit.charCodeAt(0) % 16}`);
  if (/\d[:.,]\d\d?(?!\d)|\d+([/.-])\d+\1\d|\p{Sc}|%/u.test(latin)) return [];
  return (latin.match(/\d{1,3}([.,' ]\d{3})+(?!\d)|\d+/g) ?? []).map((each) =>
    Number(each.replace(/\D/g, "")),
  );
}

/**
 * @param {string} text
 * @param {number} rows on show
 * @param {boolean} isInPager
 * @param {number} selected the place of the row that is selected, or 0
 * @returns {Position | null}
 */
export function positionIn(text, rows, isInPager, selected) {
  const numbers = numbersIn(text);
  if (!/[^\d\s.…|]/.test(text)) return null; // Page numbers in a row.
  if (numbers.length === 3) {
    // Some languages give the total first.
    for (const [first, last, total] of [numbers, [numbers[1], numbers[2], numbers[0]]])
      if (Math.abs(last - first + 1 - rows) <= 1 && total >= last)
        return total === last && OPEN_ENDED.test(text)
          ? { text, left: 1, total: null, is_open_ended: true }
          : { text, left: total - last, total, is_range: true };
  }
  if (COUNTS_OTHER_THINGS.test(text)) return null;
  if (numbers.length === 1 && numbers[0] === rows && CUT_SHORT.test(text))
    return { text, left: 1, total: null };
  if (numbers.length === 2 && numbers[0] > 0 && numbers[0] <= numbers[1]) {
    const [at, all] = numbers;
    if (all === rows && at === selected) return { text, left: 0, total: all };
    if (at === rows && at > 1 && !/\d\s*[-–]\s*\d/.test(text))
      return { text, left: all - at, total: all };
    if (isInPager && !/\d\s*[-–~]\s*\d/.test(text)) return { text, left: all - at, total: null };
  }
  return numbers.length === 1 ? { text, left: null, total: numbers[0] } : null;
}
