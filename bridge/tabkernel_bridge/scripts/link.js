// How the tracker, in the page's world, and the agent, in ours, talk: by synchronous events on
// `performance`, which the page never listens to and `document.open()` does not clear.

const { apply } = Reflect;
const { addEventListener: nativeListen, dispatchEvent: nativeDispatch } = EventTarget.prototype;
const { CustomEvent: TextEvent, FocusEvent: NodeEvent, performance: wire } = globalThis;
const { removeEventListener: nativeUnlisten } = EventTarget.prototype;
let linkKey = "";
let installing = false;
/** @type {[EventTarget, unknown[]][]} */
const installed = [];
let undoAll = () => {};

/**
 * @param {string} key a random word that the page cannot guess
 * @param {() => void} install the listeners that it adds are removed on leaving
 */
export function openLink(key, install) {
  linkKey = key;
  installing = true;
  install();
  installing = false;
}

/**
 * addEventListener, whatever the page has made of it.
 * @param {EventTarget} target
 * @param {string} type
 * @param {(event: any) => void} listener
 * @param {AddEventListenerOptions | boolean} [options]
 */
export function listen(target, type, listener, options) {
  apply(nativeListen, target, [type, listener, options]);
  if (installing) {
    onLeaving(() => apply(nativeUnlisten, target, [type, listener, options]));
    installed.push([target, [type, listener, options]]);
  }
}

/** A document that is written anew has lost its listeners, and those of its window. */
export function listenAgain() {
  for (const [target, args] of installed) apply(nativeListen, target, args);
}

/** @param {() => void} undo */
export function onLeaving(undo) {
  const earlier = undoAll;
  undoAll = () => {
    undo();
    earlier();
  };
}

/** For a page that goes on without us. */
export function leave() {
  undoAll();
}

/**
 * Returns whether the other side answered yes.
 * @param {string} topic
 * @param {string} [text]
 */
export function tell(topic, text = "") {
  const event = new TextEvent(linkKey + topic, { detail: text, cancelable: true });
  return !apply(nativeDispatch, wire, [event]);
}

/**
 * @param {string} topic
 * @param {(text: string) => boolean | void} listener
 */
export function hear(topic, listener) {
  listen(wire, linkKey + topic, (event) => listener(event.detail) && event.preventDefault());
}

/**
 * @param {string} topic
 * @param {Node} node
 */
export function tellNode(topic, node) {
  apply(nativeDispatch, wire, [new NodeEvent(linkKey + topic, { relatedTarget: node })]);
}

/**
 * @param {string} topic
 * @param {(node: any) => void} listener
 */
export function hearNode(topic, listener) {
  listen(wire, linkKey + topic, (event) => listener(event.relatedTarget));
}
