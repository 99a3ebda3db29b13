// One block's order: its dependence graph beside its pipeline chart.

import { counted, menu } from "../elements.js";
import { sideBySide } from "./code.js";
import { CHARACTER, Figure, windowStart } from "./figure.js";
import { edgesAmong, layOut } from "./layers.js";
import { legend, pane } from "./listing.js";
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
  const key = legend("");
  const updateGraph = () => {
    picker.select.selectedIndex = study.block;
    key.textContent = drawDependences(graph, blocks[study.block]);
  };
  const chartKey = legend(
    "Issued in order. A line runs from an instruction to the cycle in which every unit can use its result; some can sooner.",
  );
  return sideBySide(
    [
      { root: pane("Dependences", [picker.root, key], graph.root), update: updateGraph },
      {
        root: pane("Pipeline", [chartKey], chart.root),
        update: () => drawPipeline(chart, blocks[study.block], study.contents.builds[0].pipes),
      },
    ],
    "wider-first",
  );
}

/** Gives the legend. @param {Figure} figure @param {Block} block */
function drawDependences(figure, block) {
  const { instructions, critical_path: path } = block;
  const { study } = figure;
  if (instructions.length === 0) {
    figure.draw(0, 0, []);
    return "This block has no code.";
  }
  const byId = Object.fromEntries(instructions.map((it) => [it.id, it]));
  const chosen = instructions.find((it) => study.isSelected(it.id)) ?? instructions.find((it) => study.isRelated(it));
  // A stretch of the order keeps its part of the critical path in one piece.
  const first = windowStart(chosen ? instructions.indexOf(chosen) : 0, MOST_INSTRUCTIONS, instructions.length);
  const nodes = instructions.slice(first, first + MOST_INSTRUCTIONS).map((it) => it.id);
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
  const latencies = path.map(
    (id, at) => byId[path[at + 1]]?.dependences.find((it) => it.on === id)?.latency ?? byId[id].latency,
  );
  const length = counted(
    latencies.reduce((sum, latency) => sum + latency),
    "cycle",
  );
  const extent =
    nodes.length < instructions.length
      ? ` This shows instructions ${first + 1} to ${first + nodes.length}; select another to move.`
      : "";
  return `The critical path, in bold, takes ${length}. Numbers are latencies; a dashed edge only keeps an order.${extent}`;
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
