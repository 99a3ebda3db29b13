// Syntax colouring for the editors.

import { cppLanguage } from "@codemirror/lang-cpp";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

/** Assembly and machine IR, which have the same kinds of word. */
const machine = StreamLanguage.define({
  startState: () => ({ hasOperation: false }),
  token(stream, state) {
    if (stream.sol()) state.hasOperation = false;
    if (stream.eatSpace()) return null;
    if (stream.match(/^(#|\/\/).*/)) return "comment";
    if (stream.match(/^"([^"\\]|\\.)*"?/)) return "string";
    if (stream.match(/^[\w.$]+:/)) return "labelName";
    if (stream.match(/^-?\d\w*/)) return "number";
    // In machine IR the results come before the operation.
    if (stream.match(/^[%@][\w.]+/) || (stream.match(/^[^=#]*=/, false) && stream.match(/^[\w.$]+/))) return null;
    if (!stream.match(/^[\w.$]+/)) {
      stream.next();
      return null;
    }
    const isOperation = !state.hasOperation;
    state.hasOperation = true;
    if (!isOperation) return null;
    return stream.current().startsWith(".") ? "meta" : "keyword";
  },
});

const style = HighlightStyle.define([
  { tag: [tags.keyword, tags.standard(tags.typeName)], color: "var(--accent)" },
  { tag: [tags.comment, tags.meta, tags.processingInstruction], color: "var(--faint)" },
  { tag: [tags.string, tags.character, tags.number], color: "var(--literal)" },
  { tag: tags.labelName, fontWeight: "bold" },
]);

/** @param {string} language */
export function syntax(language) {
  return [language === "c" ? cppLanguage : machine, syntaxHighlighting(style)];
}
