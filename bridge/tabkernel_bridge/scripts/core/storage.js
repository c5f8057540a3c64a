// Web storage and IndexedDB, which our world shares with the page.

import { plain } from "../plain.js";
import { Refusal } from "./dom.js";

/** @param {string} name */
function storageArea(name) {
  return name === "local" ? localStorage : sessionStorage;
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @param {string} kind
 * @param {string} name
 * @param {(string | undefined)[]} names
 */
function insistOn(kind, name, names) {
  if (names.includes(name)) return;
  throw new Refusal(
    `There is no ${kind} "${name}". The choices are: ${names.join(", ") || "none"}.`,
  );
}

/**
 * Opening one that does not exist would create it.
 * @template T
 * @param {string} name
 * @param {(database: IDBDatabase) => T | Promise<T>} work
 */
async function inDatabase(name, work) {
  insistOn(
    "database",
    name,
    (await indexedDB.databases()).map((each) => each.name),
  );
  const database = await resultOf(indexedDB.open(name));
  try {
    return await work(database);
  } finally {
    database.close();
  }
}

/**
 * @param {IDBDatabase} database
 * @param {string} name
 * @param {IDBTransactionMode} mode
 */
function storeOf(database, name, mode) {
  insistOn("store", name, [...database.objectStoreNames]);
  return database.transaction(name, mode).objectStore(name);
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const STORAGE = {
  // These two are for the blank tab through which the clipboard is reached.
  showSelected(value) {
    const field = Object.assign(document.createElement("textarea"), { value });
    document.documentElement.append(field);
    field.select();
  },
  shownText: () => document.querySelector("textarea")?.value,
  readStorage(name, key) {
    const area = storageArea(name);
    if (key !== null) return area.getItem(key);
    const keys = Array.from({ length: area.length }, (_, index) => area.key(index) ?? "");
    return Object.fromEntries(keys.map((each) => [each, area.getItem(each)]));
  },
  writeStorage(name, key, value) {
    storageArea(name).setItem(key, value);
    return storageArea(name).length;
  },
  clearStorage(name) {
    const { length } = storageArea(name);
    storageArea(name).clear();
    return length;
  },
  databases: async () =>
    Promise.all(
      (await indexedDB.databases()).map(({ name = "", version }) =>
        inDatabase(name, (database) => ({ name, version, stores: [...database.objectStoreNames] })),
      ),
    ),
  queryStore: (name, storeName, limit, skip) =>
    inDatabase(name, async (database) => {
      const store = storeOf(database, storeName, "readonly");
      const total = await resultOf(store.count());
      const request = store.openCursor();
      let cursor = await resultOf(request);
      if (cursor && skip) {
        cursor.advance(skip);
        cursor = await resultOf(request);
      }
      const records = [];
      for (; cursor && records.length < limit; cursor = await resultOf(request)) {
        records.push({ key: plain(cursor.key), value: plain(cursor.value, 30, 100_000) });
        cursor.continue();
      }
      return { records, total, has_more: cursor !== null };
    }),
  clearDatabase: (name, only) =>
    inDatabase(name, async (database) => {
      const names = only === null ? [...database.objectStoreNames] : [only];
      for (const each of names) await resultOf(storeOf(database, each, "readwrite").clear());
      return names;
    }),
};
