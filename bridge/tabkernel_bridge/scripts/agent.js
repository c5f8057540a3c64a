// The agent: our code in each frame, in an isolated world that the page cannot see or alter.

import { WAIT } from "./conventions/waits.js";
import { FINGERPRINTS, ANY_ROW, sentAs } from "./core/fingerprints.js";
import { listenToEditors } from "./editors.js";
import { hear, hearNode, listen, listenAgain, onLeaving, openLink, tell } from "./link.js";
import { CELLS } from "./fields/cells.js";
import { catchUp, observeNewRoot, touch } from "./model/current.js";
import { reportPerson } from "./person/demonstration.js";
import { candidate, describe, lookAlikeOf, nearMatches } from "./model/describe.js";
import {
  Refusal,
  allIn,
  boxesOf,
  elementAt,
  focusedElement,
  hearingKeypress,
  isRendered,
  isVisible,
  listening,
  nearest,
  noteShadowRoot,
  parentOf,
  withinPanes,
} from "./core/dom.js";
import {
  changedOnLeaving,
  leaveField,
  currentField,
  readField,
  watchEntries,
} from "./fields/entries.js";
import { optionsOf } from "./fields/fields.js";
import { changedSinceFilled, notePress, pressKindOf } from "./fields/filled.js";
import { FORM_INPUT } from "./fields/form_input.js";
import { FREEZING, prepareFreezing } from "./core/freeze.js";
import { Detached, elementOf, handleOf, redraws } from "./core/handles.js";
import { IDLE, awaitsHandler, watchDelegation } from "./core/idle.js";
import { INSPECTION, lastBody } from "./core/inspection.js";
import { hasAppeared, hasChangedSinceReport } from "./core/journal.js";
import { locatorsForAll, recordOf } from "./core/locators.js";
import { marks } from "./model/marks.js";
import { liveTest } from "./core/modality.js";
import { nextFrame } from "./core/motion.js";
import { composedText, visibleText } from "./core/names.js";
import { outline } from "./model/outline.js";
import { PERSON_INPUT, reportTypedSecrets } from "./person/person_input.js";
import { aim, aimThrough, outOfFrame } from "./core/pointer.js";
import { arm, disarm, guardPresses, renewGuard } from "./core/press_guard.js";
import { printout } from "./model/printout.js";
import { PROPERTIES } from "./model/properties.js";
import { PROBLEMS } from "./model/problems.js";
import { BadSelector, PARTIAL, isUsable, meantBy, runSearch } from "./core/query.js";
import { scene } from "./model/scene.js";
import { adoptLeftover, begin, doze, end, report, settle, watchProgress } from "./core/settle.js";
import { standInFor } from "./core/surfaces.js";
import { UPLOADS, watchUpload } from "./fields/uploads.js";
import { watchToastsOfLoad } from "./model/toasts.js";
import { WALLS } from "./model/walls.js";
import { BUTTONS, captionOf } from "./core/wording.js";

const MOST_CANDIDATES = 6;

/**
 * @typedef {import("./protocol.js").Methods} Methods
 * @typedef {keyof typeof import("./on_demand.js").ON_DEMAND} Later
 */

class NotLoaded extends Error {}

