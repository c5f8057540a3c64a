// A person's mouse, fingers and keyboard on their way to the tab.

import { byId, report, request } from "./common.js";

const BUTTONS = ["left", "middle", "right"];
const MS_BETWEEN_ESCAPES = 700;
const MOST_CHARACTERS = 100_000;
const [screen, stage, keys] = ["screen", "stage", "keys"].map(byId);

/** What the live view shows now. */
export const live = {
  path: "",
  viewer: crypto.randomUUID(),
  pinned: "",
  view: /** @type {any} */ ({}),
};
/** @type {Record<string, any>[]} */
const unsent = [];
let sending = Promise.resolve();

/**
 * One request at a time, so that they arrive in order.
 * @param {Record<string, any>} gesture
 */
export function send(gesture) {
  if (gesture.type === "mouseMoved" && unsent.at(-1)?.type === "mouseMoved") unsent.pop();
  unsent.push(gesture);
  return (sending = sending.then(async () => {
    if (!unsent.length) return;
    const body = { tab_id: live.view.tab_id, viewer: live.viewer, gestures: unsent.splice(0, 200) };
    await request(`${live.path}/live`, body).then(() => report(null), report);
  }));
}

const isMine = () => live.view.control === "you";
const scale = () => live.view.width / screen.getBoundingClientRect().width;

/** @param {{clientX: number, clientY: number}} at */
function pointOf({ clientX, clientY }) {
  const box = screen.getBoundingClientRect();
  return { x: (clientX - box.x) * scale(), y: (clientY - box.y) * scale() };
}

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf({ altKey, ctrlKey, metaKey, shiftKey }) {
  return +altKey + 2 * +ctrlKey + 4 * +metaKey + 8 * +shiftKey;
}

/**
 * @param {string} type
 * @param {MouseEvent} event
 * @param {object} more
 */
function passMouse(type, event, more) {
  if (!isMine()) return;
  event.preventDefault();
  send({ type, ...pointOf(event), modifiers: modifiersOf(event), ...more });
}

let isTouch = false;
screen.onpointerdown = (/** @type {PointerEvent} */ event) => {
  isTouch = event.pointerType === "touch";
};
screen.onmousedown = (/** @type {MouseEvent} */ event) => {
  const press = { button: BUTTONS[event.button] ?? "none", count: event.detail };
  passMouse("mousePressed", event, press);
  // On a phone that would bring up the keyboard at every tap.
  if (isMine() && !isTouch) keys.focus({ preventScroll: true });
  // A drag may end outside the picture.
  addEventListener("mouseup", (up) => passMouse("mouseReleased", up, press), { once: true });
};
screen.onmousemove = (/** @type {MouseEvent} */ event) =>
  passMouse("mouseMoved", event, { button: event.buttons & 1 ? "left" : "none" });
screen.addEventListener(
  "wheel",
  (/** @type {WheelEvent} */ event) =>
    event.ctrlKey || passMouse("mouseWheel", event, { dx: event.deltaX, dy: event.deltaY }),
  { passive: false },
);
screen.oncontextmenu = () => !isMine();

// One finger scrolls the tab, unless the picture is zoomed: then it moves the picture.
let finger = { x: 0, y: 0 };
screen.ontouchstart = (/** @type {TouchEvent} */ event) =>
  void (finger = pointOf(event.touches[0]));
screen.addEventListener("touchmove", (/** @type {TouchEvent} */ event) => {
  if (!isMine() || event.touches.length > 1 || stage.matches(".zoomed")) return;
  const now = pointOf(event.touches[0]);
  send({ type: "mouseWheel", ...now, dx: finger.x - now.x, dy: finger.y - now.y });
  finger = now;
});

let escapedAt = -Infinity;
keys.onkeydown = keys.onkeyup = (/** @type {KeyboardEvent} */ event) => {
  const { key, code, ctrlKey, metaKey, shiftKey, keyCode } = event;
  const isDown = event.type === "keydown";
  if (isDown && key === "Escape" && event.timeStamp - escapedAt < MS_BETWEEN_ESCAPES) {
    return byId("control").focus();
  }
  if (isDown) escapedAt = key === "Escape" ? event.timeStamp : -Infinity;
  const shortcut = (ctrlKey || metaKey) && !event.getModifierState("AltGraph");
  // The key's code says which letter it stands for in a shortcut, whatever the layout.
  const letter = shortcut ? String.fromCharCode(keyCode) : "";
  const pastes = letter === "V" || (shiftKey && key === "Insert") || key === "Paste";
  // A paste or a composed character arrives as input, in one piece.
  const composes = event.isComposing || ["Dead", "Process", "Unidentified"].includes(key);
  if (!isMine() || composes || pastes) return;
  if (isDown && /^[CX]$/.test(letter) && live.view.selection) {
    navigator.clipboard.writeText(live.view.selection).catch(() => {});
  }
  event.preventDefault();
  const typed = key === "Enter" ? "\r" : [...key].length === 1 ? key : "";
  const text = isDown && !shortcut ? typed : "";
  const modifiers = modifiersOf(event);
  send({ type: isDown ? "keyDown" : "keyUp", key, code, text, modifiers, count: keyCode });
};

/** @param {Event & {isComposing?: boolean}} event */
function passText(event) {
  if (event.isComposing) return;
  for (let at = 0; isMine() && at < keys.value.length; at += MOST_CHARACTERS) {
    send({ type: "text", text: keys.value.slice(at, at + MOST_CHARACTERS) });
  }
  keys.value = "";
}
keys.oninput = passText;
keys.addEventListener("compositionend", passText);

/** @param {number} pages */
function scrollTab(pages) {
  const { width, height } = live.view;
  send({ type: "mouseWheel", x: width / 2, y: height / 2, dy: height * pages });
}
byId("page-up").onclick = () => scrollTab(-0.8);
byId("page-down").onclick = () => scrollTab(0.8);
byId("keyboard").onclick = () => keys.focus({ preventScroll: true });
byId("back").onclick = () => send({ type: "back" });
byId("reload").onclick = () => send({ type: "reload" });
