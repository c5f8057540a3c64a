// The workspace's skills, with their parameters and latest runs.

import { byId, get, make, poll, redraw, when } from "./common.js";

/** @param {[string, any]} named */
function parameterItem([name, { type, secret, required, default: usual }]) {
  const traits = [secret ? "secret" : type, required ? "required" : "optional"];
  if (!secret && usual !== null) traits.push(`default ${JSON.stringify(usual)}`);
  return make("li", "", make("code", "", name), make("small", "", ` ${traits.join(", ")}`));
}

/** @param {any} run */
function runItem(run) {
  const state = run.success ? "ok" : "failed";
  const link = make("a", "", when(run.started));
  link.href = `#${new URLSearchParams({ timeline: run.session, action: run.cell })}`;
  return make("li", "", make("span", state, `${state} `), link, ` ${run.message}`);
}

/**
 * @param {string} title
 * @param {Node[]} items
 */
function listing(title, items) {
  return [
    make("h4", "", title),
    items.length ? make("ul", "", ...items) : make("p", "quiet", "None"),
  ];
}

/** @param {any} skill */
function card(skill) {
  return make(
    "article",
    "card",
    make("h3", "", skill.name),
    make("p", "", skill.description),
    ...listing("Parameters", Object.entries(skill.parameters).map(parameterItem)),
    ...listing("Latest runs", skill.runs.map(runItem)),
  );
}

/**
 * @param {string} _
 * @param {AbortSignal} signal
 */
export function showSkills(_, signal) {
  const none = "There are no skills yet. In a timeline, choose Save or download.";
  const look = async () => {
    const skills = await get("/skills");
    redraw(byId("skills"), skills, () =>
      skills[0] ? skills.map(card) : [make("p", "empty", none)],
    );
  };
  poll(look, 5000, signal);
}
