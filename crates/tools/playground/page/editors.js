// The editor of the source, and the listing of its assembly. Each follows the other's cursor.

import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { annotated, Layer, margin, showCosts, styled, tint } from "./layers.js";
import { syntax } from "./syntax.js";

/** @import { Annotation, Compiled, Cost } from "./model" */

/** @param {EditorState} state */
function cursorLine(state) {
  return state.doc.lineAt(state.selection.main.head).number;
}

/** @param {EditorView} view @param {number} line */
function reveal(view, line) {
  if (line < 1 || line > view.state.doc.lines) return;
  view.dispatch({ effects: EditorView.scrollIntoView(view.state.doc.line(line).from, { yMargin: 60 }) });
}

export class Editors {
  #edited;
  #language = new Compartment();
  #tints = new Layer(true);
  #diagnostics = new Layer(true);
  #findings = new Layer(false);
  #current = new Layer(false);
  /** @type {Compiled["lines"]} */
  #lines = [];
  /** @type {EditorState | undefined} */
  #own;
  #showsOwn = false;
  source = new EditorView();
  assembly = new EditorView();

  /** @param {(source: string) => void} edited */
  constructor(edited) {
    this.#edited = edited;
    const follow = EditorView.updateListener.of(({ selectionSet, state }) => {
      const line = selectionSet && this.#lines[cursorLine(state) - 1]?.source;
      if (line) this.point(line, this.source);
    });
    const attributes = EditorView.contentAttributes.of({ "aria-label": "Assembly" });
    const layers = [this.#tints.extension, this.#current.extension];
    const extensions = [
      EditorState.readOnly.of(true),
      keymap.of(defaultKeymap),
      syntax("s"),
      layers,
      attributes,
      follow,
    ];
    this.assembly.setState(EditorState.create({ extensions }));
  }

  /**
   * Opens another document. The visitor's own keeps its history of edits while a link is on show.
   * @param {string} text @param {string} language @param {boolean} isOwn
   */
  open(text, language, isOwn) {
    if (this.#showsOwn) this.#own = this.source.state;
    this.#showsOwn = isOwn;
    if (isOwn && this.#own) {
      this.source.setState(this.#own);
      this.setLanguage(language);
      return this.replace(text);
    }
    const listen = EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
      if (docChanged) this.#edited(state.doc.toString());
      else if (selectionSet) this.point(cursorLine(state), this.assembly);
    });
    // The page has its own use for Ctrl+Enter.
    const keys = [...defaultKeymap.filter((it) => it.key !== "Mod-Enter"), ...historyKeymap, indentWithTab];
    const extensions = [
      [margin, lineNumbers(), history(), keymap.of(keys), indentUnit.of("    "), indentOnInput(), bracketMatching()],
      [this.#tints, this.#diagnostics, this.#findings, this.#current].map((layer) => layer.extension),
      EditorView.contentAttributes.of({ "aria-label": "Source" }),
      EditorView.lineWrapping,
      this.#language.of(syntax(language)),
      listen,
    ];
    this.source.setState(EditorState.create({ doc: text.replace(/^\uFEFF/, ""), extensions }));
  }

  /** Changes the text, as an edit that can be undone. @param {string} insert */
  replace(insert) {
    const { doc } = this.source.state;
    if (doc.toString() === insert) return;
    this.source.dispatch({ changes: { from: 0, to: doc.length, insert }, annotations: isolateHistory.of("full") });
  }

  /** The assembly is no longer that of the source, so its lines lead nowhere. */
  unlink() {
    this.#lines = [];
  }

  get line() {
    return cursorLine(this.source.state);
  }

  /** @param {string} language */
  setLanguage(language) {
    this.source.dispatch({ effects: this.#language.reconfigure(syntax(language)) });
  }

  /** Marks a source `line` and its instructions, and scrolls `view` there. @param {number} line @param {EditorView} view */
  point(line, view) {
    const numbers = this.#lines.flatMap((it, index) => (it.source === line ? [index + 1] : []));
    const marks = numbers.flatMap((number) => styled(this.assembly.state.doc, number, "current"));
    this.#current.show(this.source, styled(this.source.state.doc, line, "current"));
    this.#current.show(this.assembly, marks);
    reveal(view, view === this.source ? line : (numbers[0] ?? 0));
  }

  /** @param {Compiled["lines"]} lines */
  showAssembly(lines) {
    this.#lines = lines;
    const { scrollTop } = this.assembly.scrollDOM;
    const insert = lines.map((it) => it.text).join("\n");
    this.assembly.dispatch({ changes: { from: 0, to: this.assembly.state.doc.length, insert } });
    const [listing, source] = [this.assembly.state.doc, this.source.state.doc];
    const tints = lines.flatMap((it, index) => (it.source ? styled(listing, index + 1, tint(it.source)) : []));
    this.#tints.show(this.assembly, tints);
    const sources = [...new Set(lines.map((it) => it.source ?? 0))].flatMap((line) => styled(source, line, tint(line)));
    this.#tints.show(this.source, sources);
    this.assembly.scrollDOM.scrollTop = scrollTop;
  }

  /** @param {Annotation[]} annotations */
  showDiagnostics(annotations) {
    this.#diagnostics.show(this.source, annotated(this.source.state.doc, annotations, false));
  }

  /** What a run has shown, until the next edit. @param {Annotation[]} annotations @param {Cost[]} costs */
  showFindings(annotations, costs = []) {
    this.#findings.show(this.source, annotated(this.source.state.doc, annotations, true));
    showCosts(this.source, costs);
    reveal(this.source, annotations[0]?.line ?? 0);
  }
}
