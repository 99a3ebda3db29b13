// The final code as a listing, with how often each instruction ran as its heat.

import { counted, grouped } from "../elements.js";
import { Listing, legend, pane } from "./listing.js";
import { blockName, isSamePlace, mostRuns } from "./selection.js";

/** @import { Row } from "./listing.js" */
/** @import { Study } from "./selection.js" */

/** Remarks start in this column. */
const REMARK_COLUMN = 26;

/** @param {Study} study @param {number} hottest The count that gets a whole bar. */
export function assemblyPane(study, title = "Assembly", build = 0, hottest = mostRuns(study.first)) {
  const chapter = study.chapter(build);
  const rows = chapter.blocks.flatMap((block, index) => {
    // The graphs show only the blocks of the first build.
    const within = { build, block: build ? undefined : index };
    /** @type {Row} */
    const label = {
      margin: "",
      text: `${blockName(chapter, index)}:`,
      remark: block.loop_depth ? `loop depth ${block.loop_depth}` : undefined,
      style: "label",
      subject: within,
      isRelated: () => false,
    };
    return [label, ...block.instructions.flatMap((it) => instructionRows(study, it, within, hottest))];
  });
  const listing = new Listing(study, title);
  listing.show(rows);
  const isStart = (/** @type {Row} */ { subject }) =>
    build ? isSamePlace(subject.place, study.start) : subject.block === study.block;
  const key = hottest > 0 && legend("The margin says how often each instruction ran.");
  return { root: pane(title, [key], listing.root), update: () => listing.update(rows.findIndex(isStart)) };
}

/** @param {Study} study @param {Instruction} instruction @param {import("./selection.js").Subject} within
 * @param {number} hottest @returns {Row[]} */
function instructionRows(study, instruction, within, hottest) {
  const { id, place, runs, wait } = instruction;
  const remark = [purpose(instruction), wait?.stall && `stalls ${counted(wait.stall, "cycle")}`]
    .filter(Boolean)
    .join(", ");
  const isWholeBlock = () =>
    within.block !== undefined && study.selected.block === within.block && study.selected.instruction === undefined;
  return instruction.text.map((text, at) => ({
    margin: runs === null || at > 0 ? "" : grouped(runs),
    heat: runs ? runs / hottest : 0,
    text: ` ${text}`.padEnd(remark ? REMARK_COLUMN : 0),
    remark: at > 0 ? undefined : remark,
    style: isSpillCode(instruction) ? "costly" : "",
    subject: { ...within, instruction: id, place },
    isRelated: () => study.isRelated(instruction) || isWholeBlock(),
  }));
}

/** @param {Instruction} instruction */
export function isSpillCode({ origin }) {
  return origin === "spill" || origin === "reload";
}

/** Why the back end added it. @param {Instruction} instruction */
function purpose({ origin, owner }) {
  return [origin?.replace("_", " "), owner?.split(" ")[0]].filter(Boolean).join(" ");
}
