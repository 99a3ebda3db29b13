// The final code as a listing, with how often each instruction ran as its heat.

import { counted, grouped } from "../elements.js";
import { Listing } from "./listing.js";
import { legend, pane } from "./panes.js";
import { blockName, mostRuns, shortName } from "./selection.js";

/** @import { Row } from "./listing.js" */
/** @import { Study } from "./selection.js" */

/** Remarks start in this column. */
const REMARK_COLUMN = 26;

/** @param {Study} study @returns {View} */
export function assemblyPane(study) {
  const hottest = mostRuns(study.first);
  const rows = study.first.blocks.flatMap(({ instructions }, block) => [
    labelRow(study, 0, block),
    ...instructions.flatMap((it) => instructionRows(study, 0, block, it, hottest)),
  ]);
  const listing = new Listing(study, "Assembly");
  listing.show(rows);
  const update = () => listing.update(rows.findIndex((row) => row.subject.block === study.block));
  return { root: pane("Assembly", [hottest > 0 && legend("The margin counts runs.")], listing.root), update };
}

/** @param {Study} study @param {number} build @param {number} block @returns {Row} */
export function labelRow(study, build, block) {
  const chapter = study.chapter(build);
  const { loop_depth, instructions } = chapter.blocks[block];
  return {
    margin: "",
    text: `${blockName(chapter, block)}:`,
    remark: loop_depth ? `loop depth ${loop_depth}` : undefined,
    style: "label",
    // Only the blocks of the first build can be selected.
    subject: build ? { build, place: instructions[0]?.place } : { block },
    isRelated: () => !build && study.selected.block === block && study.selected.instruction === undefined,
  };
}

/** @param {Study} study @param {number} build @param {number} block @param {Instruction} instruction
 * @param {number} hottest The count that gets a whole bar. @returns {Row[]} */
export function instructionRows(study, build, block, instruction, hottest) {
  const { id, place, runs, wait } = instruction;
  const remark = [purpose(instruction), wait?.stall && `stalls ${counted(wait.stall, "cycle")}`]
    .filter(Boolean)
    .join(", ");
  const isRelated = () => {
    const { selected } = study;
    const isWholeBlock = selected.block !== undefined && selected.instruction === undefined;
    return isWholeBlock ? !build && selected.block === block : study.isRelated(instruction);
  };
  return instruction.text.map((text, at) => ({
    margin: runs === null || at > 0 ? "" : grouped(runs),
    heat: runs ? runs / hottest : 0,
    text: ` ${text}`.padEnd(remark ? REMARK_COLUMN : 0),
    remark: at > 0 ? undefined : remark,
    style: isSpillCode(instruction) ? "costly" : "",
    subject: { build, block: build ? undefined : block, instruction: id, place },
    isRelated,
  }));
}

/** @param {Instruction} instruction */
export function isSpillCode({ origin }) {
  return origin === "spill" || origin === "reload";
}

/** Why the back end added it. @param {Instruction} instruction */
function purpose({ origin, owner }) {
  return [origin?.replace("_", " "), owner && shortName(owner)].filter(Boolean).join(" ");
}
