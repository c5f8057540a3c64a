// Files that a page shows or asks for by ways that the browser's protocol cannot answer: PDFs at
// blob: addresses become downloads, the File System Access pickers a file input, and print() a PDF.

import { hear, listen, tell } from "../link.js";
import { cause, hold } from "./cause.js";
import { hook, invoke, startTimer } from "./hooks.js";

const MOST_PDFS = 20;
const { createObjectURL: addressOfBlob, revokeObjectURL: forgetAddress } = URL;
const { click: nativeClick } = HTMLElement.prototype;
const BLOB_ADDRESS_MS = 60_000;

/** @type {Map<string, WeakRef<Blob>>} */
const pdfsByAddress = new Map();

/**
 * @param {Blob | string} content a blob, or the address of one
 * @param {string} name
 */
function saveAsDownload(content, name) {
  const link = document.createElement("a");
  link.href = typeof content === "string" ? content : addressOfBlob(content);
  link.download = name;
  invoke(nativeClick, link, []);
  if (typeof content !== "string") startTimer(() => forgetAddress(link.href), BLOB_ADDRESS_MS);
}

/**
 * Returns whether the address was that of a PDF which this page made.
 * @param {unknown} url
 */
function savePdf(url) {
  const [address] = typeof url === "string" || url instanceof URL ? `${url}`.split("#") : [""];
  if (!pdfsByAddress.has(address)) return false;
  const blob = pdfsByAddress.get(address)?.deref();
  saveAsDownload(blob ?? address, blob instanceof File ? blob.name : "document.pdf");
  return true;
}

/** Stands for the tab that was asked for, since null would tell the page that it was blocked. */
function closedWindow() {
  const frame = document.documentElement.appendChild(document.createElement("iframe"));
  const { contentWindow } = frame;
  frame.remove();
  return contentWindow;
}

/** @param {unknown} element */
function savePdfOfLink(element) {
  if (
    !pdfsByAddress.size ||
    !(element instanceof HTMLAnchorElement) ||
    element.hasAttribute("download")
  )
    return false;
  return /^(_blank|_top|_self|)$/.test(element.target) && savePdf(element.href);
}

export function downloadBlobPdfs() {
  hook(URL, "createObjectURL", (original, self, args) => {
    const address = invoke(original, self, args);
    if (/^application\/pdf\b/.test(args[0].type)) {
      pdfsByAddress.set(address, new WeakRef(args[0]));
      if (pdfsByAddress.size > MOST_PDFS) pdfsByAddress.delete([...pdfsByAddress.keys()][0]);
    }
    return address;
  });
  hook(window, "open", (original, self, args) =>
    savePdf(args[0]) ? closedWindow() : invoke(original, self, args),
  );
  hook(HTMLElement.prototype, "click", (original, self, args) =>
    self?.isConnected || !savePdfOfLink(self) ? invoke(original, self, args) : undefined,
  );
  listen(window, "click", (event) => {
    if (pdfsByAddress.size && !event.defaultPrevented && event.composedPath().some(savePdfOfLink))
      event.preventDefault();
  });
  // A frame may show a PDF, so only the tab's own address is held back.
  const { navigation } = /** @type {any} */ (window);
  if (navigation && window === top) {
    listen(navigation, "navigate", (event) => {
      const { url } = event.destination;
      if (
        event.downloadRequest !== null ||
        !event.cancelable ||
        !pdfsByAddress.has(url.split("#")[0])
      )
        return;
      event.preventDefault();
      const release = hold(cause(), "a download");
      startTimer(() => [savePdf(url), release()]);
    });
  }
  hear("save-pdf", savePdf);
}

/**
 * What is written to it becomes a download, so the file that it came from never changes.
 * @param {File} file
 */
function handleFor(file) {
  const createWritable = async ({ keepExistingData = false } = {}) => {
    let [content, position] = [keepExistingData ? file.slice() : new Blob(), 0];
    const padded = (/** @type {number} */ size) =>
      new Blob([content.slice(0, size), new Uint8Array(Math.max(0, size - content.size))]);
    const write = async (/** @type {any} */ chunk) => {
      const order = chunk instanceof Blob || !chunk?.type ? { type: "write", data: chunk } : chunk;
      position = order.position ?? position;
      if (order.type === "truncate")
        [content, position] = [padded(order.size), Math.min(position, order.size)];
      if (order.type !== "write") return;
      const data = new Blob([order.data]);
      content = new Blob([padded(position), data, content.slice((position += data.size))]);
    };
    const close = () => saveAsDownload((file = new File([content], file.name)), file.name);
    return Object.assign(new WritableStream({ write, close }), {
      write,
      seek: (/** @type {number} */ to) => write({ type: "seek", position: to }),
      truncate: (/** @type {number} */ size) => write({ type: "truncate", size }),
    });
  };
  const granted = async () => "granted";
  const handle = {
    kind: "file",
    name: file.name,
    getFile: async () => file,
    createWritable,
    queryPermission: granted,
    requestPermission: granted,
    isSameEntry: async (/** @type {unknown} */ other) => other === handle,
  };
  return Object.setPrototypeOf(handle, FileSystemFileHandle.prototype);
}

/** Kept, or the browser would collect it while its chooser is open. @type {HTMLInputElement | null} */
let pickerInput = null;

/** @param {{multiple?: boolean, types?: {accept?: Record<string, string | string[]>}[]}} options */
function pickThroughInput({ multiple = false, types = [] }) {
  const input = (pickerInput = document.createElement("input"));
  const accept = types.flatMap((type) => Object.entries(type.accept ?? {}).flat(2)).join(",");
  Object.assign(pickerInput, { type: "file", multiple, accept });
  return new Promise((resolve, reject) => {
    listen(input, "change", () => resolve([...(input.files ?? [])].map(handleFor)));
    listen(input, "cancel", () =>
      reject(new DOMException("The user aborted a request.", "AbortError")),
    );
    invoke(nativeClick, input, []);
  });
}

/** A person's own click, which no action caused, still gets the browser's picker. */
export function answerFilePickers() {
  hook(window, "showOpenFilePicker", (original, self, args) =>
    cause() ? pickThroughInput(args[0] ?? {}) : invoke(original, self, args),
  );
  hook(window, "showSaveFilePicker", (original, self, args) =>
    cause()
      ? Promise.resolve(handleFor(new File([], args[0]?.suggestedName || "download")))
      : invoke(original, self, args),
  );
}

/**
 * The browser's print dialog would block the page. A person's own click still gets it.
 * @param {boolean} headless
 */
export function reportPrinting(headless) {
  hook(window, "print", (original, self, args) => {
    if (!headless && !cause(true)) return invoke(original, self, args);
    dispatchEvent(new Event("beforeprint"));
    tell("print");
    return void dispatchEvent(new Event("afterprint"));
  });
}
