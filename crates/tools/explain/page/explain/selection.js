// The function on show, and what is selected in it. Every view reads and changes this one selection.

import { greatest, unpack } from "../elements.js";

/**
 * What a row or a shape stands for. `build` is 1 for the second strategy.
 * @typedef {{ place?: Place | null, instruction?: number | null, variable?: string, block?: number, build?: number }} Subject
 */

export class Study {
  /** @type {Subject} */
  selected = {};
  /** Called after each change of the selection. */
  changed = () => {};
  /** @type {Chapter | null | undefined} The function in the second build, once it is unpacked. */
  second;

  /** @param {Contents} contents @param {number} index @param {Chapter} first */
  constructor(contents, index, first) {
    this.contents = contents;
    this.index = index;
    this.first = first;
    /** The block that the graphs are about. It follows the selection. */
    this.block = costliestBlock(first, () => true) ?? 0;
    /** The line at which the listings start. */
    this.start = first.blocks[this.block].instructions.find((it) => it.place)?.place ?? first.place;
  }

  async unpackSecond() {
    this.second ??= await unpack(`function-${this.index}-1`);
    return this.second;
  }

  /** @param {number | undefined} build */
  chapter(build) {
    return (build && this.second) || this.first;
  }

  /** @param {Subject} subject */
  select(subject) {
    this.selected = subject;
    this.block =
      subject.block ??
      costliestBlock(this.first, (it) => this.isSelected(it.id)) ??
      costliestBlock(this.first, (it) => this.isRelated(it)) ??
      this.block;
    this.changed();
  }

  /** @param {number | null | undefined} instruction */
  isSelected(instruction, build = 0) {
    const { selected } = this;
    return typeof instruction === "number" && instruction === selected.instruction && build === (selected.build ?? 0);
  }

  /** Whether `instruction` is of the selected line, or touches the selected variable. @param {Instruction} instruction */
  isRelated(instruction) {
    const { place, variable } = this.selected;
    if (variable) return variablesOf(instruction).includes(variable);
    // Without source lines, numbers match an instruction in the two builds, unless an allocator added it.
    return place
      ? isSamePlace(place, instruction.place)
      : !instruction.origin && instruction.id === this.selected.instruction;
  }
}

/** @param {Place | null | undefined} one @param {Place | null | undefined} other */
export function isSamePlace(one, other) {
  return Boolean(one && other && one.line === other.line && one.file === other.file);
}

/** @param {Instruction} instruction */
export function variablesOf({ owner, operands }) {
  return [owner, ...operands.map((it) => it.variable)].filter((name) => name !== null);
}

/** @param {Chapter} chapter */
export function instructionsOf(chapter) {
  return chapter.blocks.flatMap((block) => block.instructions);
}

/** @param {Instruction} instruction */
export function oneLine(instruction) {
  return instruction.text.join("; ").replace(/\s+/g, " ");
}

/** @param {Chapter} chapter @param {number} index */
export function blockName(chapter, index) {
  return chapter.blocks[index].label ?? (index === 0 ? "entry" : `block ${index}`);
}

/** The most that any of its instructions ran. @param {Chapter} chapter */
export function mostRuns(chapter) {
  return greatest(instructionsOf(chapter), (it) => it.runs ?? 0);
}

/** Of the blocks with a wanted instruction, the one that runs the most instructions.
 * @param {Chapter} chapter @param {(instruction: Instruction) => boolean} isWanted */
function costliestBlock(chapter, isWanted) {
  const costs = chapter.blocks.map(({ instructions, runs, frequency }) =>
    instructions.some(isWanted) ? 1 + instructions.length * (chapter.cycles ? (runs ?? 0) : frequency) : 0,
  );
  const most = greatest(costs, (cost) => cost);
  return most > 0 ? costs.indexOf(most) : undefined;
}
