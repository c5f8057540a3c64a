// One cell or step in full: its error, code, output, pictures and commands.

import {
  Refused,
  button,
  byId,
  codeBlock,
  counted,
  get,
  make,
  messageOf,
  redraw,
  request,
  showMarkedLine,
} from "./common.js";
import { writeItem } from "./writes.js";

const COMMANDS_PER_PAGE = 50;
const detail = byId("detail");
/** @type {Map<string, Promise<string>>} The blob addresses of the shown entry's pictures. */
const pictures = new Map();
let [shownId, commandsFrom] = [0, 0];

/** @param {any} action */
export function stateOf(action) {
  return action.success === null ? "unfinished" : action.success ? "ok" : "failed";
}

/** @param {any} action */
export function nameOf(action) {
  return `${action.type === "cell" ? "Cell" : "Step"} ${action.number ?? ""}`;
}

/** @param {any} action */
export function duration({ duration_ms: ms }) {
  return ms === null ? "" : ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/**
 * @param {any} action
 * @param {string} which
 * @param {string} caption
 */
function picture(action, which, caption) {
  const path = `/history/actions/${action.id}/screenshot?type=${which}`;
  const load = async () => URL.createObjectURL(await (await request(path)).blob());
  if (!pictures.has(path)) pictures.set(path, load());
  const image = Object.assign(make("img", ""), { alt: caption });
  const zoom = button("", () => {
    byId("zoomed").src = image.src;
    byId("zoom").showModal();
  });
  zoom.append(image);
  pictures.get(path)?.then(
    (address) => (image.src = address),
    (error) => {
      pictures.delete(path);
      const isGone = error instanceof Refused && error.code === "not_found";
      zoom.replaceWith(make("p", "quiet", isGone ? "Its file is gone." : messageOf(error)));
    },
  );
  return make("figure", "", make("figcaption", "", caption), zoom);
}

/** @param {any} action */
function picturesOf(action) {
  const after = action.success ? "The page after" : "The page when it failed";
  return action.screenshots.map((/** @type {string} */ which) =>
    picture(action, which, which === "before" ? "The page before" : after),
  );
}

/**
 * @param {string} text
 * @param {string} className
 */
function block(text, className = "") {
  return text ? Object.assign(make("pre", className, text), { tabIndex: 0 }) : "";
}

/**
 * @param {string} title
 * @param {(Node | string)[]} parts
 */
function section(title, ...parts) {
  return parts.some(Boolean) ? [make("h4", "", title), ...parts] : [];
}

/** @param {any} command */
function commandItem(command) {
  const state = stateOf(command);
  const code = make("code", "", command.code.replace(/^bridge\.send\('(\w+)'(, )?/, "$1("));
  const line = [make("span", state, `${state} `), code, make("small", "", ` ${duration(command)}`)];
  const warnings = command.outcome?.warnings;
  const told = [command.text, ...(Array.isArray(warnings) ? warnings : [])].join("\n").trim();
  const item = make("details", "", make("summary", "", ...line), block(told || "No result."));
  item.open = command.success === false;
  return make("li", "", item);
}

/** @param {any} entry */
function commandsOf(entry) {
  const turn = (/** @type {string} */ label, /** @type {number} */ by) =>
    button(label, () => {
      commandsFrom += by;
      showDetail(shownId);
    });
  const items = make("ol", "", ...entry.commands.map(commandItem));
  items.start = commandsFrom + 1;
  const hasLater = commandsFrom + COMMANDS_PER_PAGE < entry.command_count;
  return section(
    counted(entry.command_count, "command"),
    entry.command_count ? items : "",
    commandsFrom ? turn("Earlier commands", -COMMANDS_PER_PAGE) : "",
    hasLater ? turn("Later commands", COMMANDS_PER_PAGE) : "",
  );
}

/** @param {any} entry */
function partsOf(entry) {
  const state = stateOf(entry);
  const isCell = entry.type === "cell";
  const outcome = (isCell && entry.outcome) || {};
  const error = isCell ? outcome.error : entry.success ? "" : entry.text;
  const link = Object.assign(make("a", "", "Link"), {
    href: `#${new URLSearchParams({ timeline: entry.session, action: entry.id })}`,
    ariaLabel: `Link to ${nameOf(entry)}`,
  });
  const time = new Date(entry.started * 1000).toLocaleTimeString();
  const taken = entry.commands
    .filter((/** @type {any} */ each) => each.screenshots.length)
    .map((/** @type {any} */ each) => picture(each, "after", "A screenshot that it took"));
  const figures = [...picturesOf(entry), ...taken];
  const heading = make("h3", "", `${nameOf(entry)} `, make("span", state, state));
  const about = make(
    "small",
    "grows",
    [time, duration(entry), outcome.url].filter(Boolean).join(" · "),
  );
  return [
    make("div", "bar", heading, about, link),
    block(error, "error"),
    entry.params
      ? codeBlock(entry.code, outcome.line ?? 0, "The line that failed")
      : make(
          "p",
          "quiet",
          "Its code is kept once it has ended. The live view has a running cell's.",
        ),
    // The marked line says it all, unless functions were called on the way.
    ...section(
      "Traceback",
      outcome.traceback?.split("\n").length > 2 ? block(outcome.traceback) : "",
    ),
    figures.length ? make("div", "pictures", ...figures) : "",
    ...section("Output", block(isCell ? outcome.output?.trimEnd() : error ? "" : entry.text)),
    ...section("Sent", entry.writes.length ? make("ol", "", ...entry.writes.map(writeItem)) : ""),
    ...commandsOf(entry),
  ].filter((part) => part !== "");
}

/** @param {number} id */
export async function showDetail(id) {
  if (id !== shownId) {
    for (const address of pictures.values()) address.then(URL.revokeObjectURL, () => {});
    pictures.clear();
    [shownId, commandsFrom, detail.scrollTop] = [id, 0, 0];
    delete detail.dataset.gone;
  }
  if (!id || detail.dataset.gone) return;
  const page = { offset: commandsFrom, limit: COMMANDS_PER_PAGE };
  const entry = await get(`/history/actions/${id}/commands`, page).catch((error) => {
    if (!(error instanceof Refused && error.code === "not_found")) throw error;
  });
  if (id !== shownId) return;
  if (!entry) detail.dataset.gone = "yes";
  redraw(detail, entry ?? null, () => {
    queueMicrotask(() => showMarkedLine(detail));
    return entry ? partsOf(entry) : [make("p", "empty", "The history no longer has this cell.")];
  });
}

byId("zoomed").onclick = () => byId("zoom").close();