/** @type {Omit<Methods, Later>} */
const METHODS = {
  ...CELLS,
  ...FORM_INPUT,
  ...FINGERPRINTS,
  ...FREEZING,
  ...IDLE,
  ...INSPECTION,
  ...PERSON_INPUT,
  ...PROBLEMS,
  ...PROPERTIES,
  ...UPLOADS,
  ...WALLS,
  /** `next` is the call that a sole match would get, to save a round trip. */
  async count(search, next) {
    const { rank, elements, frames } = runSearch(search);
    const visible = elements.filter(isUsable);
    const first = visible[0] ?? elements[0];
    const alone = (visible.length || elements.length) === 1;
    const counted = {
      rank,
      total: elements.length,
      visible: visible.length,
      first: first ? handleOf(first) : 0,
      frames,
      has_rival: (search.rivals ?? []).some(
        (steps) => runSearch({ steps, starts: [0], scope: null, owners: [] }).elements.length,
      ),
      loose:
        search.acts && rank === PARTIAL && first
          ? describe(nearest(first, BUTTONS) ?? first)
          : null,
      record: search.records && alone ? recordOf(first, search.records === "reading") : null,
    };
    if (!next || visible.length !== 1) return counted;
    return { ...counted, next: await run(next[0], [counted.first, ...next.slice(1)]) };
  },
  meant: (search) => meantBy(search).slice(0, 2).map(handleOf),
  described: (handle) => describe(elementOf(handle)),
  isLive: (handle) => liveTest()(elementOf(handle)),
  pick(search, index) {
    const element = runSearch(search).elements[index];
    if (!element) throw new Detached();
    return handleOf(element);
  },
  texts: (search) =>
    runSearch(search)
      .elements.filter((each) => isUsable(each) || isRendered(each))
      .map(visibleText),
  candidates(search) {
    const { elements } = runSearch(search);
    const visible = elements.filter(isUsable);
    return (visible.length ? visible : elements).slice(0, MOST_CANDIDATES).map(candidate);
  },
  locatorsForAll: (search) => locatorsForAll(runSearch(search).elements),
  record: (handle, reading) => recordOf(elementOf(handle), reading),
  nearMatches,
  lookAlikeOf,
  scene,

  text: (handle) =>
    visibleText(handle ? elementOf(handle) : (document.body ?? document.documentElement)),
  prose: () => composedText(document.documentElement, "select, textarea"),
  outline: (handle, full) => outline(handle ? elementOf(handle) : null, full),
  isVisible: (handle) => isVisible(elementOf(handle)),
  isRendered: (handle) => isRendered(standInFor(elementOf(handle))),
  isOpen: (handle) => elementOf(handle).matches(":open"),
  at({ x, y }) {
    const element = elementAt(x, y);
    if (!element) return null;
    const corner = outOfFrame(element, { x: 0, y: 0 });
    const control = element.closest("button, a[href]") ?? element;
    return { handle: handleOf(control), inside: { x: x - corner.x, y: y - corner.y } };
  },
  /** Answered after the page has been told of a change. */
  permissionState: async (name) => (await navigator.permissions.query({ name })).state,
  marks,
  viewport: () => ({
    width: innerWidth,
    height: innerHeight,
    x: scrollX,
    y: scrollY,
    scale: devicePixelRatio,
  }),
  /** What a step's envelope says of the page. */
  surroundings(x, y) {
    const root = document.scrollingElement ?? document.documentElement;
    const under = elementAt(x, y);
    const cursor = under ? getComputedStyle(under).cursor.replace(/.*, /, "") : "default";
    const automatic = under?.matches(":read-write") ? "text" : "default";
    return {
      scroll: {
        scrollX,
        scrollY,
        pageWidth: root?.scrollWidth ?? 0,
        pageHeight: root?.scrollHeight ?? 0,
        viewportWidth: innerWidth,
        viewportHeight: innerHeight,
      },
      cursor: { x, y, cursor_type: cursor === "auto" ? automatic : cursor },
    };
  },
  openDropDown() {
    const select = focusedElement();
    const isOpen = select instanceof HTMLSelectElement && select.matches(":open");
    return isOpen ? { handle: handleOf(select), options: optionsOf(select) } : null;
  },
  /** What is shown around a hidden element, unless the pointer is on it already. */
  unhoveredHolder(handle) {
    if (isVisible(elementOf(handle))) return null;
    let holder = parentOf(elementOf(handle));
    while (holder && !isVisible(holder)) holder = parentOf(holder);
    return holder && !holder.matches(":hover, html, body") ? handleOf(holder) : null;
  },
  /** The control that names the closed part which holds an element, or that stands before it. */
  openerOfHidden(handle) {
    let part = elementOf(handle);
    for (let above; (above = parentOf(part)) && !isVisible(above);) part = above;
    const id = CSS.escape(part.id);
    const named =
      id && allIn(document, `[aria-controls~="${id}"], [href="#${id}"]`).find(isVisible);
    let before = part.previousElementSibling;
    while (before && !isVisible(before)) before = before.previousElementSibling;
    const controls = before
      ? [before, ...allIn(before, "*")].filter(
          (e) => e.matches(`${BUTTONS}, summary`) && isVisible(e),
        )
      : [];
    const opener = named || (controls.length === 1 && controls[0]);
    return opener ? candidate(opener) : null;
  },
  async box(handle, block) {
    const element = elementOf(handle);
    if (!isVisible(element)) return null;
    element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    await nextFrame();
    const own = element.getBoundingClientRect();
    const { left, top, right, bottom } = withinPanes(
      element,
      own.width && own.height ? own : boxesOf(element)[0],
    );
    return [
      { x: left, y: top },
      { x: right, y: bottom },
    ];
  },
  isCutByPane(handle) {
    const own = elementOf(handle).getBoundingClientRect();
    const { left, top, right, bottom } = withinPanes(elementOf(handle), own);
    return own.width - (right - left) > 2 || own.height - (bottom - top) > 2;
  },

  async aim(handle, needs) {
    const found = await aim(elementOf(handle), needs);
    if ("obstacle" in found) return found;
    const { target, ...point } = found;
    if (needs.guard && !needs.force) arm(target, needs.resumes);
    if (needs.guard && !needs.resumes) begin();
    const opens = target instanceof HTMLSelectElement && !target.multiple && target.size <= 1;
    const unheard = needs.guard && awaitsHandler(target);
    const press = needs.guard ? pressKindOf(target) : null;
    notePress(press !== null);
    const sends = press && press !== "link" && !needs.resumes;
    const changed = sends ? changedSinceFilled(nearest(target, BUTTONS)) : [];
    return { ...point, unheard, press, changed, options: opens ? optionsOf(target) : null };
  },
  async aimThrough(owner, point, guarded) {
    const found = await aimThrough(elementOf(owner), point);
    if (guarded && !("obstacle" in found)) arm(null);
    return found;
  },
  outOfFrame: (owner, points) => points.map((each) => outOfFrame(elementOf(owner), each)),
  /** Before Enter, which sends the form that has the focus. */
  beforeEnter() {
    const focused = /** @type {HTMLInputElement | null} */ (focusedElement());
    if (!focused || focused.matches("body, iframe, frame") || !document.hasFocus()) return null;
    notePress(true);
    return {
      press: focused?.form && focused.localName === "input" ? "submit" : "button",
      changed: focused?.matches("textarea, [contenteditable]") ? [] : changedSinceFilled(focused),
    };
  },
  disarm,
  renewGuard,
  /** A wheel that turns sideways past the page's edge would move in the tab's history. */
  async containOverscroll() {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("html { overscroll-behavior-x: none !important }");
    document.adoptedStyleSheets.push(sheet);
    setTimeout(() => {
      document.adoptedStyleSheets = document.adoptedStyleSheets.filter((each) => each !== sheet);
    }, WAIT.scrolling);
    await nextFrame().then(nextFrame);
  },
  nextFrames: () => nextFrame().then(nextFrame),

  begin,
  disown: (request) => tell("disown", request),
  adopt: (work) => (work === "leftover" ? adoptLeftover() : tell("adopt", work)),
  placeInPage(handle) {
    const element = handle ? elementOf(handle) : null;
    const choice = nearest(element, "[role^=menuitem], [role=option]");
    return {
      in_row: nearest(element, ANY_ROW) !== null,
      is_new_choice: choice !== null && hasAppeared(choice),
      has_changed: hasChangedSinceReport(),
    };
  },
  /** With `checksField`, it also gives what the field of this action's entry holds. */
  async settle(limitMs, needsFrame, checksField, skipped) {
    const deadline = performance.now() + limitMs;
    let result = await settle(limitMs, needsFrame, skipped);
    const left = changedOnLeaving();
    if (checksField && !result.pending.length && (await leaveField())) {
      const { busy, waited, replies } = result;
      result = await settle(deadline - performance.now(), false, skipped);
      result.busy ||= busy;
      result.replies.unshift(...replies);
      for (const [each, ms] of Object.entries(waited))
        result.waited[each] = ms + (result.waited[each] ?? 0);
    }
    const [reported, field] = [report(), checksField ? currentField() : null];
    return {
      ...result,
      ...reported,
      left: left ?? reported.left,
      field: field && readField(field),
    };
  },
  report,
  doze,
  end() {
    disarm();
    end();
  },
};

