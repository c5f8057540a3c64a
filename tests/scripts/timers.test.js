import assert from "node:assert/strict";
import { test } from "node:test";

import { dropTimers, tick } from "./fake_window.js";
import { hear, tell } from "../../bridge/tabkernel_bridge/scripts/link.js";
import { trackCauses } from "../../bridge/tabkernel_bridge/scripts/tracker/cause.js";
import { trackTimers } from "../../bridge/tabkernel_bridge/scripts/tracker/timers.js";

trackTimers();
trackCauses();
const { setTimeout, setInterval, clearTimeout } = window;
const nothing = () => {};
let isPending;
hear("pending", () => void (isPending = true));

/** The milliseconds for which the watch is held. */
async function held() {
  const began = performance.now();
  for (;;) {
    isPending = false;
    tell("pending?");
    if (!isPending) return performance.now() - began;
    await tick();
  }
}

function act(handler, before = nothing) {
  dropTimers();
  tell("end");
  before();
  tell("begin");
  handler();
  return held();
}

const loop = (delay) =>
  function again() {
    setTimeout(again, delay);
  };

test("a load waits for shorter timers, and for no loop", async () => {
  setTimeout(nothing, 600);
  setTimeout(nothing, 601);
  setInterval(nothing, 650);
  loop(50)();
  assert.equal(await held(), 600);
});

for (const [name, handler, ms] of [
  ["a debounce", () => setTimeout(nothing, 1100), 1100],
  ["a longer timer", () => setTimeout(nothing, 1101), 0],
  ["a timer that is cleared", () => clearTimeout(setTimeout(nothing, 500)), 0],
  [
    "a chain, up to its limit",
    () => setTimeout(() => setTimeout(() => setTimeout(nothing, 600), 1000), 1000),
    2000,
  ],
  ["the first tick of an interval", () => setInterval(nothing, 600), 600],
  ["a slower interval", () => setInterval(nothing, 601), 0],
  ["a loop, for a while", loop(100), 300],
]) {
  test(`an action waits ${ms} ms for ${name}`, async () => assert.equal(await act(handler), ms));
}

test("an older loop holds nothing up", async () =>
  assert.equal(await act(() => setTimeout(nothing, 250), loop(100)), 250));

test("only the timer that may save is waited for later", async () => {
  await act(() => setTimeout(nothing, 6000));
  assert.equal(tell("put-off?", "3000"), false);
  tell("begin");
  setTimeout(nothing, 2000);
  assert.equal(tell("put-off?", "10000"), true);
  tell("begin");
  tell("adopt", "timers");
  assert.equal(await held(), 2000);
});

test("the next action takes over a timer only if it is told to", async () => {
  for (const [word, ms] of [
    ["inherits", 400],
    ["", 0],
  ]) {
    const begin = () => (setTimeout(nothing, 400), tell("begin", word));
    assert.equal(await act(begin), ms);
  }
});
