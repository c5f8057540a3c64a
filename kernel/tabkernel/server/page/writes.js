// A write as a person is shown it: in the timeline, and when they are asked whether it may be sent.

import { byId, make, redraw, report, request } from "./common.js";

/** @param {Record<string, unknown>} fields */
function tableOf(fields) {
  const rows = Object.entries(fields).map(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return make("tr", "", make("th", "", name), make("td", "", text));
  });
  return rows.length ? make("table", "fields", ...rows) : make("p", "quiet", "It has no fields.");
}

/** @param {string} caption */
const byButton = (caption) => (caption ? `, by the button “${caption}”` : "");

/** @param {any} write */
export function writeItem(write) {
  const answer = [write.status ?? write.state, write.error].filter(Boolean).join(": ");
  const sent = [write.method, write.url, write.operation].filter(Boolean).join(" ");
  const about = ` ${answer} · ${new Date(write.time).toLocaleTimeString()} · ${write.step}`;
  const line = [make("code", "", sent), make("small", "", about + byButton(write.button))];
  return make("li", "", make("details", "", make("summary", "", ...line), tableOf(write.fields)));
}

/**
 * @param {any} question
 * @param {string} path of its session
 */
export function showQuestion(question, path) {
  byId("question").hidden = !question;
  if (!question) return;
  redraw(byId("question-text"), question, () => [
    make("strong", "", `May ${question.site} be sent this?`),
    make("p", "", make("code", "", question.request), byButton(question.button)),
    tableOf(question.fields),
    make("p", "quiet", "Its kind is ", make("code", "", question.kind)),
  ]);
  for (const button of byId("question").querySelectorAll("button")) {
    const answer = { question: question.id, decision: button.dataset.decision };
    button.onclick = () => request(`${path}/decide`, answer).catch(report);
  }
}
