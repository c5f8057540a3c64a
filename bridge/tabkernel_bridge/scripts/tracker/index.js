// The part that must run in the page's own world, because it watches the page's calls.

import { answerForEditors } from "../editors.js";
import { hear, leave, listen, openLink, tell, tellNode } from "../link.js";
import { cause, hold, trackCauses } from "./cause.js";
import { prepareClock } from "./clock.js";
import { answerFilePickers, downloadBlobPdfs, reportPrinting } from "./documents.js";
import { fits, hook, hookSetter, invoke, then } from "./hooks.js";
import { formatLoggedValues } from "./logged.js";
import { trackRequests } from "./requests.js";
import { followNamedEvents } from "./streams.js";
import { trackTimers } from "./timers.js";

const {
  Element: NativeElement,
  HTMLSelectElement: NativeSelect,
  Promise: NativePromise,
} = globalThis;

/** Our world can see neither closed shadow roots nor listeners. */
function revealStructure() {
  hook(Element.prototype, "attachShadow", (original, self, args) => {
    const root = invoke(original, self, args);
    tellNode("shadow-root", root);
    return root;
  });
  hook(EventTarget.prototype, "addEventListener", (original, self, args) => {
    const type = typeof args[0] === "string" ? args[0] : "";
    const isElement = self instanceof NativeElement;
    if (fits(/^(click|dblclick|mousedown|pointerdown)$/, type)) {
      if (isElement) tellNode("clickable", self);
      else if (self === document || (self ?? window) === window) tell("delegates-clicks");
    } else if (type === "keypress" && isElement) {
      tellNode("hears-keypress", self);
    } else if (type === "keydown" && self instanceof NativeSelect) {
      tellNode("hears-keypress", self);
    } else if (type === "load" && (self ?? window) === window) {
      tell("awaits-load");
    } else followNamedEvents(self, type);
    return invoke(original, self, args);
  });
  hookSetter(HTMLElement.prototype, "onclick", (self, handler) => {
    if (handler) tellNode("clickable", self);
  });
  hookSetter(window, "onload", () => tell("awaits-load"));
}

/** Many apps show a token or a link nowhere, and only copy it. */
function reportCopies() {
  for (const name of ["write", "writeText"]) {
    hook(globalThis.Clipboard?.prototype, name, (original, self, args) => {
      const release = hold(cause(), "a copy to the clipboard");
      const written = invoke(original, self, args);
      then(written, () => (tell("clipboard"), release()), release);
      return written;
    });
  }
  hook(Document.prototype, "execCommand", (original, self, args) => {
    const isDone = invoke(original, self, args);
    if (isDone && (args[0] === "copy" || args[0] === "cut")) tell("clipboard");
    return isDone;
  });
}

/**
 * Report permission prompts. A headless browser would refuse them unasked, so there the call is
 * kept waiting for an answer, as it is behind a visible prompt.
 * @param {boolean} headless
 */
function reportPrompts(headless) {
  const query = navigator.permissions?.query.bind(navigator.permissions);
  /**
   * @param {string} name
   * @param {() => any} proceed
   */
  const ask = (name, proceed) => {
    const release = hold(cause(), "a permission check");
    const answered = then(query({ name: /** @type {PermissionName} */ (name) }), (status) => {
      if (status.state === "prompt") tell("permission", name);
      release();
      if (status.state !== "prompt" || !headless) return undefined;
      return new NativePromise((resolve) => listen(status, "change", resolve));
    });
    return headless ? then(answered, proceed) : proceed();
  };
  if (!query) return;
  hook(Geolocation.prototype, "getCurrentPosition", (original, self, args) => {
    ask("geolocation", () => invoke(original, self, args));
  });
  hook(Geolocation.prototype, "watchPosition", (original, self, args) => {
    ask("geolocation", () => undefined);
    return invoke(original, self, args); // It has to give its id at once.
  });
  hook(globalThis.Notification, "requestPermission", (original, self, args) =>
    ask("notifications", () => invoke(original, self, args)),
  );
  hook(globalThis.MediaDevices?.prototype, "getUserMedia", (original, self, args) =>
    ask(args[0]?.video ? "camera" : "microphone", () => invoke(original, self, args)),
  );
}

/** @param {{key: string, analytics: string, headless: boolean}} settings */
export function install({ key, analytics, headless }) {
  openLink(key, () => {
    prepareClock();
    trackCauses();
    trackTimers();
    trackRequests(analytics);
    revealStructure();
    answerForEditors();
    reportCopies();
    formatLoggedValues();
    reportPrompts(headless);
    downloadBlobPdfs();
    answerFilePickers();
    reportPrinting(headless);
    hear("leave", leave);
  });
}
