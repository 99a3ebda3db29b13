// The function on show, and what is selected in it. Every view reads and changes this one selection,
// which is kept in the address.

import { address } from "../address.js";
import { greatest, unpack } from "../elements.js";

/** @import { Changes } from "../address.js" */

/**
 * What a row or a shape stands for. `build` is 1 for the second strategy.
 * @typedef {{ place?: Place | null, instruction?: number | null, variable?: string, block?: number, build?: number }} Subject
 */

/** The keys of the address that hold for every function. */
const LASTING = /^(view|diff|fold\..*|size\..*|zoom\..*)$/;

export class Study {
  /** @type {Subject} */
  selected = {};
  /** @type {Chapter | null | undefined} The function in the second build, once it is unpacked. */
  second;

  /** @param {Contents} contents @param {number} index @param {Chapter} first */
  constructor(contents, index, first) {
    this.contents = contents;
    this.index = index;
    this.first = first;
    this.key = functionKeys(contents)[index];
    this.costliest = costliestBlock(first, () => true) ?? 0;
    /** The block that the graphs are about. It follows the selection. */
    this.block = this.costliest;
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

  /** What compiled this function in a build. At `-O3` that need not be the build's own strategy. @param {number} build */
  strategy(build) {
    return (build ? this.second : this.first)?.strategy ?? this.contents.builds[build].strategy;
  }

  /** Moves to another place in this function. @param {Changes} changes @param {string} [series] */
  go(changes, series) {
    address.go({ function: this.key, ...changes }, series);
  }

  /** @param {Subject} subject @param {string} [series] @param {Changes} others More changes to the address. */
  select(subject, series, others = {}) {
    this.selected = subject;
    // With no block of its own, a selection leaves the graphs where they are.
    const shown = this.selectedBlock() === undefined && this.block !== this.costliest ? this.block : undefined;
    // The views that had gone their own way follow the selection again.
    const followers = this.hasSelection()
      ? { file: undefined, schedule: undefined, pick: undefined, centre: undefined }
      : {};
    this.go({ ...fieldsOf(subject), shown, ...followers, ...others }, series);
  }

  /** Selects what `link` is about, in whichever function that is. @param {Link} link */
  follow(link) {
    const { place, variable, block } = link;
    const index = this.functionOf(link);
    if (index === this.index) this.select({ place, variable, block });
    else openFunction(functionKeys(this.contents)[index], { place, variable, block });
  }

  /** The index of the function that `link` names, or else of this one. @param {Link} link */
  functionOf(link) {
    const { functions } = this.contents;
    const namesakes = functions.filter(({ name }) => name === link.function);
    const found = namesakes.find(({ file }) => file === link.place?.file) ?? namesakes[0];
    return found ? functions.indexOf(found) : this.index;
  }

  /** Takes the selection from the address. */
  async restore() {
    const build = address.index("build", 2) && (await this.unpackSecond()) ? 1 : undefined;
    const [, file, line] = address.text("line")?.match(/^(.*):(\d+)$/s) ?? [];
    const subject = {
      variable: address.text("variable") || undefined,
      place: line ? { file, line: Number(line) } : undefined,
      block: build ? undefined : address.index("block", this.first.blocks.length),
      instruction: address.index("instruction"),
      build,
    };
    // A listing knows the row that was chosen by the identity of its subject.
    if (!isSameSubject(subject, this.selected)) this.selected = subject;
    this.block = this.selectedBlock() ?? address.index("shown", this.first.blocks.length) ?? this.costliest;
  }

  hasSelection() {
    return !isSameSubject(this.selected, {});
  }

  selectedBlock() {
    return (
      this.selected.block ??
      costliestBlock(this.first, (it) => this.isSelected(it.id)) ??
      costliestBlock(this.first, (it) => this.isRelated(it))
    );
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

/** @param {Subject} one @param {Subject} other */
export function isSameSubject(one, other) {
  return JSON.stringify(fieldsOf(one)) === JSON.stringify(fieldsOf(other));
}

/** `subject` as it is kept in the address. @param {Subject} subject @returns {Changes} */
function fieldsOf({ place, instruction, variable, block, build }) {
  const line = place ? `${place.file}:${place.line}` : undefined;
  return { variable, line, block, instruction: instruction ?? undefined, build: build || undefined };
}

/** What the address calls each function: its name, and a number if an earlier one has that too. @param {Contents} contents */
export function functionKeys({ functions }) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return functions.map(({ name }) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name}:${count}`;
  });
}

/** Leaves all that was about the last function behind. @param {string} key @param {Subject} subject */
export function openFunction(key, subject) {
  const stale = [...address.fields.keys()].filter((name) => !LASTING.test(name)).map((name) => [name, undefined]);
  address.go({ ...Object.fromEntries(stale), function: key, ...fieldsOf(subject) });
}

/** @param {Instruction} instruction */
export function variablesOf({ owner, operands }) {
  return [owner, ...operands.map((it) => it.variable)].filter((name) => name !== null);
}

/** `v7` for the unnamed value `v7 (a[i])`. Any other name stays whole. @param {string} name */
export function shortName(name) {
  return name.match(/^v\d+(?= \()/)?.[0] ?? name;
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
