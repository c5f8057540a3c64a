// Sockets, event streams and streamed bodies. This side says which of them an action has put a
// question to. The agent, which sees the page change, decides when the answer is whole.

import { WAIT } from "../conventions/waits.js";
import { hear, listen, tell } from "../link.js";
import { cause, hold, resume } from "./cause.js";
import { holdEvents } from "./clock.js";
import { fits, hook, hookConstructor, invoke, now, replace, table, then } from "./hooks.js";

const MOST_SHAPES = 50;
const MOST_UNANSWERED = 2;

/**
 * @typedef {object} Channel
 * @property {string} description
 * @property {import("./cause.js").Watch | null} askedBy
 * @property {Record<string, number>} shapes when each kind of message last came unasked
 * @property {number} shapeCount
 * @property {number} unanswered questions in a row that nothing followed
 * @property {boolean} answers whether it is the body of a request that changes something
 * @property {() => unknown} release
 */

const { WeakMap: ChannelMap, ReadableStream: NativeStream } = globalThis;
const { get: channelGet, set: channelSet } = WeakMap.prototype;
const { slice: textSlice, replace: textReplace } = String.prototype;
/** By socket, stream, reader or iterator. */
const channels = new ChannelMap();
const requestBehind = new ChannelMap();
/** @type {Record<string, Channel>} */
const openChannels = table();
let channelCount = 0;
let unwatchedHosts = /$^/;

/** @returns {Channel | undefined} */
const channelOf = (/** @type {any} */ owner) => invoke(channelGet, channels, [owner]);

/**
 * @param {object} owner
 * @param {string} description
 */
function openChannel(owner, description) {
  const id = ++channelCount;
  /** @type {Channel} */
  const channel = {
    description,
    askedBy: null,
    shapes: table(),
    shapeCount: 0,
    unanswered: 0,
    answers: false,
    release() {
      delete openChannels[id];
      tell("stream-closed", description);
    },
  };
  invoke(channelSet, channels, [owner, channel]);
  if (!fits(unwatchedHosts, description)) openChannels[id] = channel;
  tell("stream-exists");
  return channel;
}

/**
 * @param {Channel} channel
 * @param {"sent" | "opened" | "afterPost" | "late"} how
 * @param {import("./cause.js").Watch | null} watch
 */
function ask(channel, how, watch) {
  const question = `${how} ${channel.description}`;
  if (!watch || watch.repeats[question] || fits(unwatchedHosts, channel.description)) return;
  watch.repeats[question] = 1;
  if (!watch.repeats[channel.description] && how !== "opened" && how !== "late")
    channel.unanswered++;
  watch.repeats[channel.description] = 1;
  channel.askedBy = watch;
  const neverReplies = channel.unanswered > MOST_UNANSWERED;
  tell("stream-asked", `${neverReplies ? "neverReplies" : how} ${channel.description}`);
}

/**
 * A ticker or a heartbeat repeats itself but for its numbers.
 * @param {unknown} data
 */
function shapeOf(data) {
  if (typeof data !== "string") return "";
  const shape = invoke(textReplace, invoke(textSlice, data, [0, 200]), [/-?[\d.]+/g, "0"]);
  return shape === "0" && data.length > 1 ? "" : shape;
}

/**
 * @param {Channel} channel
 * @param {unknown} data
 */
function received(channel, data) {
  const shape = shapeOf(data);
  const isAsked = channel.askedBy !== null && channel.askedBy === cause(true);
  if (isAsked && !(now() - channel.shapes[shape] < WAIT.familiarMessage)) {
    channel.unanswered = 0;
    tell("stream-replied");
    return resume(channel.askedBy);
  }
  if (shape && !(shape in channel.shapes) && channel.shapeCount++ > MOST_SHAPES) {
    channel.shapes = table();
    channel.shapeCount = 0;
  }
  if (shape) channel.shapes[shape] = now();
  tell("stream-ticked");
  return resume(null);
}

/**
 * The answer to a request may come on a stream that was open already.
 * @param {import("./cause.js").Watch | null} watch
 */
export function feedStreams(watch) {
  if (!watch || watch.loading) return;
  for (const id in openChannels) {
    const channel = openChannels[id];
    const question = `afterPost ${channel.description}`;
    if (!watch.repeats[channel.description]) ask(channel, "afterPost", watch);
    // The first request may only have validated what this one saves.
    else if (watch.repeats[question] && channel.unanswered <= MOST_UNANSWERED)
      tell("stream-asked", question);
  }
}

/**
 * @param {Response} response
 * @param {string} description
 * @param {boolean} answers
 */
export function noteResponse(response, description, answers) {
  invoke(channelSet, requestBehind, [response, { description, answers }]);
}

