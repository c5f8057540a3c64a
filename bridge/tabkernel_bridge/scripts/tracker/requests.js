// Requests and other slow calls: which of them an action waits for.

import { WAIT } from "../conventions/waits.js";
import { hear, listen, tell } from "../link.js";
import { cause, hold, resume } from "./cause.js";
import { holdEvents, unlessFrozen } from "./clock.js";
import { fits, hook, hookConstructor, invoke, table, then } from "./hooks.js";
import { feedStreams, noteResponse, trackStreams } from "./streams.js";

const MOST_FAMILIAR = 500;

const { Request: NativeRequest, URL: NativeUrl, WeakMap: NativeWeakMap } = globalThis;
const { parse: parseUrl } = NativeUrl;
const { get: weakGet, set: weakSet } = WeakMap.prototype;
const { toUpperCase: upperCased } = String.prototype;
const requestOf = new NativeWeakMap();
/** @type {Record<string, {name: string, isDisowned: boolean, release: ReturnType<typeof hold>}>} */
const openRequests = table();
/** The kinds of request that the page sends by itself. */
let familiar = table();
let [requestCount, familiarCount] = [0, 0];
let analyticsHosts = /$^/;

/** Without its numbers. @param {string} name */
function kindOfRequest(name) {
  let kind = "";
  for (let at = 0; at < name.length && at < 300; at++) if (name[at] > "9") kind += name[at];
  return kind;
}

/** @param {string} name */
function noteFamiliar(name) {
  if (familiar[kindOfRequest(name)]) return;
  if (familiarCount++ > MOST_FAMILIAR) [familiar, familiarCount] = [table(), 0];
  familiar[kindOfRequest(name)] = true;
}

/**
 * Call it before the request is sent. Any that begins during an action holds that action, since a
 * queue or a library's scheduler hides the cause, until the session says that it is background work.
 * @param {unknown} method
 * @param {unknown} address
 */
function holdRequest(method, address) {
  const verb = typeof method === "string" ? invoke(upperCased, method, []) : "GET";
  const given = typeof address === "string" || address instanceof NativeUrl ? `${address}` : "";
  const url = parseUrl(given, document.baseURI);
  if (url) url.hash = "";
  const name = `${verb} ${url?.href}`;
  if (fits(analyticsHosts, name)) return hold(null, "");
  if (cause()) tell("request", name);
  else if (!cause(true)) noteFamiliar(name);
  const watch = cause() ?? (familiar[kindOfRequest(name)] ? null : cause(true));
  if (watch) watch.hasSent = true;
  const id = ++requestCount;
  const request = (openRequests[id] = { name, isDisowned: false, release: hold(watch, name) });
  return () => {
    const isFirst = id in openRequests;
    delete openRequests[id];
    const owner = request.release();
    if (isFirst && verb !== "GET" && owner === cause(true)) feedStreams(owner);
    return owner;
  };
}

/** @param {string} name */
function disown(name) {
  noteFamiliar(name);
  for (const id in openRequests) {
    const request = openRequests[id];
    if (request.name !== name) continue;
    request.release();
    [request.isDisowned, request.release] = [true, hold(null, "")];
  }
}

function adoptRequests() {
  for (const id in openRequests) {
    const request = openRequests[id];
    if (!request.isDisowned) request.release = hold(cause(true), request.name);
  }
}

/**
 * A promise like the given one. It is derived, so an unhandled rejection is still reported.
 * @param {Promise<any>} promise
 * @param {ReturnType<typeof hold>} release
 * @param {(value: any) => void} [note]
 */
function releasing(promise, release, note) {
  return then(
    promise,
    (value) => {
      note?.(value);
      resume(release());
      return unlessFrozen(value);
    },
    (error) => {
      resume(release());
      throw error;
    },
  );
}

