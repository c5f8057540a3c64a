// Follows one upload, to say whether the page took the files.

import { tell } from "../link.js";
import { Detached, elementOf } from "../core/handles.js";
import { Reaction } from "./reaction.js";

/** @type {{reaction: Reaction, element: Element, given: File[], dragOver?: Event} | null} */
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
