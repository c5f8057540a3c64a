import assert from "node:assert/strict";
import { test } from "node:test";

import {
  awaitedUntil,
  expectedUntil,
} from "../../bridge/tabkernel_bridge/scripts/core/reply_waits.js";

const NOTHING = {
  atLoad: false,
  isTyping: false,
  repliedAt: -Infinity,
  changedAt: -Infinity,
  ownChangeAt: -Infinity,
  longestGap: 0,
};
const SHOWN = { repliedAt: 90, changedAt: 100 };

for (const [name, how, replies, until] of [
  ["a first reply", "sent", {}, 2000],
  ["a reply on an open stream after a request", "afterPost", {}, 1500],
  ["a request that was its own answer", "afterPost", { ownChangeAt: 5 }, 150],
  ["more than an acknowledgement", "sent", { repliedAt: 5 }, 1000],
  ["a reply to typing", "sent", { isTyping: true }, 600],
  ["a socket that never replies", "neverReplies", {}, 150],
  ["a socket that the load opened", "opened", { atLoad: true }, 300],
  ["the rest of a reply", "sent", SHOWN, 600],
  ["the rest of a slow reply", "sent", { ...SHOWN, longestGap: 300 }, 1000],
  ["the rest of a very slow reply", "sent", { ...SHOWN, longestGap: 1500 }, 2100],
  ["the rest of the action's own stream", "opened", SHOWN, 2100],
]) {
  test(`the whole wait for ${name}`, () =>
    assert.equal(awaitedUntil({ ...NOTHING, ...replies }, { how, at: 0 }), until));
}

for (const [name, how, replies, slowest, until] of [
  ["a quick socket", "sent", {}, 10, 150],
  ["a slow socket", "sent", {}, 200, 600],
  ["a slow socket that has only acknowledged", "sent", { repliedAt: 5 }, 200, 600],
  ["an acknowledgement that was all in the recording", "sent", { repliedAt: 5 }, null, 85],
  ["a reply in one piece", "sent", SHOWN, 200, 180],
  ["a reply in slow pieces", "sent", { ...SHOWN, longestGap: 100 }, null, 400],
  ["the action's own stream", "opened", SHOWN, null, Infinity],
]) {
  test(`the least wait for ${name}`, () =>
    assert.equal(expectedUntil({ ...NOTHING, ...replies }, { how, at: 0 }, slowest), until));
}
