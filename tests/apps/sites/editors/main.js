// Each editor starts with more lines than it draws. `texts` reads them through their own APIs.
import { basicSetup, EditorView } from "codemirror";
import CodeMirror from "codemirror5";
import "codemirror5/addon/edit/closebrackets.js";
import "codemirror5/lib/codemirror.css";
import IMask from "imask";
import * as monaco from "monaco-editor";
import MonacoWorker from "monaco-editor/editor/editor.worker.js?worker";
import { exampleSetup } from "prosemirror-example-setup";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView as ProseView } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";

const byId = (id) => document.getElementById(id);
const old = Array.from({ length: 500 }, (_, i) => `old line ${i}`).join("\n");

window.MonacoEnvironment = { getWorker: () => new MonacoWorker() };
const code = monaco.editor.create(byId("monaco"), {
  value: old,
  language: "rust",
  theme: "vs-dark",
  // Monaco takes its keys through an EditContext, or else through a hidden textarea.
  editContext: !location.search.includes("textarea"),
});

const six = new EditorView({ doc: old, extensions: basicSetup, parent: byId("cm6") });

byId("cm5").value = old;
const five = CodeMirror.fromTextArea(byId("cm5"), { lineNumbers: true, autoCloseBrackets: true });
five.setSize(null, 120);

const paragraph = (text) => schema.node("paragraph", null, schema.text(text));
const doc = schema.node("doc", null, ["old one", "old two"].map(paragraph));
const plugins = exampleSetup({ schema, menuBar: false });
const prose = new ProseView(byId("prose"), { state: EditorState.create({ doc, plugins }) });

const phone = IMask(byId("phone"), { mask: "+{1} (000) 000-0000" });
const price = IMask(byId("price"), { mask: Number, radix: ".", thousandsSeparator: "," });

window.texts = () => ({
  monaco: code.getValue(),
  cm6: six.state.doc.toString(),
  cm5: five.getValue(),
  prose: prose.state.doc.textBetween(0, prose.state.doc.content.size, "\n"),
  phone: phone.value,
  price: price.value,
});
window.lock = () => code.updateOptions({ readOnly: true });
