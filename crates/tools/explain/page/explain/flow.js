// The control-flow graph of the final code.

import { classes, clipped, counted, greatest, svg, words } from "../elements.js";
import { assemblyPane } from "./assembly.js";
import { CHARACTER, Figure } from "./figure.js";
import { adjacent, edgesAmong, layOut } from "./layers.js";
import { legend, pane, sideBySide } from "./panes.js";
import { blockName, oneLine } from "./selection.js";

/** @import { Edge } from "./layers.js" */
/** @import { Study } from "./selection.js" */

const MOST_BLOCKS = 20;
/** A block's box has room for this many lines of code, of this many characters. */
const BLOCK_TEXT = { lines: 4, length: 26 };
const LINE_HEIGHT = 15;

/** @param {Study} study */
export function flowView(study) {
  const { blocks } = study.first;
  const figure = new Figure(study, "Control-flow graph");
  const all = blocks.flatMap((block, from) => [...new Set(block.successors)].map((to) => ({ from, to })));
  const hottest = greatest(blocks, (block) => block.runs ?? 0);
  const key = legend("");
  const update = () => {
    const nodes = blocks.length > MOST_BLOCKS ? neighbourhood(study.block, all) : [...blocks.keys()];
    const edges = edgesAmong(nodes, all);
    const hidden = (/** @type {number} */ node) => adjacent(node, all).length - adjacent(node, edges).length;
    const texts = Object.fromEntries(nodes.map((node) => [node, blockText(study.first, node, hidden(node))]));
    const { width, height, boxes, arrows } = layOut(nodes, edges, (node) => [
      greatest(texts[node], (line) => line.length) * CHARACTER + 16,
      texts[node].length * LINE_HEIGHT + 14,
    ]);
    const shapes = nodes.map((node) =>
      blockShape(figure, node, boxes[node], texts[node], (blocks[node].runs ?? 0) / (hottest || 1)),
    );
    const extent =
      nodes.length < blocks.length
        ? `The ${nodes.length} of ${blocks.length} blocks nearest to ${blockName(study.first, study.block)}; select another to move.`
        : `${counted(blocks.length, "block")}.`;
    key.textContent = `${extent} A dashed edge goes back up.`;
    // The graph gets the room that the legend leaves.
    figure.draw(width, height, [...arrows, ...shapes]);
  };
  const root = pane("Control flow", [figure.zoom.root], figure.root, key);
  return sideBySide("control-flow", [{ root, update }, assemblyPane(study)], [2, 1]);
}

/** The blocks nearest to `start`, in the order of the code. @param {number} start @param {Edge[]} edges */
function neighbourhood(start, edges) {
  const found = new Set([start]);
  for (const node of found) {
    for (const other of adjacent(node, edges)) if (found.size < MOST_BLOCKS) found.add(other);
  }
  return [...found].sort((a, b) => a - b);
}

/** @param {Chapter} chapter @param {number} index @param {number} hidden How many of its edges are not drawn. */
function blockText(chapter, index, hidden) {
  const { runs, instructions } = chapter.blocks[index];
  const code = instructions.map((it) => clipped(oneLine(it), BLOCK_TEXT.length));
  const excess = code.length - BLOCK_TEXT.lines + 1;
  // The branch at the end says most about the edges.
  if (excess > 1) code.splice(BLOCK_TEXT.lines - 2, excess, `… ${excess} more`);
  const title = blockName(chapter, index) + (runs === null ? "" : `, ${counted(runs, "run")}`);
  return [title, ...code, ...(hidden ? [`(${counted(hidden, "edge")} not drawn)`] : [])];
}

/** @param {Figure} figure @param {number} block @param {Box} box @param {string[]} lines @param {number} heat */
function blockShape(figure, block, { x, y, width, height }, lines, heat) {
  const { study } = figure;
  const related = study.first.blocks[block].instructions.some((it) => study.isRelated(it));
  return figure.shape(
    {
      key: block,
      title: lines[0],
      subject: { block },
      style: classes({ selected: block === study.block, related }),
      x,
      y,
    },
    svg("rect", { width, height, rx: 4 }),
    svg("path", { class: "heat", d: `M2 2h${(width - 4) * heat}v${LINE_HEIGHT + 3}H2z` }),
    ...lines.map((line, at) => words(8, at ? 15 + at * LINE_HEIGHT : 12, line, at ? "" : "strong")),
  );
}
