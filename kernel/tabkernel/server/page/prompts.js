// What a screenshot cannot show: the page's dialogs, native lists, pickers and file choosers.

import { byId, make } from "./common.js";
import { send } from "./hands.js";

// As base64 they have to fit into one request.
const MOST_FILE_MB = 5;
const MOST_ROWS = 12;
const dialog = byId("prompt");

/**
 * @typedef {object} Prompt
 * @property {string} title
 * @property {HTMLElement[]} parts
 * @property {() => Promise<object> | object} accept gives the gesture, or throws what is wrong
 * @property {object} cancel
 */
/** @type {Prompt | null} */
let open = null;
let shownFor = "";

/**
 * @param {string} ariaLabel
 * @param {object} traits
 */
function field(ariaLabel, traits) {
  return Object.assign(make("input", ""), { ariaLabel, ...traits });
}

/**
 * @param {any} asked
 * @returns {Prompt}
 */
function pageDialog({ type, message, default: value = "" }) {
  const answer = field("Answer", { value });
  return {
    title: type === "beforeunload" ? "Leave this page?" : "The page says",
    parts: [make("p", "", message), ...(type === "prompt" ? [answer] : [])],
    accept: () => ({ type: "accept", text: answer.value }),
    cancel: { type: "dismiss" },
  };
}

/**
 * @param {{label: string, selected: boolean, disabled: boolean, group: string, hidden: boolean}[]} options
 * @returns {Prompt}
 */
function nativeList(options) {
  const list = Object.assign(make("select", ""), { id: "options", ariaLabel: "Options" });
  for (const [at, { label, selected, disabled, group, hidden }] of options.entries()) {
    if (hidden) continue;
    if (group && list.lastElementChild?.getAttribute("label") !== group)
      list.append(Object.assign(make("optgroup", ""), { label: group }));
    const option = Object.assign(new Option(label, `${at}`), { selected, disabled });
    (group ? list.lastElementChild : list)?.append(option);
  }
  list.size = Math.max(Math.min(list.querySelectorAll("*").length, MOST_ROWS), 2);
  const submit = () => byId("prompt-form").requestSubmit();
  list.onclick = ({ target }) =>
    target instanceof HTMLOptionElement && !target.disabled && submit();
  list.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    submit();
  };
  const cancel = { type: "cancel" };
  const accept = () =>
    list.selectedIndex < 0 ? cancel : { type: "choose", count: Number(list.value) };
  return { title: "Choose an option", parts: [list], accept, cancel };
}

/**
 * @param {any} picker
 * @returns {Prompt}
 */
function nativePicker({ type, value, min, max, step }) {
  const chosen = field("Value", { type, min, max, step, value });
  return {
    title: `Choose a ${type === "datetime-local" ? "date and time" : type}`,
    parts: [chosen],
    accept: () => ({ type: "pick", text: chosen.value }),
    cancel: { type: "cancel" },
  };
}

/**
 * @param {any} asked
 * @returns {Prompt}
 */
function httpLogin({ origin }) {
  const user = field("User name", { placeholder: "User name", autocomplete: "off" });
  const password = field("Password", { placeholder: "Password", type: "password" });
  return {
    title: `Log in to ${origin}`,
    parts: [user, password],
    accept: () => ({ type: "http_login", text: `${user.value}:${password.value}` }),
    cancel: { type: "cancel" },
  };
}

/** @param {File} file */
async function encoded(file) {
  const reader = new FileReader();
  await new Promise((onload, onerror) =>
    Object.assign(reader, { onload, onerror }).readAsDataURL(file),
  );
  return { filename: file.name, data: `${reader.result}`.replace(/^[^]*,|^data:$/, "") };
}

/**
 * @param {any} chooser
 * @returns {Prompt}
 */
function fileChooser({ multiple }) {
  const chosen = field("Files", { type: "file", multiple, required: true });
  const accept = async () => {
    const files = [...(chosen.files ?? [])];
    if (files.reduce((sum, file) => sum + file.size, 0) > MOST_FILE_MB * 2 ** 20) {
      throw `${MOST_FILE_MB} MB can be sent from here. Put a larger file in the workspace, for the agent to upload.`;
    }
    return { type: "files", files: await Promise.all(files.map(encoded)) };
  };
  const note = make("p", "quiet", "A copy goes to the workspace, where the agent can read it.");
  return {
    title: "The page asks for a file",
    parts: [chosen, note],
    accept,
    cancel: { type: "files" },
  };
}

/** @param {any} view */
export function showPrompt({ dialog: asked, picker, file_chooser: chooser, http_login: login }) {
  const about = JSON.stringify(asked ?? picker ?? chooser ?? login ?? null);
  if (about === shownFor) return;
  shownFor = about;
  dialog.close();
  if (asked) open = pageDialog(asked);
  else if (picker) open = picker.options ? nativeList(picker.options) : nativePicker(picker);
  else if (chooser) open = fileChooser(chooser);
  else open = login ? httpLogin(login) : null;
  if (!open) return;
  byId("prompt-title").textContent = open.title;
  byId("prompt-trouble").textContent = "";
  byId("prompt-body").replaceChildren(...open.parts);
  dialog.showModal();
}

/** @param {object} gesture */
async function answer(gesture) {
  const answered = shownFor;
  dialog.close();
  await send(gesture);
  // The page may ask the same again at once. A frame from before the answer must not count as that.
  if (/** @type {any} */ (gesture).type === "cancel" && answered.includes('"origin"')) return;
  setTimeout(() => shownFor === answered && (shownFor = ""), 2500);
}

byId("prompt-form").onsubmit = async (/** @type {Event} */ event) => {
  event.preventDefault();
  try {
    if (open) answer(await open.accept());
  } catch (trouble) {
    byId("prompt-trouble").textContent =
      typeof trouble === "string" ? trouble : "It cannot be read.";
  }
};
dialog.oncancel = byId("prompt-cancel").onclick = () => void (open && answer(open.cancel));
