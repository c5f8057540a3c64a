// Saving a range of a session as a skill, or downloading it as a notebook.

import { byId, make, messageOf, request } from "./common.js";

const [dialog, first, last, told] = ["keeping", "first", "last", "kept"].map(byId);
let session = "";

/**
 * @param {string} id
 * @param {number} from
 * @param {number} to
 */
export function offerKeeping(id, from, to) {
  byId("keeping-form").reset();
  [session, first.value, last.value, told.textContent] = [id, from, to, ""];
  dialog.showModal();
}

/** @param {(path: string) => Promise<string>} work */
async function attempt(work) {
  told.textContent = "";
  try {
    const text = await work(`/history/sessions/${encodeURIComponent(session)}`);
    Object.assign(told, { className: "ok", textContent: text });
  } catch (error) {
    Object.assign(told, { className: "failed", textContent: messageOf(error) });
  }
}

byId("download").onclick = () =>
  attempt(async (path) => {
    const range = new URLSearchParams({ first: first.value, last: last.value });
    const href = URL.createObjectURL(await (await request(`${path}/notebook?${range}`)).blob());
    const download = `${session}-${first.value}-${last.value}.ipynb`;
    Object.assign(make("a", ""), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return `Downloaded ${download}`;
  });

byId("keeping-form").onsubmit = (/** @type {Event} */ event) => {
  event.preventDefault();
  attempt(async (path) => {
    const wanted = {
      first: first.valueAsNumber,
      last: last.valueAsNumber,
      name: byId("skill-name").value.trim(),
      description: byId("skill-description").value || null,
      replace: byId("skill-replace").checked,
    };
    const skill = await (await request(`${path}/skill`, wanted)).json();
    byId("skill-replace").checked = false;
    const parameters = Object.keys(skill.parameters).join(", ") || "none";
    return [`Saved ${skill.path}`, `Parameters: ${parameters}`, ...skill.warnings].join("\n");
  });
};
byId("keeping-close").onclick = () => dialog.close();
