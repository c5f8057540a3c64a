// A session's cells and steps. Only those in view are read and drawn, and they are read again
// every second, so text that is withheld later leaves the page too.

import { byId, fromLink, get, make, poll, redraw, report, say } from "./common.js";
import { duration, nameOf, showDetail, stateOf } from "./detail.js";
import { offerKeeping } from "./keeping.js";
import { noteSession } from "./sessions.js";

const ROW_PIXELS = 52;
const WINDOW = 100;
const [list, search, onlyFailed, follow] = ["entries", "search", "only-failed", "follow"].map(byId);
const onlyWrites = byId("only-writes");

let session = "";
/** @type {any} The server's last answer. */
let page = { entries: [], offset: 0, matching: 0, total: 0 };
/** The chosen entry, and the number at the other end of a range. */
let chosen = { id: 0, number: 0, anchor: 0 };
/** @type {{position: number, extending: boolean} | null} A row to choose, maybe not read yet. */
let wanted = null;
let position = -1; // The chosen one's, among those that match.
let mustReveal = false;
let asked = 0;

function range() {
  return [Math.min(chosen.number, chosen.anchor), Math.max(chosen.number, chosen.anchor)];
}

/**
 * @param {any} entry
 * @param {number} at
 */
function option(entry, at) {
  const [first, last] = range();
  const state = stateOf(entry);
  const row = make(
    "div",
    entry.id === chosen.id ? "current" : "",
    make("strong", "", nameOf(entry)),
    make("span", state, ` ${state} `),
    make("small", "", duration(entry)),
    make("code", "", entry.summary),
  );
  row.style.top = `${(page.offset + at) * ROW_PIXELS}px`;
  return Object.assign(row, {
    id: `entry-${entry.id}`,
    role: "option",
    ariaSelected: `${first <= entry.number && entry.number <= last}`,
    ariaPosInSet: `${page.offset + at + 1}`,
    ariaSetSize: `${page.matching}`,
  });
}

function draw() {
  const { total, failed, matching } = page;
  const found = matching < total ? `${matching.toLocaleString()} of ` : "";
  say("count", `${found}${total.toLocaleString()} in all, ${failed} failed`);
  const none = total ? "Nothing matches." : "Nothing has been recorded in this session.";
  say("no-entries", matching ? "" : none);
  byId("review").hidden = !matching;
  byId("keep").disabled = !total;
  list.style.setProperty("--height", `${matching * ROW_PIXELS}px`);
  redraw(list, [page.entries, page.offset, matching, chosen], () => page.entries.map(option));
  list.ariaActiveDescendantElement = byId(`entry-${chosen.id}`);
}

/**
 * @param {any} entry
 * @param {boolean} extending
 */
function choose(entry, extending = false) {
  chosen = { id: entry.id, number: entry.number, anchor: extending ? chosen.anchor : entry.number };
  const link = { timeline: session, ...(follow.checked ? {} : { action: entry.id }) };
  history.replaceState(null, "", `#${new URLSearchParams(link)}`);
  draw();
}

/** @param {number} row */
function scrollToRow(row) {
  const top = row * ROW_PIXELS;
  list.scrollTop = Math.min(Math.max(list.scrollTop, top + ROW_PIXELS - list.clientHeight), top);
}

/** Chooses the wanted row, once it is among those that have been read. */
function arrive() {
  const entry = wanted && page.entries[wanted.position - page.offset];
  if (!wanted || !entry) return;
  position = wanted.position;
  choose(entry, wanted.extending);
  wanted = null;
}

/**
 * @param {number} row
 * @param {boolean} extending
 */
function goTo(row, extending) {
  wanted = { position: Math.min(Math.max(row, 0), page.matching - 1), extending };
  scrollToRow(wanted.position);
  arrive();
}

async function refresh() {
  const [turn, find] = [++asked, chosen.id];
  const read = (/** @type {number} */ offset) =>
    get(`/history/sessions/${encodeURIComponent(session)}/timeline`, {
      offset: Math.max(offset, 0),
      limit: WINDOW,
      q: search.value,
      failed: onlyFailed.checked,
      writes: onlyWrites.checked,
      latest: follow.checked,
      find,
    });
  let next = await read(Math.floor(list.scrollTop / ROW_PIXELS) - WINDOW / 4);
  // A new filter can leave fewer rows than the list was scrolled past.
  if (next.matching < page.matching && next.offset > Math.max(next.matching - WINDOW, 0))
    next = await read(next.matching - WINDOW);
  if (turn !== asked) return;
  page = next;
  noteSession(page.session);
  draw();
  // A link to a cell that is gone must not show another.
  const isLost = page.position === null && !chosen.number;
  if (follow.checked) goTo(page.matching - 1, false);
  else if (mustReveal && !isLost) goTo(page.position ?? 0, false);
  else if (find === chosen.id) position = page.position ?? -1;
  mustReveal = false;
  arrive();
  if (wanted && page.matching) refreshIn(15);
  await showDetail(chosen.id);
}

/**
 * @param {number} row
 * @param {boolean} extending
 */
function pick(row, extending) {
  follow.checked = false;
  goTo(row, extending);
  showDetail(chosen.id).catch(report);
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export function showTimeline(id, signal) {
  [session, search.value, onlyFailed.checked, onlyWrites.checked] = [id, "", false, false];
  chosen = { id: Math.max(Math.trunc(Number(fromLink("action"))) || 0, 0), number: 0, anchor: 0 };
  [follow.checked, mustReveal, wanted] = [!chosen.id, !!chosen.id, null];
  byId("review").hidden = true;
  signal.addEventListener("abort", () => asked++);
  poll(refresh, 1000, signal);
}

let pause = 0;
/** @param {number} ms */
function refreshIn(ms) {
  clearTimeout(pause);
  pause = setTimeout(() => byId("timeline").hidden || refresh().catch(report), ms);
}

list.onscroll = () => {
  if (list.scrollTop + list.clientHeight < list.scrollHeight - 2 * ROW_PIXELS)
    follow.checked = false;
  const first = Math.floor(list.scrollTop / ROW_PIXELS);
  const last = Math.min(first + Math.ceil(list.clientHeight / ROW_PIXELS), page.matching - 1);
  if (first < page.offset || last >= page.offset + page.entries.length) refreshIn(15);
};
// By place, since a row may have been drawn anew between the press and the release.
list.onclick = (/** @type {MouseEvent} */ event) => {
  const y = event.clientY - list.getBoundingClientRect().top + list.scrollTop;
  pick(Math.floor(y / ROW_PIXELS), event.shiftKey);
};
list.onkeydown = (/** @type {KeyboardEvent} */ event) => {
  const rows = Math.floor(list.clientHeight / ROW_PIXELS);
  const all = page.matching;
  /** @type {Record<string, number>} */
  const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: rows, PageUp: -rows, End: all, Home: -all };
  if (!(event.key in moves)) return;
  event.preventDefault();
  pick((wanted?.position ?? position) + moves[event.key], event.shiftKey);
};
function refilter() {
  [mustReveal, wanted] = [!follow.checked, null];
  asked++;
  refreshIn(150);
}
search.oninput = onlyFailed.onchange = onlyWrites.onchange = refilter;
follow.onchange = () => refreshIn(0);
byId("keep").onclick = () => {
  const [first, last] = range();
  // While it follows the latest, nobody has chosen anything.
  offerKeeping(
    session,
    follow.checked ? 1 : first || 1,
    follow.checked ? page.total : last || page.total,
  );
};
