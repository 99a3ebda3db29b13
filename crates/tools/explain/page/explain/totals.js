// The figures of two builds of one function: cycles loop by loop, and how much spill code each has.

import { button, grouped, html, table } from "../elements.js";
import { pane } from "./panes.js";
import { blockName, instructionsOf } from "./selection.js";

/** @import { Pair } from "./alignment.js" */
/** @import { Study } from "./selection.js" */

/** The rows of the table, and the instructions that each counts. @type {Record<string, (it: Instruction) => boolean>} */
const TALLIES = {
  instructions: () => true,
  spills: (it) => it.origin === "spill",
  reloads: (it) => it.origin === "reload",
  copies: (it) => it.origin === "copy",
};

/** @param {Study} study @param {Chapter[]} chapters @param {Pair[]} pairs Of blocks. */
export function totalsPane(study, chapters, pairs) {
  // A run that ended early has done less work than the other, so their counts cannot be compared.
  const notes = study.contents.builds.flatMap(({ note }, build) =>
    note ? [html("p", { class: "warning" }, `${"AB"[build]}: ${note}`)] : [],
  );
  const hasRun = notes.length === 0 && chapters.every((chapter) => chapter.cycles !== null);
  const counts = [];
  for (const [name, isCounted] of Object.entries(TALLIES)) {
    const found = chapters.map((chapter) => instructionsOf(chapter).filter(isCounted));
    counts.push([name, ...compared(found.map((all) => all.length))]);
    const runs = found.map((all) => all.reduce((sum, it) => sum + (it.runs ?? 0), 0));
    if (hasRun) counts.push([`${name} run`, ...compared(runs)]);
  }
  const tables = html(
    "div",
    { class: "totals", tabindex: 0, role: "region", "aria-label": "Totals" },
    ...notes,
    hasRun && table(["cycles", "A", "B", "B − A"], cycleRows(study, chapters, pairs)),
    table(["code", "A", "B", "B − A"], counts),
  );
  return pane("Totals", [], tables);
}

/** Two figures and their difference. @param {(number | null)[]} figures */
function compared([first, second]) {
  const change = (second ?? 0) - (first ?? 0);
  const sign = ["−", "", "+"][Math.sign(change) + 1];
  return [grouped(first), grouped(second), sign + grouped(Math.abs(change))];
}

/** The function's cycles, then each loop's without its inner loops, the greatest difference first, then the rest.
 * @param {Study} study @param {Chapter[]} chapters @param {Pair[]} pairs */
function cycleRows(study, chapters, pairs) {
  const rows = pairLoops(chapters, pairs)
    .map((loops) => ({ loops, cycles: loops.map((loop, build) => (loop ? ownCycles(chapters[build], loop) : null)) }))
    .filter(({ cycles }) => cycles.some(Boolean));
  const gap = (/** @type {(number | null)[]} */ [first, second]) => Math.abs((second ?? 0) - (first ?? 0));
  rows.sort((a, b) => gap(b.cycles) - gap(a.cycles) || (b.cycles[0] ?? 0) - (a.cycles[0] ?? 0));
  const whole = chapters.map((chapter) => chapter.cycles ?? 0);
  const rest = whole.map((all, build) => rows.reduce((left, { cycles }) => left - (cycles[build] ?? 0), all));
  return [
    ["in all", ...compared(whole)],
    ...rows.map(({ loops, cycles }) => [loopButton(study, chapters, loops), ...compared(cycles)]),
    ["outside loops", ...compared(rest)],
  ];
}

/** @param {Study} study @param {Chapter[]} chapters @param {(Loop | undefined)[]} loops */
function loopButton(study, chapters, loops) {
  const build = loops[0] ? 0 : 1;
  const { blocks, place } = /** @type {Loop} */ (loops[build]);
  const first = blocks.flatMap((at) => chapters[build].blocks[at].instructions)[0];
  const name = `${blockName(chapters[build], blocks[0])}${place ? `, line ${place.line}` : ""}`;
  return button(name, () =>
    study.select(build ? { build, instruction: first?.id, place: first?.place } : { block: blocks[0] }),
  );
}

/** Two loops are one if they are equally deep, and some block of their own is paired.
 * @param {Chapter[]} chapters @param {Pair[]} pairs */
function pairLoops([first, second], pairs) {
  // Inner loops come first, so the first that holds a block is its innermost.
  const holder = (/** @type {Chapter} */ { loops }, /** @type {number | undefined} */ block) =>
    loops.find((loop) => block !== undefined && loop.blocks.includes(block));
  /** @type {Map<Loop, Loop>} */
  const partners = new Map();
  const unpaired = new Set(second.loops);
  for (const pair of pairs) {
    const [one, other] = [holder(first, pair[0]), holder(second, pair[1])];
    if (one && other && one.depth === other.depth && !partners.has(one) && unpaired.delete(other))
      partners.set(one, other);
  }
  return [...first.loops.map((loop) => [loop, partners.get(loop)]), ...[...unpaired].map((loop) => [undefined, loop])];
}

/** @param {Chapter} chapter @param {Loop} loop */
function ownCycles({ loops }, loop) {
  const cycles = (/** @type {Loop} */ it) => Math.round((it.iterations ?? 0) * (it.measured_cycles ?? 0));
  const inner = loops.filter((it) => it.depth === loop.depth + 1 && loop.blocks.includes(it.blocks[0]));
  return inner.reduce((left, it) => left - cycles(it), cycles(loop));
}
