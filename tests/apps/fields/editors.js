// Editors that come only as modules. The URL's fragment chooses one.
import { python } from "@codemirror/lang-python";
import { registerRichText } from "@lexical/rich-text";
import { EditorView, basicSetup } from "codemirror";
import { $getRoot, createEditor } from "lexical";
import Quill from "quill";

const parent = document.getElementById("app");
({
  codemirror() {
    const looks = [EditorView.theme({ "&": { height: "200px" } }), EditorView.contentAttributes.of({ "aria-label": "Field" })];
    const view = new EditorView({ parent, doc: "old = 1\n".repeat(300), extensions: [basicSetup, python(), looks] });
    window.held = () => `${view.state.doc}`;
  },
  lexical() {
    Object.assign(parent, { contentEditable: true, role: "textbox", ariaLabel: "Field" });
    const editor = createEditor();
    editor.setRootElement(parent);
    registerRichText(editor);
    window.held = () => editor.read(() => $getRoot().getChildren().map((each) => each.getTextContent()).join("\n"));
  },
  quill() {
    parent.innerHTML = "<p>Old text</p><p>More</p>";
    parent.insertAdjacentHTML("beforebegin", "<label>Field</label>");
    const quill = new Quill(parent);
    window.held = () => quill.getText().trimEnd();
  },
})[location.hash.slice(1)]();
