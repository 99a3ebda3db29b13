// The pipeline chart of a block: time runs down, and each pipe has a column.

import { greatest, svg, words } from "../elements.js";

/** @import { Figure } from "./figure.js" */

/** In pixels. Beside each column are `lanes` for the latencies of its instructions. */
const CHART = { row: 24, top: 26, left: 52, column: 190, lane: 5, lanes: 4 };

/** @param {Figure} figure @param {Block} block @param {string[]} pipes */
export function drawPipeline(figure, { instructions, critical_path }, pipes) {
  const pitch = CHART.column + CHART.lane * (CHART.lanes + 2);
  const width = CHART.left + pipes.length * pitch;
  const cycles = greatest(instructions, (it) => it.cycle + Math.max(it.latency, 1));
  const top = (/** @type {number} */ cycle) => CHART.top + cycle * CHART.row;
  /** @type {Element[]} */
  const parts = [
    words(6, 13, "cycle", "strong"),
    ...pipes.map((name, at) => words(CHART.left + at * pitch, 13, `pipe ${name}`, "strong")),
  ];
  for (let cycle = 0; cycle < cycles; cycle++) {
    parts.push(
      svg("path", { class: "grid", d: `M0 ${top(cycle)}H${width}` }),
      words(40, top(cycle + 0.5), String(cycle), "end faint"),
    );
  }
  for (const { cycle, wait } of instructions) {
    if (!wait?.stall) continue;
    const first = Math.max(0, cycle - wait.stall);
    const cause = wait.register ? `${wait.register} (${wait.cause})` : `the ${wait.cause}`;
    if (first === cycle) continue;
    parts.push(
      svg("rect", {
        class: "stall",
        x: CHART.left,
        y: top(first) + 2,
        width: width - CHART.left - 4,
        height: (cycle - first) * CHART.row - 4,
      }),
      words(CHART.left + 6, top(first + 0.5), `stall: waiting for ${cause}`, "warning"),
    );
  }
  for (const instruction of instructions) {
    const { id, cycle, pipe, latency } = instruction;
    const box = { x: CHART.left + pipe * pitch, y: top(cycle) + 2, width: CHART.column, height: CHART.row - 4 };
    const reach = CHART.lane * (1 + (cycle % CHART.lanes));
    const tail = `M${box.x + box.width} ${top(cycle + 0.5)}h${reach}V${top(cycle + latency)}m-3 0h6`;
    if (latency > 1) parts.push(svg("path", { class: "latency", d: tail }));
    parts.push(figure.instruction(instruction, box, critical_path.includes(id)));
  }
  figure.draw(width, top(cycles) + 4, parts);
}
