// Requests to the server, and elements. Text from sessions only ever becomes text nodes.

export class Refused extends Error {
  /** @param {{error: string, message: string, suggestion: string}} body */
  constructor({ error, message, suggestion }) {
    super(`${message} ${suggestion}`);
    this.code = error;
  }
}

/** @param {string} name */
export function fromLink(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name);
}

/**
 * @param {string} path
 * @param {object} [body]
 * @param {boolean} [keepalive] for a request that is sent as the page closes
 */
export async function request(path, body, keepalive = false) {
  const ticket = fromLink("ticket");
  const response = await fetch(`/api/v1${path}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    keepalive,
    headers: ticket
      ? { "X-Tabkernel-Ticket": ticket }
      : { Authorization: `Bearer ${sessionStorage.getItem("token")}` },
  });
  if (!response.ok) throw new Refused(await response.json());
  return response;
}

/**
 * @param {string} path
 * @param {Record<string, any>} [query]
 */
export async function get(path, query = {}) {
  return (await request(`${path}?${new URLSearchParams(query)}`)).json();
}

/**
 * @param {string} id
 * @returns {any}
 */
export function byId(id) {
  return document.getElementById(id);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), className ? { className } : {});
  element.append(...children);
  return element;
}

const drawnFrom = new WeakMap();

/**
 * Replace an element's children if their data has changed, so that polling spoils no click.
 * @param {Element} element
 * @param {unknown} data
 * @param {() => (Node | string)[]} draw
 */
export function redraw(element, data, draw) {
  const text = JSON.stringify(data);
  if (drawnFrom.get(element) === text) return;
  const controls = () => [...element.querySelectorAll("a, button, summary, [tabindex]")];
  const focused = controls().findIndex((each) => each === document.activeElement);
  element.replaceChildren(...draw());
  /** @type {HTMLElement | undefined} */ (controls()[focused])?.focus({ preventScroll: true });
  drawnFrom.set(element, text);
}

/**
 * Unlike textContent, it does not have a screen reader repeat what has not changed.
 * @param {string} id
 * @param {string} text it is hidden while that is empty
 */
export function say(id, text) {
  const element = byId(id);
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function button(label, onclick) {
  return Object.assign(make("button", "", label), { type: "button", onclick });
}

/**
 * @param {string} code
 * @param {number} marked a line's number, or 0
 * @param {string} why what a screen reader says of that line
 */
export function codeBlock(code, marked, why) {
  const lines = code.split("\n").map((text, at) => {
    if (at + 1 !== marked) return make("span", "line", `${text}\n`);
    return Object.assign(make("mark", "line", `${text}\n`), { title: why });
  });
  return Object.assign(make("pre", "code", ...lines), { tabIndex: 0 });
}

/** @param {Element} holder of a code block, which may be too long to show its marked line */
export function showMarkedLine(holder) {
  const line = holder.querySelector("mark");
  line?.parentElement?.scrollTo(0, line.offsetTop - line.parentElement.clientHeight / 2);
}

/** @param {number} seconds since 1970 */
export function when(seconds) {
  return new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Refused ? error.message : "The server does not answer.";
}

/** @param {unknown} error */
export function report(error) {
  say("trouble", error ? messageOf(error) : "");
}

/**
 * Repeat until the signal. A refusal of the token or the link is final, and is returned.
 * @param {() => Promise<unknown>} work
 * @param {number} pauseMs
 * @param {AbortSignal} signal
 * @param {() => boolean} [evenHidden]
 */
export async function poll(work, pauseMs, signal, evenHidden) {
  let failed = false;
  while (!signal.aborted) {
    try {
      if (!document.hidden || evenHidden?.()) await work();
      if (failed) report(null);
      failed = false;
    } catch (error) {
      if (signal.aborted) return;
      report(error);
      if (error instanceof Refused && (error.code === "unauthorized" || fromLink("ticket"))) {
        return error;
      }
      failed = true;
    }
    await new Promise((resolve) => setTimeout(resolve, failed ? 2000 : pauseMs));
  }
}
