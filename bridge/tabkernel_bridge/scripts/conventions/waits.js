// How long settling waits for each thing, in milliseconds. The session reads this table too, so
// each entry stays a name and a number on a line of its own.

export const WAIT = {
  // An action as a whole.
  navigation: 30_000, // For a page to arrive.
  afterNavigation: 5000, // For a new page to settle.
  navigationStart: 1000, // A page may ask for a navigation that never starts.
  untilCheck: 50, // Between looks for what `until` names.
  unwatch: 20, // An action that follows at once goes on with the same watch.

  // Requests.
  slowAnswer: 10_000, // Past this, a request that no input sent is taken for a long poll.
  slowWrite: 30_000, // For the answer to a write that the input sent.
  lastAnswer: 120_000, // For the same, before a replay says how it ended.
  unheardAnswer: 500, // For a beacon, whose answer the page cannot read.
  namedPoll: 150, // For a GET that is named like a long poll, and that no input sent.
  doubtfulPoll: 2000, // For any other that is named so, unless it is a write that the input sent.
  heldOpen: 1000, // A request that took this long, and is sent again at once, is a long poll.
  resent: 250, // "At once".
  otherSites: 1500, // For what a new page embeds from other sites, which is mostly advertising.
  unwatchedPopUp: 3000, // For the requests of a pop-up that began before our scripts.
  otherFrame: 1000, // For a frame in another process, which can hang by itself.
  history: 300,

  // Timers.
  debounce: 1100, // The longest timer that an action waits for.
  allTimers: 2500, // For a chain of them.
  loadTimer: 600,
  startTimer: 3000, // A longer timer of the load does not start the app.
  firstTick: 600, // RxJS debounces with an interval that it clears at the first tick.
  loop: 300, // A loop may be polling that never ends, so it is followed only this far.
  loopStep: 5,
  shortTimer: 40, // Always waited for, even if it is known to change nothing.
  messageChain: 1000,
  idleCallback: 500,
  restless: 120, // Background work this recent may be moving the target.
  queue: 500, // The longest loop that may be about to send what a button has queued.
  worker: 300, // For a worker that has been given a message.
  putOffEdit: 10_000, // The longest timer that may be the save of an edit.
  putOffClick: 3000, // The same for a click.
  saveInterval: 5000, // The longest interval that may be looking for unsaved edits.

  // Drawing.
  transition: 2000, // A longer one is a countdown or a decoration.
  scrolling: 1500,
  scrollQuiet: 50,
  editing: 250, // A scripted effect that changed the page this recently is still going.
  images: 400,
  firstContent: 4000, // For an app that has drawn nothing yet.
  undrawnFrame: 100, // Frames stop in a cross-site frame that is out of view.
  slowestFrame: 1500, // A tab that has just gone behind another gets one frame a second.
  hydration: 3000, // For the handler of a server-rendered button.
  youngPage: 10_000, // An older page has its handlers.

  // Sockets and streams. Nothing says whether a message will be answered.
  connecting: 1000,
  firstReply: 2000,
  replyAfterPost: 1500, // On a stream that was open already.
  neverReplies: 150,
  usualReply: 150, // The least wait for a reply, and for its next part, where there is
  usualQuiet: 80, // evidence that no more will come.
  acknowledged: 1000,
  afterTyping: 600,
  openedAtLoad: 300,
  shortestQuiet: 500, // A reply is whole once the page has been quiet for between this
  longestQuiet: 2000, // and this.
  drawing: 200, // A change this soon after a message is its effect.
  lateTick: 1000,
  familiarMessage: 60_000, // One like a message that came unasked this recently is no reply.
  streamCheck: 40,

  // Replays.
  lateElement: 1000, // Before an element that is not there is looked for in other ways.
  recordedWrite: 1500, // An unknown write is held this long, in case the recorded one follows.

  // Lists.
  lateItems: 700, // For a list that looks at the scroll position from a timer.
  nextStaysOff: 2000, // A Next that is disabled for this long marks the end.
};
