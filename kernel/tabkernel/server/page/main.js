// Signing in, and which view the link asks for.

import { byId, fromLink, poll, report, say } from "./common.js";
import { showLive } from "./live.js";
import { listSessions } from "./sessions.js";
import { showSkills } from "./skills.js";
import { showTimeline } from "./timeline.js";

const VIEWS = { live: showLive, timeline: showTimeline, skills: showSkills };
let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const token = fromLink("token");
  if (token) {
    sessionStorage.setItem("token", token);
    return location.replace("#");
  }
  report(null);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const hasToken = !fromLink("ticket") && !!sessionStorage.getItem("token");
  const isAdmitted = hasToken || !!fromLink("ticket");
  byId("sign-in").hidden = isAdmitted;
  for (const id of ["sidebar", "menu", "skip"]) byId(id).hidden = !hasToken;
  byId("heading").hidden = true;
  byId("menu").ariaExpanded = "false";
  const chosen = Object.keys(VIEWS).find(fromLink);
  for (const [name, showView] of Object.entries(VIEWS)) {
    byId(name).hidden = !isAdmitted || name !== chosen;
    if (!byId(name).hidden) showView(fromLink(name) ?? "", signal);
  }
  if (hasToken && (await poll(listSessions, 1000, signal))) {
    sessionStorage.removeItem("token");
    await show();
    say("trouble", "That token is wrong.");
  }
}

byId("sign-in").addEventListener("submit", (/** @type {Event} */ event) => {
  event.preventDefault();
  sessionStorage.setItem("token", byId("token").value.replace(/[^!-~]/g, ""));
  show();
});
byId("menu").onclick = () =>
  (byId("menu").ariaExpanded = `${byId("menu").ariaExpanded !== "true"}`);
byId("sidebar").onclick = (/** @type {any} */ { target }) =>
  void (target.closest("a") && (byId("menu").ariaExpanded = "false"));
byId("skip").onclick = () => document.querySelector("main")?.focus();
addEventListener("hashchange", show);
show();
