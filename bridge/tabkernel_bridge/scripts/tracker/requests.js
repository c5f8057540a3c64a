// Requests and other slow calls: which of them an action waits for.

import { hear, listen } from "../link.js";
import { cause, hold, resume } from "./cause.js";
import { holdEvents, unlessFrozen } from "./clock.js";
import { fits, hook, hookConstructor, invoke, table, then } from "./hooks.js";
import { feedStreams, noteResponse, trackStreams } from "./streams.js";

// An address only hints at its purpose, so a prompt answer is still waited for.
const DOUBTFUL_MS = 150;
const LONG_POLL =
  /(long.?poll|\b(poll(ing)?|comet|sockjs|signalr|socket\.io|subscribe|listen|stream|sse))\b/i;
const REPORT = /\b(analytics|beacon|collect|track(ing)?|telemetry|metrics|logs?|rum)\/?(\?|$)/i;
const REPORT_BY_GET = /\b(analytics|beacon|collect|pixel|telemetry)(\.gif)?\/?(\?|$)/i;
const REPEATS_BEFORE_POLLING = 2;
const HISTORY_MS = 300;

const { Request: NativeRequest, URL: NativeUrl, WeakMap: NativeWeakMap } = globalThis;
const { get: weakGet, set: weakSet } = WeakMap.prototype;
const outlastedBound = table();
const requestOf = new NativeWeakMap();
let analyticsHosts = /$^/;

/**
 * @param {unknown} method
 * @param {unknown} address
 */
function holdRequest(method, address) {
  const watch = cause();
  if (!watch) return hold(null, "");
  const verb = typeof method === "string" ? method : "GET";
  const url = typeof address === "string" || address instanceof NativeUrl ? `${address}` : "";
  const description = `${verb} ${url}`;
  const reads = fits(/^get$/i, verb);
  watch.repeats[description] = (watch.repeats[description] ?? 0) + 1;
  const polls = reads && watch.repeats[description] > REPEATS_BEFORE_POLLING;
  if (polls || fits(analyticsHosts, url)) return hold(null, "");
  const doubtful = reads
    ? outlastedBound[description] || fits(LONG_POLL, url) || fits(REPORT_BY_GET, url)
    : fits(REPORT, url);
  const release = hold(watch, description, doubtful ? DOUBTFUL_MS : 0);
  if (reads || doubtful) return release;
  return () => {
    const owner = release();
    if (owner === cause(true)) feedStreams(owner);
    return owner;
  };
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
    const promise = invoke(original, self, args);
    const method = args[1]?.method ?? request?.method ?? "GET";
    const release = (args[1] ?? request)?.keepalive
      ? hold(cause(), "a keepalive request", DOUBTFUL_MS)
      : holdRequest(method, request ? request.url : args[0]);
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
    const result = invoke(original, self, args);
    if (request && self.readyState === 1)
      request.release = holdRequest(request.method, request.url);
    return result;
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
      listen(window, "popstate", hold(cause(), "a move in history", HISTORY_MS), { once: true });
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
  hear("outlasted", (description) => void (outlastedBound[description] = true));
}
