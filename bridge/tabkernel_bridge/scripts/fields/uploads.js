// Follows one upload, to say whether the page took the files.

import { tell } from "../link.js";
import { elementAt } from "../core/dom.js";
import { Detached, elementOf } from "../core/handles.js";
import { Reaction } from "./reaction.js";

/** @type {{reaction: Reaction, element: Element, given: File[], dragOver?: Event, dragged?: DataTransfer} | null} */
let runningUpload = null;

/**
 * @param {File} file
 * @param {string} accept
 */
function fitsAccept({ name, type }, accept) {
  const kinds = accept
    .toLowerCase()
    .split(/\s*,\s*/)
    .map((kind) => kind.trim())
    .filter((kind) => /^\.|\//.test(kind));
  const fitsKind = (/** @type {string} */ kind) =>
    kind.startsWith(".")
      ? name.toLowerCase().endsWith(kind)
      : kind === "*/*" || kind === type || kind === type.replace(/\/.*/, "/*");
  return !kinds.length || kinds.some(fitsKind);
}

/** @param {Element} element a file input, which need not be in the document, or a drop zone */
export function watchUpload(element) {
  runningUpload?.reaction.end();
  const upload = (runningUpload = {
    reaction: new Reaction(),
    element,
    given: /** @type {File[]} */ ([]),
  });
  // The page may empty the input as soon as it hears of the change.
  upload.reaction.on(element, "input", () => (upload.given = heldFiles(element)));
  return upload;
}

/** @param {Element} element */
function heldFiles(element) {
  return element instanceof HTMLInputElement ? [...(element.files ?? [])] : [];
}

function theUpload() {
  if (!runningUpload) throw new Detached();
  return runningUpload;
}

/** @param {import("../protocol.js").FileContent[]} files */
function transferOf(files) {
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of files) {
    const bytes = /** @type {any} */ (Uint8Array).fromBase64(base64);
    transfer.items.add(new File([bytes], name, { type }));
  }
  return transfer;
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const UPLOADS = {
  savePdf: (url) => tell("save-pdf", url),
  isButton: (handle) => Boolean(elementOf(handle).closest("button, a[href], [role=button]")),
  watchDropZone(handle) {
    const { reaction } = watchUpload(elementOf(handle));
    reaction.on(window, "dragover", (event) => (theUpload().dragOver = event));
    // The browser would open a file that the page does not take.
    reaction.on(window, "drop", (event) => event.preventDefault(), false);
  },
  /** This and `dragFiles` are for a browser that cannot open our files. */
  chooseFiles(files) {
    const input = Object.assign(theUpload().element, { files: transferOf(files).files });
    input.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    input.dispatchEvent(new Event("change", { bubbles: true }));
  },
  dragFiles(step, files) {
    const dataTransfer = (theUpload().dragged ??= transferOf(files));
    const { x, y, width, height } = theUpload().element.getBoundingClientRect();
    const [clientX, clientY] = [x + width / 2, y + height / 2];
    const how = { bubbles: true, cancelable: true, composed: true, dataTransfer, clientX, clientY };
    const type = step === "dragCancel" ? "dragleave" : step.toLowerCase();
    (elementAt(clientX, clientY) ?? theUpload().element).dispatchEvent(new DragEvent(type, how));
  },
  takesDrop: () => Boolean(theUpload().dragOver?.defaultPrevented),
  uploadResult() {
    const { reaction, element, given } = theUpload();
    runningUpload = null;
    reaction.end();
    const accept = element.getAttribute("accept") ?? "";
    return {
      held: heldFiles(element).map(({ name }) => name),
      reacted: reaction.requests > 0 || reaction.hasChangedPage(null),
      accept,
      unfit: given.filter((file) => !fitsAccept(file, accept)).map(({ name }) => name),
    };
  },
};
