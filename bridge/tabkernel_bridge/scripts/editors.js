// Code editors draw only the lines in view, so the DOM cannot hold their text. This table is all
// that we know of their own APIs. It only reads, and runs in the page's world.

import { hear, hearNode, tell, tellNode } from "./link.js";

/** @type {Record<string, (root: any) => unknown>} by the CSS of the editor's root */
const TEXT_OF_EDITOR = {
  ".monaco-editor": (root) =>
    /** @type {any} */ (globalThis).monaco.editor
      .getEditors()
      .find((/** @type {any} */ editor) => editor.getDomNode() === root)
      .getValue(),
  ".CodeMirror": (root) => root.CodeMirror.getValue(),
  ".cm-editor"(root) {
    const { cmView, cmTile } = root.querySelector(".cm-content");
    return `${(cmView ?? cmTile).view.state.doc}`;
  },
  ".ace_editor": (root) => root.env.editor.getValue(),
};
export const CODE_EDITORS = Object.keys(TEXT_OF_EDITOR).join();

/** @type {string | null} */
let editorAnswer = null;

export function answerForEditors() {
  hearNode("editor-text?", (root) => {
    for (const css in TEXT_OF_EDITOR) {
      try {
        const text = root.matches(css) && TEXT_OF_EDITOR[css](root);
        if (typeof text === "string") tell("editor-text", text);
      } catch {
        // A bundler has hidden the API. The session then has the editor copy its text.
      }
    }
  });
}

export function listenToEditors() {
  hear("editor-text", (text) => void (editorAnswer = text));
}

/**
 * @param {Element} root
 * @returns {string | null}
 */
export function editorText(root) {
  editorAnswer = null;
  tellNode("editor-text?", root);
  return editorAnswer;
}
