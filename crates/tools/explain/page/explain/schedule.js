// One block's order: what limits it, and its dependence graph beside its pipeline chart.

import { counted, html, menu } from "../elements.js";
import { CHARACTER, Figure, windowStart } from "./figure.js";
import { edgesAmong, layOut } from "./layers.js";
import { limitOf } from "./limit.js";
import { legend, pane, sideBySide } from "./panes.js";
import { drawPipeline } from "./pipeline.js";
import { blockName, oneLine } from "./selection.js";

/** @import { Edge } from "./layers.js" */
/** @import { Study } from "./selection.js" */

const MOST_INSTRUCTIONS = 28;
/** The characters of an instruction that fit in its box. */
const INSTRUCTION_LENGTH = 24;

/** @param {Study} study */
export function scheduleView(study) {
  const { blocks } = study.first;
  const [graph, chart] = ["Dependence graph", "Pipeline chart"].map((name) => new Figure(study, name));
  const names = blocks.map(({ instructions, runs }, at) =>
    [blockName(study.first, at), counted(instructions.length, "instruction"), runs !== null && counted(runs, "run")]
      .filter(Boolean)
      .join(", "),
  );
  const picker = menu("Block", names, (block) => study.select({ block }));
  const { pipes } = study.contents.builds[0];
  const limit = html("p", { class: "caption limit-text", role: "status" });
  const key = legend("");
  const chartKey = legend("A line ends where every unit can use the result.");
  const parts = sideBySide(
    "schedule",
    [
      {
        root: pane("Dependences", [picker.root, graph.zoom.root], graph.root, key),
        update: () => drawDependences(graph, key, blocks[study.block]),
      },
      {
        root: pane("Pipeline", [chart.zoom.root], chart.root, chartKey),
        update: () => drawPipeline(chart, blocks[study.block], pipes),
      },
    ],
    [3, 2],
  );
  const update = () => {
    picker.select.selectedIndex = study.block;
    limit.textContent = limitOf(study.first, study.block, pipes);
    parts.update();
  };
  return { root: html("div", { class: "rows" }, limit, parts.root), update };
}

/** @param {Figure} figure @param {HTMLElement} key The legend. @param {Block} block */
function drawDependences(figure, key, block) {
  const { instructions, critical_path: path } = block;
  const { study } = figure;
  if (instructions.length === 0) {
    key.textContent = "";
    return figure.draw(0, 0, []);
  }
  const byId = Object.fromEntries(instructions.map((it) => [it.id, it]));
  const chosen = instructions.find((it) => study.isSelected(it.id)) ?? instructions.find((it) => study.isRelated(it));
  // A stretch of the order keeps its part of the critical path in one piece.
  const first = windowStart(chosen ? instructions.indexOf(chosen) : 0, MOST_INSTRUCTIONS, instructions.length);
  const nodes = instructions.slice(first, first + MOST_INSTRUCTIONS).map((it) => it.id);
  const extent =
    nodes.length < instructions.length
      ? `Instructions ${first + 1} to ${first + nodes.length}; select another to move. `
      : "";
  key.textContent = `${extent}Bold: the critical path. Numbers: latencies. Dashed: order only.`;
  const edges = edgesAmong(nodes, dependenceEdges(block));
  const size = (/** @type {number} */ id) => [
    Math.min(oneLine(byId[id]).length, INSTRUCTION_LENGTH) * CHARACTER + 12,
    22,
  ];
  const { width, height, boxes, arrows } = layOut(nodes, edges, size);
  figure.draw(width, height, [
    ...arrows,
    ...nodes.map((id) => figure.instruction(byId[id], boxes[id], path.includes(id))),
  ]);
}

/** The edges of a block, less those that a path through other instructions implies. @param {Block} block */
function dependenceEdges({ instructions, critical_path: path }) {
  /** For each instruction, the longest path to it from each earlier one. @type {Record<number, Map<number, number>>} */
  const distances = {};
  /** @type {Edge[]} */
  const edges = [];
  for (const { id, dependences } of instructions) {
    /** @type {Map<number, number>} */
    const longest = new Map();
    for (const { on, latency } of dependences) {
      for (const [from, distance] of distances[on])
        longest.set(from, Math.max(longest.get(from) ?? 0, distance + latency));
    }
    for (const { on, latency } of dependences) {
      const isCritical = path[path.indexOf(id) - 1] === on;
      if (!isCritical && (longest.get(on) ?? -1) >= latency) continue;
      longest.set(on, latency);
      const style = `${isCritical ? "critical" : ""} ${latency ? "" : "order"}`;
      edges.push({ from: on, to: id, style, label: latency ? String(latency) : undefined });
    }
    distances[id] = longest;
  }
  return edges;
}
