// As much of a window as the tracker's timers need, with a clock that only a test moves.

let [time, count] = [0, 0];
const timers = new Map();

const setter = (repeats) => (callback, delay) => {
  timers.set(++count, { callback, at: time + delay, every: repeats ? delay : null });
  return count;
};
const clear = (id) => void timers.delete(id);

Object.defineProperty(globalThis, "performance", {
  value: Object.assign(new EventTarget(), { now: () => time }),
});
globalThis.CustomEvent = class extends Event {
  constructor(type, options) {
    super(type, options);
    this.detail = options.detail;
  }
};
globalThis.window = Object.assign(new EventTarget(), {
  setTimeout: setter(false),
  setInterval: setter(true),
  clearTimeout: clear,
  clearInterval: clear,
});

export const dropTimers = () => timers.clear();

/** Runs the next timer, and the promise reactions that follow it. */
export async function tick() {
  const [[id, timer]] = [...timers].sort(([, a], [, b]) => a.at - b.at);
  time = timer.at;
  if (timer.every === null) timers.delete(id);
  else timer.at += timer.every;
  timer.callback();
  await new Promise(globalThis.setImmediate);
}