function trackFetch() {
  hook(window, "fetch", (original, self, args) => {
    const request = args[0] instanceof NativeRequest ? args[0] : null;
    const method = args[1]?.method ?? request?.method ?? "GET";
    const release = holdRequest(method, request ? request.url : args[0]);
    const promise = invoke(original, self, args);
    return releasing(promise, release, (response) =>
      noteResponse(response, `${method} ${response.url}`, !fits(/^get$/i, method)),
    );
  });
  for (const name of ["json", "text", "arrayBuffer", "blob", "bytes", "formData"]) {
    hook(Response.prototype, name, (original, self, args) =>
      releasing(invoke(original, self, args), hold(cause(), `the body of ${self.url}`)),
    );
  }
}

function trackXhr() {
  // Listening from the constructor on puts us ahead of the page's own listeners.
  hookConstructor("XMLHttpRequest", (xhr) => {
    holdEvents(xhr, ["readystatechange", "progress", "load", "error", "timeout", "loadend"]);
    const request = { method: "", url: "", release: hold(null, "") };
    invoke(weakSet, requestOf, [xhr, request]);
    const onEnd = () => xhr.readyState === 4 && resume(request.release());
    listen(xhr, "readystatechange", onEnd);
    listen(xhr, "load", onEnd);
    listen(xhr, "loadend", () => resume(request.release()));
  });
  hook(XMLHttpRequest.prototype, "open", (original, self, args) => {
    const request = invoke(weakGet, requestOf, [self]);
    if (request) {
      request.release();
      request.method = args[0];
      request.url = args[1];
    }
    return invoke(original, self, args);
  });
  hook(XMLHttpRequest.prototype, "send", (original, self, args) => {
    const request = invoke(weakGet, requestOf, [self]);
    if (request && self.readyState === 1) {
      request.release();
      request.release = holdRequest(request.method, request.url);
    }
    try {
      return invoke(original, self, args);
    } finally {
      if (self.readyState !== 1) request?.release(); // It was synchronous.
    }
  });
}

function trackLocalWork() {
  for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
    hook(FileReader.prototype, name, (original, self, args) => {
      invoke(original, self, args);
      listen(self, "loadend", hold(cause(), "a file being read"), { once: true });
    });
  }
  hook(IDBDatabase.prototype, "transaction", (original, self, args) => {
    const transaction = invoke(original, self, args);
    const release = hold(cause(), "an IndexedDB transaction");
    listen(transaction, "complete", release);
    listen(transaction, "abort", release);
    return transaction;
  });
  for (const owner of [Document.prototype, Element.prototype]) {
    hook(owner, "startViewTransition", (original, self, args) => {
      const transition = invoke(original, self, args);
      const release = hold(cause(), "a view transition");
      then(transition.finished, release, release);
      return transition;
    });
  }
  listen(window, "pagereveal", ({ viewTransition }) => {
    const release = hold(viewTransition ? cause() : null, "a view transition");
    if (viewTransition) then(viewTransition.finished, release, release);
  });
  for (const name of ["back", "forward", "go"]) {
    hook(History.prototype, name, (original, self, args) => {
      listen(window, "popstate", hold(cause(), "a move in history", WAIT.history), { once: true });
      return invoke(original, self, args);
    });
  }
}

/** @param {string} analytics a pattern for the addresses of analytics services */
export function trackRequests(analytics) {
  analyticsHosts = new RegExp(analytics);
  trackFetch();
  trackXhr();
  trackLocalWork();
  trackStreams(analyticsHosts);
  hookConstructor("Worker", (worker) => holdEvents(worker, ["message"]));
  // A worker may be about to send a request, which the session then sees.
  for (const kind of [Worker, globalThis.ServiceWorker]) {
    hook(kind?.prototype, "postMessage", (original, self, args) => {
      const watch = cause();
      if (watch && !watch.loading && !watch.repeats.worker) {
        watch.repeats.worker = 1;
        listen(self, "message", hold(watch, "a worker", WAIT.worker), { once: true });
      }
      return invoke(original, self, args);
    });
  }
  hear("disown", disown);
  hear("adopt", (work) => void (work !== "replies" && adoptRequests()));
}
