// The list of sessions, and the heading of the chosen one.

import { byId, counted, fromLink, get, make, redraw, report, say, when } from "./common.js";

const PAGE = 30;
/** @type {Map<string, any>} by id. Only the newest page is read again and again. */
const known = new Map();
let hasOlder = true;
/** @type {any[] | null} */
let running = null;

/** @param {string} name */
export function isRunning(name) {
  return !running || running.some((each) => each.name === name);
}

/**
 * For one that is older than those listed.
 * @param {any} session
 */
export function noteSession(session) {
  byId("title").dataset.name = session?.name ?? "";
}

/**
 * @param {string | null | undefined} name
 * @param {string} [id] in the history
 */
function titleOf(name, id) {
  const skill = known.get(id ?? "")?.skill;
  return name && !name.startsWith("_") ? name : skill ? `Replay of ${skill}` : "Private session";
}

/**
 * @param {Record<string, string>} link
 * @param {boolean} current
 * @param {(Node | string)[]} children
 */
function linkTo(link, current, ...children) {
  const anchor = make("a", "", ...children);
  anchor.href = `#${new URLSearchParams(link)}`;
  anchor.ariaCurrent = current ? "page" : null;
  return anchor;
}

/** @param {any} session */
function runningEntry(session) {
  const state = session.checkpoint ? "needs you" : session.busy ? "working" : "";
  return linkTo(
    session.checkpoint ? { live: session.name } : { timeline: session.history_id },
    fromLink("live") === session.name || fromLink("timeline") === session.history_id,
    `${titleOf(session.name, session.history_id)} `,
    state ? make("span", "tag", state) : "",
    make("small", "", session.url ?? "No browser yet"),
  );
}

/** @param {any} session */
function pastEntry(session) {
  return linkTo(
    { timeline: session.id },
    fromLink("timeline") === session.id,
    `${titleOf(session.name, session.id)} `,
    session.failed ? make("span", "tag failed", "failures") : "",
    make("small", "", `${when(session.started)} · ${counted(session.actions, "action")}`),
  );
}

/**
 * @param {string} id
 * @param {Element[]} entries
 */
function list(id, entries) {
  const markup = entries.map((entry) => entry.outerHTML);
  redraw(byId(id), markup, () => (entries.length ? entries : [make("p", "quiet", "None")]));
}

/**
 * @param {string} view
 * @param {string | undefined} id
 */
function offer(view, id) {
  const ariaCurrent = fromLink(view) ? "page" : null;
  Object.assign(byId(`to-${view}`), { hidden: !id, href: `#${view}=${id}`, ariaCurrent });
}

/** @param {number} offset */
async function readPast(offset) {
  const page = await get("/history/sessions", { limit: PAGE, offset });
  if (!offset && !page.next) known.clear(); // Those that were pruned go.
  for (const session of page.sessions) known.set(session.id, session);
  if (offset || known.size <= PAGE) hasOlder = page.next !== null;
}

function draw() {
  const live = running ?? [];
  const all = [...known.values()].sort((a, b) => b.started - a.started);
  const past = all.filter((each) => !live.some((session) => session.history_id === each.id));
  list("running", live.map(runningEntry));
  list("past", past.map(pastEntry));
  byId("older").hidden = !hasOlder;
  byId("to-skills").ariaCurrent = fromLink("skills") ? "page" : null;

  const [name, id] = [fromLink("live"), fromLink("timeline")];
  if (!name && !id && !fromLink("skills")) {
    const busiest = live.find((each) => each.checkpoint) ?? live.find((each) => each.url);
    const first = busiest ? runningEntry(busiest) : document.querySelector("#sidebar div a");
    if (first instanceof HTMLAnchorElement) location.replace(first.href);
    return;
  }
  const now = live.find((each) => each.name === name || each.history_id === id);
  const title =
    name || id
      ? titleOf(now?.name ?? name ?? byId("title").dataset.name, id ?? now?.history_id)
      : "Skills";
  say("title", title);
  document.title = `${title} · tabkernel`;
  offer("timeline", now?.history_id ?? id ?? all.find((each) => name && each.name === name)?.id);
  offer("live", now?.name ?? name);
  byId("heading").hidden = false;
}

export async function listSessions() {
  const [sessions] = await Promise.all([get("/sessions"), readPast(0)]);
  running = sessions.filter((/** @type {any} */ each) => each.history_id);
  draw();
}

byId("older").onclick = () => readPast(known.size).then(draw, report);
