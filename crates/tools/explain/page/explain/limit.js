// What holds a block back, in a sentence or two, the greatest cause first.

import { counted, greatest } from "../elements.js";

/** Stalls come first if they are this share of the cycles. */
const NOTABLE_STALLS = 0.25;

/** @param {Chapter} chapter @param {number} index That of the block. @param {string[]} pipes */
export function limitOf(chapter, index, pipes) {
  const block = chapter.blocks[index];
  if (block.instructions.length === 0) return "This block has no code.";
  const path = cyclesText(criticalPathLength(block));
  const bounds = chapter.loops.find((loop) => loop.bounds?.path.includes(index))?.bounds;
  if (bounds && bounds.steady_share > 0) return `${loopLimit(chapter, bounds)} The critical path takes ${path}.`;

  const queues = pipes.map((_, pipe) => block.instructions.filter((it) => it.pipe === pipe).length);
  const queue = greatest(queues, Number);
  if (queue <= criticalPathLength(block)) return `The critical path takes ${path}.`;
  const pipe = pipes[queues.indexOf(queue)];
  return `Pipe ${pipe} takes ${cyclesText(queue)} to issue its instructions. The critical path takes only ${path}.`;
}

/** @param {Chapter} chapter @param {Bounds} bounds */
function loopLimit(chapter, { path, scheduled, latency, issue_slots, pipes, busiest, steady_share }) {
  // The report scales the bounds of a short loop down, but the chart is of one that has settled.
  const [first, ...others] = [
    { name: busiest === "divider" ? "the divider" : `pipe ${busiest}`, cycles: pipes / steady_share },
    { name: "the issue width", cycles: issue_slots / steady_share },
    { name: "the chain from one iteration to the next", cycles: latency / steady_share },
  ]
    .filter(({ cycles }) => cycles > 0)
    .sort((a, b) => b.cycles - a.cycles);
  let stalls = 0;
  for (const index of path) for (const { wait } of chapter.blocks[index].instructions) stalls += wait?.stall ?? 0;
  const iteration = `an iteration’s ${cyclesText(scheduled)}${path.length > 1 ? " on the likeliest path" : ""}`;
  if (!first) return "";
  if (stalls >= NOTABLE_STALLS * scheduled && first.cycles <= scheduled - stalls) {
    return `Stalls take ${tenths(stalls)} of ${iteration}; ${first.name} needs only ${tenths(first.cycles)}.`;
  }
  const rest = others.map(({ name, cycles }) => `; ${name} needs ${tenths(cycles)}`);
  return `The tightest limit is ${first.name}, which needs ${tenths(first.cycles)} of ${iteration}${rest[0] ?? ""}.`;
}

/** @param {Block} block */
function criticalPathLength({ instructions, critical_path: path }) {
  const byId = new Map(instructions.map((it) => [it.id, it]));
  let length = 0;
  for (const [at, id] of path.entries()) {
    const edge = byId.get(path[at + 1])?.dependences.find((it) => it.on === id);
    length += edge?.latency ?? byId.get(id)?.latency ?? 0;
  }
  return length;
}

/** @param {number} number */
function tenths(number) {
  return Math.round(10 * number) / 10;
}

/** @param {number} number */
function cyclesText(number) {
  return counted(tenths(number), "cycle");
}
