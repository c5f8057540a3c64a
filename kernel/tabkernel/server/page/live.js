// The tab as it is now, who has control of it, and what the agent is doing.

import {
  Refused,
  byId,
  codeBlock,
  fromLink,
  get,
  poll,
  redraw,
  report,
  request,
  say,
  showMarkedLine,
} from "./common.js";
import { live, send } from "./hands.js";
import { showPrompt } from "./prompts.js";
import { isRunning } from "./sessions.js";
import { showQuestion } from "./writes.js";

const ZOOM_STEP = 1.5;
const WHO = {
  agent: "The agent has control.",
  you: "You have control. The agent's actions wait until you give it back.",
  another: "Someone else has control.",
};
const [screen, stage, tabs] = ["screen", "stage", "tabs"].map(byId);

/** @param {number} scale of the page's own size, or 0 to fit it */
function zoom(scale) {
  screen.style.width = scale ? `${Math.min(Math.max(scale, 0.2), 3) * live.view.width}px` : "";
  stage.classList.toggle("zoomed", !!scale);
}

/** @param {any} running */
function drawActivity(running) {
  // It keeps its place when nothing runs, so that the picture does not move under the pointer.
  byId("activity").hidden = !live.view.control || !!fromLink("ticket");
  byId("stop").disabled = !running;
  const { code = "", line = 0, step, seconds } = running ?? {};
  const at = step ? `, at ${step}${line ? ` on line ${line}` : ""}` : "";
  const state =
    live.view.held || live.view.question ? "Waiting for you" : `Running for ${seconds} s`;
  say("step", running ? state + at : "Nothing is running.");
  redraw(byId("running-code"), [code, line], () => {
    queueMicrotask(() => showMarkedLine(byId("running-code")));
    return code ? [codeBlock(code, line, "The line of its latest command")] : [];
  });
}

/** @param {{id: string, url: string, title: string}[]} open */
function drawTabs(open) {
  if (!open.some((tab) => tab.id === live.pinned)) live.pinned = "";
  redraw(tabs, open, () => [
    new Option("Follow the agent", ""),
    ...open.map((tab) => new Option(`Pin ${tab.id}: ${tab.title || tab.url}`, tab.id)),
  ]);
  if (tabs.value !== live.pinned) tabs.value = live.pinned;
  byId("address").textContent = open.find((tab) => tab.id === live.view.tab_id)?.url ?? "";
}

/** @param {any} view */
function obstacle(view) {
  if (view.crashed) return "The page has crashed. Take over and reload it, or let the agent go on.";
  if (view.control === "you") return "";
  if (view.dialog) return `The page says: ${view.dialog.message} Take over to answer.`;
  if (view.file_chooser) return "The page asks for a file. Take over to choose one.";
  if (view.http_login) return "The site asks for a name and a password. Take over to give them.";
  return view.picker ? "A list or a picker is open. Take over to use it." : "";
}

/**
 * @param {any} next
 * @param {string} [absence] why there is no session to look at
 */
function draw(next, absence) {
  const before = live.view;
  const kept = next.tab_id && next.tab_id === before.tab_id && !next.crashed ? before : {};
  const view = (live.view = {
    width: kept.width,
    height: kept.height,
    digest: kept.digest,
    ...next,
  });
  const isMine = view.control === "you";
  // Whoever opens a checkpoint's link has come to help. Any other view may have nobody at it.
  if (fromLink("ticket") && view.checkpoint && !before.checkpoint) send({ type: "take" });
  if (next.picture) screen.src = `data:image/jpeg;base64,${next.picture}`;
  stage.hidden = !view.digest;
  byId("live").classList.toggle("mine", isMine);
  const noBrowser = "This session has no browser open. It appears here when the agent uses one.";
  say("no-tab", view.tab_id ? "" : (absence ?? noBrowser));
  say("blocked", obstacle(view));
  say("who", WHO[/** @type {keyof typeof WHO} */ (view.control)] ?? "");
  say("control", isMine ? "Give back" : "Take over");
  byId("control-bar").hidden = !view.tab_id && !isMine;
  byId("tab-bar").hidden = !view.tab_id;
  byId("hands").hidden = !isMine || !view.tab_id;
  byId("frozen").hidden = !view.frozen;
  byId("checkpoint").hidden = !view.checkpoint;
  byId("request").textContent = view.checkpoint?.message || "Do what the page asks for.";
  if (!isMine && document.activeElement === byId("keys")) byId("control").focus();
  showQuestion(view.question, live.path);
  drawTabs(view.tabs ?? []);
  drawActivity(view.running);
  showPrompt(isMine ? view : {});
}

/**
 * @param {string} session
 * @param {AbortSignal} signal
 */
export async function showLive(session, signal) {
  const path = `/sessions/${encodeURIComponent(session)}`;
  Object.assign(live, { path, view: {}, pinned: "" });
  const ended = session.startsWith("_")
    ? "This session has ended. Its timeline is under Past."
    : "This session is not running. The view comes back when it starts again.";
  draw({}, "Connecting…");
  zoom(0);
  const look = async () => {
    try {
      const query = { tab_id: live.pinned, seen: live.view.digest ?? "", viewer: live.viewer };
      const next = isRunning(session) && (await get(`${path}/live`, query));
      if (!signal.aborted) draw(next || {}, next ? undefined : ended);
    } catch (error) {
      const isGone = error instanceof Refused && /^(not_found|session_expired)$/.test(error.code);
      if (!isGone || fromLink("ticket")) throw error;
      if (!signal.aborted) draw({}, ended);
    }
    if (!live.view.tab_id) await new Promise((resolve) => setTimeout(resolve, 500));
  };
  const leave = () => {
    const body = { viewer: live.viewer, gestures: [{ type: "give_back" }] };
    if (live.view.control === "you") request(`${path}/live`, body, true).catch(() => {});
  };
  signal.addEventListener("abort", leave);
  addEventListener("pagehide", leave, { signal });
  if (await poll(look, 100, signal, () => live.view.control === "you")) {
    draw({});
    byId("live").hidden = true;
  }
}

tabs.onchange = () => (live.pinned = tabs.value);
byId("control").onclick = () => send({ type: live.view.control === "you" ? "give_back" : "take" });
byId("done").onclick = () => send({ type: "done" });
byId("stop").onclick = () =>
  request(`${live.path}/stop`, { activity: live.view.running.id }).catch(report);
byId("fit").onclick = () => zoom(0);
byId("larger").onclick = () => zoom((screen.clientWidth / live.view.width) * ZOOM_STEP);
byId("smaller").onclick = () => zoom(screen.clientWidth / live.view.width / ZOOM_STEP);
