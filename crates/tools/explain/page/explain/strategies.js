// The code of two strategies side by side, on one scale of heat.

import { grouped, html, table } from "../elements.js";
import { assemblyPane } from "./assembly.js";
import { sideBySide } from "./code.js";
import { instructionsOf, mostRuns } from "./selection.js";

/** @import { Study } from "./selection.js" */

/** The columns of the table, and the instructions that each counts. @type {Record<string, (it: Instruction) => boolean>} */
const TALLIES = {
  instructions: () => true,
  spills: (it) => it.origin === "spill",
  reloads: (it) => it.origin === "reload",
  copies: (it) => it.origin === "copy",
};

/** @param {Study} study @returns {Promise<View>} */
export async function strategiesView(study) {
  const { builds } = study.contents;
  const second = await study.unpackSecond();
  if (!second)
    return {
      root: html("p", { class: "notice" }, `“${builds[1].strategy}” made no code for this function.`),
      update() {},
    };
  const chapters = [study.first, second];
  const hottest = Math.max(...chapters.map(mostRuns));
  const { root, update } = sideBySide(
    builds.map(({ strategy }, build) => assemblyPane(study, strategy, build, hottest)),
  );
  const titles = ["strategy", "cycles", ...Object.keys(TALLIES).flatMap((name) => [name, `${name} run`])];
  const totals = table(
    titles,
    chapters.map((chapter, build) => [builds[build].strategy, cyclesBeside(chapter, study.first), ...tallies(chapter)]),
  );
  return { root: html("div", { class: "rows" }, html("div", { class: "totals" }, totals), root), update };
}

/** @param {Chapter} chapter @param {Chapter} base */
function cyclesBeside(chapter, base) {
  if (chapter === base || !chapter.cycles || !base.cycles) return grouped(chapter.cycles);
  const change = 100 * (chapter.cycles / base.cycles - 1);
  return `(${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(1)}%) ${grouped(chapter.cycles)}`;
}

/** How many of each kind are in the code, and how many ran. @param {Chapter} chapter */
function tallies(chapter) {
  return Object.values(TALLIES).flatMap((isCounted) => {
    const found = instructionsOf(chapter).filter(isCounted);
    const runs = chapter.cycles === null ? null : found.reduce((sum, it) => sum + (it.runs ?? 0), 0);
    return [grouped(found.length), grouped(runs)];
  });
}