/** @type {(method: string, args: unknown[]) => unknown} */
function run(method, args) {
  if (!(method in METHODS)) throw new NotLoaded();
  return /** @type {any} */ (METHODS)[method](...args);
}

/** @param {ShadowRoot} root */
function adoptRoot(root) {
  noteShadowRoot(root);
  observeNewRoot(root);
}

/**
 * @param {{key: string, binding: string, person: boolean}} settings
 * @param {() => object} shared what the modules that are loaded later import from these
 */
export function install({ key, binding, person }, shared) {
  const scope = /** @type {any} */ (globalThis);
  if (scope.agent) return;
  openLink(key, () => {
    hearNode("shadow-root", adoptRoot);
    hearNode("clickable", (element) => {
      listening.add(element);
      touch(element, false);
    });
    hearNode("hears-keypress", (element) => hearingKeypress.add(element));
    hear("permission", (name) => scope[binding](name));
    hear("request", (name) => scope[binding](`request ${name}`));
    hear("message", (url) => scope[binding](`message ${url}`));
    hear("print", () => scope[binding](`print ${JSON.stringify(printout())}`));
    hear("clipboard", () => scope[binding]("clipboard"));
    // The browser announces a download only when its first bytes arrive.
    listen(scope.navigation ?? window, "navigate", (event) => {
      if (typeof event.downloadRequest === "string") scope[binding]("download");
    });
    const submitted = (/** @type {SubmitEvent} */ { submitter }) =>
      scope[binding](`submit ${submitter ? `${captionOf(submitter)}\n${sentAs(submitter)}` : ""}`);
    listen(window, "submit", submitted, true);
    redraws.catchUp = catchUp;
    watchProgress(() => scope[binding]("stirred"));
    watchToastsOfLoad((text) => scope[binding](`toast ${text}`));
    watchDelegation();
    watchEntries();
    listenToEditors();
    prepareFreezing();
    guardPresses();
    reportTypedSecrets((message) => scope[binding](message));
    if (person) reportPerson((message) => scope[binding](message));
  });
  onLeaving(() => delete scope.agent);
  scope.agent = {
    adoptRoot,
    handleOf,
    elementOf,
    lastBody,
    listenAgain,
    watchUpload,
    /** @param {(shared: object) => Pick<Methods, Later>} load */
    extend(load) {
      if (!("readableHtml" in METHODS)) Object.assign(METHODS, load(shared()));
    },
    /**
     * Values travel as JSON text, which the browser copies much faster than deep objects.
     * @param {string} method
     * @param {string} args
     */
    async call(method, args) {
      try {
        return JSON.stringify({ value: await run(method, JSON.parse(args)) });
      } catch (error) {
        if (error instanceof NotLoaded) return JSON.stringify({ lacks: true });
        if (error instanceof Detached) return JSON.stringify({ detached: true });
        if (error instanceof BadSelector) return JSON.stringify({ invalid: error.message });
        if (error instanceof Refusal || error instanceof DOMException) {
          return JSON.stringify({ refused: error.message });
        }
        throw error;
      }
    },
  };
}
