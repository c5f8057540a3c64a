// A logged object as it was at that moment. The browser's own preview has one level, and asking
// later would show it as it has become. DevTools' custom formatters are called in time, and leave
// the console's functions, and so the place of each call, as they are.

import { onLeaving } from "../link.js";
import { defineProperty, getOwnPropertyDescriptor } from "./hooks.js";

const DEEPEST_LOGGED = 6;
const LONGEST_LOGGED = 2000;
const { keys: ownKeys, getPrototypeOf } = Object;
const { isArray } = Array;
const { stringify: quote } = JSON;
const native = { Error, Node, Date, RegExp, Map, Set, URL };

/** It calls no getter of the page's. @param {object} root */
function loggedText(root) {
  let text = "";
  /** @type {object[]} */
  const path = [];
  /** @type {(open: string, items: Iterable<any>, close: string, each: (item: any) => void) => void} */
  const list = (open, items, close, each) => {
    let count = 0;
    text += open;
    for (const item of items) {
      if (count++) text += ", ";
      if (text.length > LONGEST_LOGGED || path.length > DEEPEST_LOGGED) {
        text += "…";
        break;
      }
      each(item);
    }
    text += close;
  };
  /** @param {any} value */
  const write = (value) => {
    if (typeof value === "string") text += quote(value.slice(0, LONGEST_LOGGED));
    else if (typeof value === "function") text += "function";
    else if (typeof value !== "object" || !value) text += String(value);
    else if (path.includes(value)) text += "[circular]";
    else if (value instanceof native.Node) text += `<${value.nodeName.toLowerCase()}>`;
    else if (value instanceof native.Date) text += value.toJSON();
    else if (value instanceof native.RegExp || value instanceof native.URL) text += value;
    else {
      path.push(value);
      writeInside(value);
      path.pop();
    }
  };
  /** @param {any} value */
  const writeInside = (value) => {
    if (isArray(value) || ArrayBuffer.isView(value))
      return list("[", /** @type {any[]} */ (value), "]", write);
    if (value instanceof native.Set) return list("Set {", value, "}", write);
    if (value instanceof native.Map)
      return list(
        "Map {",
        value,
        "}",
        ([key, item]) => (write(key), (text += " => "), write(item)),
      );
    const isError = value instanceof native.Error;
    const name = isError ? `${value}` : (getPrototypeOf(value)?.constructor?.name ?? "Object");
    const keys = [...ownKeys(value), ...(isError && "cause" in value ? ["cause"] : [])];
    if (isError && !keys.length) return void (text += name);
    return list(name === "Object" ? "{" : `${name} {`, new native.Set(keys), "}", (key) => {
      const property = getOwnPropertyDescriptor(value, key);
      text += `${key}: `;
      if (property?.get) text += "(getter)";
      else write(property?.value);
    });
  };
  write(root);
  return text;
}

export function formatLoggedValues() {
  const formatter = {
    /** @param {any} value */
    header(value) {
      try {
        // The browser's own objects, such as an event, have their values in getters.
        const isNative = value[Symbol.toStringTag] && ownKeys(value).length < 2;
        const isOurs = !isNative || value instanceof native.Map || value instanceof native.Set;
        return isOurs ? ["span", { logged: loggedText(value) }] : null;
      } catch {
        return null;
      }
    },
    hasBody: () => false,
  };
  const scope = /** @type {any} */ (globalThis);
  if (scope.devtoolsFormatters) return;
  defineProperty(scope, "devtoolsFormatters", {
    value: [formatter],
    writable: true,
    configurable: true,
  });
  onLeaving(() => delete scope.devtoolsFormatters);
}