function trackSockets() {
  for (const name of ["WebSocket", "EventSource"]) {
    hookConstructor(name, (socket) => {
      holdEvents(socket, ["message", "error", "close"]);
      const channel = openChannel(socket, `the ${name} ${socket.url}`);
      const isWatched = !fits(unwatchedHosts, socket.url);
      const connected = hold(isWatched ? cause() : null, channel.description, WAIT.connecting);
      listen(socket, "open", () => {
        const watch = connected();
        resume(watch);
        ask(channel, "opened", watch);
      });
      listen(socket, "message", (event) => received(channel, event.data));
      listen(socket, "close", channel.release);
      listen(socket, "error", () => {
        connected();
        // An event stream that is about to reconnect has ended its answer, too.
        if (socket.readyState) channel.release();
        else tell("stream-closed", channel.description);
      });
    });
  }
  hook(WebSocket.prototype, "send", (original, self, args) => {
    const watch = cause();
    if (watch && !watch.loading && self.readyState === 1) {
      watch.hasSent = true;
      tell("message", self.url);
    }
    invoke(original, self, args);
    const channel = channelOf(self);
    if (channel) ask(channel, "sent", watch);
  });
  hook(EventSource.prototype, "close", (original, self, args) => {
    invoke(original, self, args);
    channelOf(self)?.release();
  });
}

/**
 * Events of an event stream may have any name, so we hear of them where the page does.
 * @param {any} source
 * @param {string} type
 */
export function followNamedEvents(source, type) {
  const channel = channelOf(source);
  if (channel && !fits(/^(open|message|error|close)$/, type))
    listen(source, type, (event) => received(channel, event.data));
}

/**
 * @param {Response} response
 * @param {ReadableStream | null} body
 */
function followBody(response, body) {
  const request = invoke(channelGet, requestBehind, [response]);
  if (!body || !request || channelOf(body)) return;
  invoke(channelSet, channels, [body, { request }]);
}

/**
 * A body counts from when the page starts to read it. Many only look whether there is one.
 * @param {any} stream
 */
function reading(stream) {
  const found = /** @type {any} */ (channelOf(stream));
  if (!found?.request) return found;
  if (found.channel) return found.channel;
  const channel = (found.channel = openChannel(stream, `the stream ${found.request.description}`));
  const watch = cause();
  if (watch && found.request.answers && !watch.loading) {
    const [forget, release] = [channel.release, hold(watch, channel.description)];
    channel.answers = true;
    channel.askedBy = watch;
    channel.release = () => (forget(), release());
  } else ask(channel, "opened", watch);
  return channel;
}

/** @type {Parameters<typeof hook>[2]} */
function onRead(original, self, args) {
  const [channel, promise] = [channelOf(self), invoke(original, self, args)];
  if (!channel) return promise;
  return then(
    promise,
    (piece) => {
      received(channel, piece.value);
      if (piece.done) channel.release();
      return piece;
    },
    (error) => {
      channel.release();
      throw error;
    },
  );
}

function trackBodies() {
  replace(Response.prototype, "body", "get", {
    apply(original, self, args) {
      const body = invoke(original, self, args);
      followBody(self, body);
      return body;
    },
  });
  const streams = NativeStream.prototype;
  const iterators = Object.getPrototypeOf(/** @type {any} */ (new NativeStream()).values());
  for (const name of ["getReader", "values", Symbol.asyncIterator, "pipeThrough", "tee"]) {
    hook(streams, /** @type {string} */ (name), (original, self, args) => {
      const result = invoke(original, self, args);
      // What is piped may end up in a Response of its own, where we would never see it end.
      const passed = name === "pipeThrough" || name === "tee" ? channelOf(self) : reading(self);
      if (passed) invoke(channelSet, channels, [name === "tee" ? result[0] : result, passed]);
      return result;
    });
  }
  hook(streams, "pipeTo", (original, self, args) => {
    const [promise, channel] = [invoke(original, self, args), reading(self)];
    if (!channel) return promise;
    tell("stream-piped");
    return then(promise, channel.release, (error) => {
      channel.release();
      throw error;
    });
  });
  const readers = ReadableStreamDefaultReader.prototype;
  hook(readers, "read", onRead);
  hook(iterators, "next", onRead);
  /** @type {Parameters<typeof hook>[2]} */
  const onStop = (original, self, args) => {
    channelOf(self)?.release();
    return invoke(original, self, args);
  };
  hook(readers, "cancel", onStop);
  hook(readers, "releaseLock", onStop);
  hook(iterators, "return", onStop);
}

/** @param {RegExp} analytics */
export function trackStreams(analytics) {
  unwatchedHosts = analytics;
  trackSockets();
  trackBodies();
  hear("adopt", (work) => {
    if (work !== "replies") return;
    for (const id in openChannels)
      if (openChannels[id].askedBy) ask(openChannels[id], "late", cause(true));
  });
  hear("answering?", () => {
    for (const id in openChannels) if (openChannels[id].answers) return true;
    return false;
  });
}
