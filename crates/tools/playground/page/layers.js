// What is drawn over an editor's text: colours by line, annotations, and costs in the margin.

import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutter, WidgetType } from "@codemirror/view";
import { grouped, html, PALETTE } from "../../explain/page/elements.js";

/** @import { Range, Text } from "@codemirror/state" */
/** @import { DecorationSet } from "@codemirror/view" */
/** @import { Annotation, Cost } from "./model" */

/** Decorations that are replaced as a whole. An edit moves them with the text, or else clears them. */
export class Layer {
  /** @type {import("@codemirror/state").StateEffectType<DecorationSet>} */
  #replace = StateEffect.define();

  /** @param {boolean} outlastsEdits */
  constructor(outlastsEdits) {
    this.extension = StateField.define({
      create: () => Decoration.none,
      update: (old, { effects, docChanged, changes }) => {
        const effect = effects.find((it) => it.is(this.#replace));
        if (effect) return /** @type {DecorationSet} */ (effect.value);
        return docChanged && !outlastsEdits ? Decoration.none : old.map(changes);
      },
      provide: (field) => EditorView.decorations.from(field),
    });
  }

  /** @param {EditorView} view @param {Range<Decoration>[]} ranges */
  show(view, ranges) {
    view.dispatch({ effects: this.#replace.of(Decoration.set(ranges, true)) });
  }
}

/** Gives a `style` to a line, if there is such a line. @param {Text} text @param {number} line @param {string} style */
export function styled(text, line, style) {
  return line >= 1 && line <= text.lines ? [Decoration.line({ class: style }).range(text.line(line).from)] : [];
}

/** The style that a source line and its instructions share. @param {number} line */
export function tint(line) {
  return `tinted colour-${line % PALETTE}`;
}

class Remark extends WidgetType {
  /** @param {Annotation} annotation @param {boolean} isBelow */
  constructor(annotation, isBelow) {
    super();
    this.annotation = annotation;
    this.isBelow = isBelow;
  }

  toDOM() {
    const { kind, text } = this.annotation;
    return html(this.isBelow ? "div" : "span", { class: `annotation is-${kind}` }, text);
  }
}

/**
 * Underlines each annotation's place and shows its text. Beside the line, that moves nothing while one types.
 * @param {Text} text @param {Annotation[]} annotations @param {boolean} isBelow
 */
export function annotated(text, annotations, isBelow) {
  const ranges = [];
  for (const annotation of annotations.filter((it) => it.line >= 1)) {
    const line = text.line(Math.min(annotation.line, text.lines));
    // mcc counts characters, and JavaScript counts some of those twice.
    const offset = (/** @type {number} */ count) => line.from + [...line.text].slice(0, count).join("").length;
    const start = (annotation.column ?? 1) - 1;
    const [from, to] = [offset(start), offset(start + (annotation.length ?? 0))];
    if (from < to) ranges.push(Decoration.mark({ class: `underlined is-${annotation.kind}` }).range(from, to));
    ranges.push(Decoration.widget({ widget: new Remark(annotation, isBelow), block: isBelow, side: 1 }).range(line.to));
  }
  return ranges;
}

class CostMarker extends GutterMarker {
  /** @param {Cost} cost @param {number} share */
  constructor(cost, share) {
    super();
    this.cost = cost;
    this.share = share;
  }

  toDOM() {
    const { cycles, misses } = this.cost;
    const title = `${grouped(cycles)} cycles and ${grouped(misses)} cache misses, without callees`;
    const parts = [html("span", { class: "cycles" }, grouped(cycles))];
    parts.push(html("span", { class: "misses" }, misses > 0 && grouped(misses)));
    return html("div", { class: "cost", title, style: `--share: ${Math.round(100 * this.share)}%` }, ...parts);
  }
}

/** @type {import("@codemirror/state").StateEffectType<RangeSet<GutterMarker>>} */
const replaceCosts = StateEffect.define();

const costs = StateField.define({
  create: () => /** @type {RangeSet<GutterMarker>} */ (RangeSet.empty),
  update: (old, { effects, docChanged }) =>
    effects.find((it) => it.is(replaceCosts))?.value ?? (docChanged ? RangeSet.empty : old),
});

export const margin = [costs, gutter({ class: "costs", markers: (view) => view.state.field(costs) })];

/** @param {EditorView} view @param {Cost[]} lines */
export function showCosts(view, lines) {
  const text = view.state.doc;
  const most = lines.reduce((cycles, it) => Math.max(cycles, it.cycles), 1);
  const shown = lines.filter((it) => it.line <= text.lines);
  const markers = shown.map((it) => new CostMarker(it, it.cycles / most).range(text.line(it.line).from));
  view.dispatch({ effects: replaceCosts.of(RangeSet.of(markers, true)) });
}
