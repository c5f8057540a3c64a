// Whether the page did anything that lasts in answer to a drop or an upload.

import { knownRoots } from "../model/current.js";
import { holds, isVisible, nearest, parentOf } from "../core/dom.js";

const MOST_REACTION_RECORDS = 20_000;
const LONGEST_WATCH_MS = 120_000;
const ANNOUNCERS = "[aria-live], [role=status], [role=log]";

/** @param {Node} node */
function isForTheEye(node) {
  const element = node instanceof Element ? node : parentOf(node);
  if (!element?.isConnected) return false;
  const announcer = nearest(element, ANNOUNCERS);
  return announcer
    ? announcer.getBoundingClientRect().width > 2
    : isVisible(element) || element instanceof SVGElement;
}

export class Reaction {
  constructor() {
    /** @type {MutationRecord[]} */
    this.records = [];
    this.ending = new AbortController();
    const mutations = new MutationObserver((records) => {
      if (this.records.length < MOST_REACTION_RECORDS) this.records = this.records.concat(records);
    });
    const everything = {
      subtree: true,
      childList: true,
      attributeOldValue: true,
      characterDataOldValue: true,
    };
    for (const root of knownRoots()) mutations.observe(root, everything);
    const began = performance.now();
    const requests = new PerformanceObserver((list) =>
      this.countRequests(list.getEntries(), began),
    );
    requests.observe({ type: "resource" });
    this.flush = () => this.countRequests(requests.takeRecords(), began);
    this.ending.signal.onabort = () => [mutations, requests].forEach((each) => each.disconnect());
    setTimeout(() => this.ending.abort(), LONGEST_WATCH_MS);
    this.requests = 0;
  }

  /**
   * @param {any[]} entries
   * @param {number} began
   */
  countRequests(entries, began) {
    this.requests += entries.filter(
      (each) => each.startTime >= began && /fetch|xmlhttp/.test(each.initiatorType),
    ).length;
  }

  /**
   * Hear an event until the watch ends.
   * @param {EventTarget} target
   * @param {string} type
   * @param {(event: any) => void} listener
   * @param {boolean} [capture]
   */
  on(target, type, listener, capture = true) {
    target.addEventListener(type, listener, { capture, signal: this.ending.signal });
  }

  /** @param {Element} element */
  hasRestyled(element) {
    return this.records.some(({ type, target }) => type === "attributes" && target === element);
  }

  end() {
    this.flush();
    this.ending.abort();
  }

  /**
   * Whether anything on show differs from before. What came and went again does not count.
   * @param {Element | null} pressed it and its ancestors get marks of focus and selection anyway
   */
  hasChangedPage(pressed) {
    /** @type {Map<Node, Set<string | null>>} */
    const judged = new Map();
    const isFirst = (/** @type {Node} */ node, /** @type {string | null} */ aspect) =>
      !judged.get(node)?.has(aspect) && judged.set(node, new Set(judged.get(node)).add(aspect));
    return this.records.some(
      ({ type, target, attributeName, oldValue, addedNodes, removedNodes }) => {
        if (type === "childList") {
          const gone = [...removedNodes].filter(
            (node) => isFirst(node, "place") && !node.isConnected,
          );
          const come = [...addedNodes].filter(
            (node) => isFirst(node, "place") && isForTheEye(node),
          );
          return come.length > 0 || (gone.length > 0 && isForTheEye(target));
        }
        if (!isFirst(target, attributeName) || !target.isConnected) return false;
        if (!(target instanceof Element))
          return target.nodeValue !== oldValue && isForTheEye(target);
        const name = attributeName ?? "";
        if (/^(draggable|tabindex|aria-(describedby|pressed|grabbed))$/.test(name)) return false;
        const isMark =
          pressed && holds(target, pressed) && !/^(aria-value|viewBox|transform)/.test(name);
        return !isMark && (target.getAttribute(name) ?? "").trim() !== (oldValue ?? "").trim();
      },
    );
  }
}
