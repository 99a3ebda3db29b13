// Steps through a run, forwards and back. Runs repeat exactly, so any part of one can be recorded when it is wanted.

import { button, classes, counted, grouped, html, svg, words } from "../../explain/page/elements.js";

/** @import { Ending, Job, Recorded, Step } from "./model" */

/** How many steps are recorded at a time, and how many of them the pipeline shows. */
const WINDOW = 2000;
const PIPELINE_ROWS = 12;
/** The pipeline's sizes, in pixels. A longer stall is drawn cut short. */
const [ROW, CYCLE, LABEL, LONGEST_STALL] = [18, 10, 230, 6];

export class Stepper {
  #record;
  #reached;
  /** @type {Step[]} */
  #steps = [];
  #index = 0;
  #isRecording = false;
  /** How the program ends, if that follows the last of the steps. @type {Ending | null} */
  #ending = null;
  #caption = html("p", { role: "status", "aria-label": "Position" });
  #machine = html("div", { class: "machine" });
  #buttons;

  /**
   * @param {(job: Job) => Promise<Recorded | null>} record
   * @param {(step: Step) => void} reached
   * @param {() => number} cursorLine
   */
  constructor(record, reached, cursorLine) {
    this.#record = record;
    this.#reached = reached;
    this.#buttons = [
      button("Start", () => this.goTo(0)),
      button("Back", () => this.move(-1)),
      button("Forward", () => this.move(1)),
      button("Next line", () => this.#nextLine()),
      button("To cursor", () => this.#runTo(cursorLine())),
    ];
    const bar = html("div", { class: "bar" }, ...this.#buttons, html("span", { class: "faint" }, "Keys: ← → ↓ Home"));
    this.root = html(
      "div",
      { class: "stepper", tabindex: 0, "aria-label": "Stepper" },
      bar,
      this.#caption,
      this.#machine,
    );
    /** @type {Record<string, number>} */
    const keys = { Home: 0, ArrowLeft: 1, ArrowRight: 2, ArrowDown: 3 };
    this.root.addEventListener("keydown", (event) => {
      if (!Object.hasOwn(keys, event.key) || event.altKey) return;
      event.preventDefault();
      this.#buttons[keys[event.key]].click();
    });
    this.clear();
  }

  get isStarted() {
    return this.#steps.length > 0;
  }

  clear() {
    [this.#steps, this.#index, this.#ending] = [[], 0, null];
    this.#caption.textContent = "Start goes to the first instruction of your code. The library is stepped over.";
    this.#machine.replaceChildren();
  }

  /** @param {number} distance */
  move(distance) {
    return this.goTo(this.isStarted ? this.#steps[this.#index].number + distance : 0);
  }

  /** @param {number} number */
  async goTo(number) {
    const first = this.#steps[0]?.number ?? 0;
    const isPastEnd = this.#ending && number >= first + this.#steps.length;
    if (number < 0 || isPastEnd) return;
    // The pipeline shows the steps before this one, and what changed is known only from the last.
    const hasHistory = first === 0 || number >= first + PIPELINE_ROWS;
    const isRecorded = hasHistory && number < first + this.#steps.length;
    if (!isRecorded && !(await this.#recordFrom(Math.max(0, number - WINDOW / 2)))) return;
    if (!this.isStarted) {
      this.#caption.textContent = "No instruction that has a line of this source was run.";
      return;
    }
    this.#index = Math.min(number - this.#steps[0].number, this.#steps.length - 1);
    this.#draw();
  }

  async #nextLine() {
    if (!this.isStarted) return this.goTo(0);
    const now = this.#steps[this.#index];
    const isElsewhere = (/** @type {Step} */ it) =>
      it.number > now.number && (it.line !== now.line || it.file !== now.file);
    while (!this.#steps.some(isElsewhere) && !this.#ending) {
      if (!(await this.#recordFrom(this.#steps[this.#steps.length - 1].number))) return;
      this.#index = 0;
    }
    return this.goTo((this.#steps.find(isElsewhere) ?? this.#steps[this.#steps.length - 1]).number);
  }

  /** Returns whether it has recorded the steps. A key that is held down does not start again. @param {number} skip */
  async #recordFrom(skip) {
    if (this.#isRecording) return false;
    this.#isRecording = true;
    const recorded = await this.#record({ record: { skip, line: null, length: WINDOW } });
    this.#isRecording = false;
    if (recorded) [this.#steps, this.#ending] = [recorded.steps, recorded.ending];
    return recorded !== null;
  }

  /** @param {number} line */
  async #runTo(line) {
    const skip = this.isStarted ? this.#steps[this.#index].number + 1 : 0;
    const recorded = await this.#record({ record: { skip, line, length: 1 } });
    if (recorded?.steps.length) await this.goTo(recorded.steps[0].number);
    else if (recorded) this.#caption.textContent = `The rest of the run has no instruction of line ${line}.`;
  }

  #draw() {
    const step = this.#steps[this.#index];
    const isLast = this.#ending && this.#index === this.#steps.length - 1;
    const crash = isLast && this.#ending?.crash && html("pre", { class: "warning" }, this.#ending.crash);
    const end = isLast ? ` It is the last: the program then ends with the status ${this.#ending?.status}.` : "";
    const position = `Step ${grouped(step.number + 1)}, at cycle ${grouped(step.cycles[0])}. Next, from ${step.file}:${step.line}: `;
    this.#caption.replaceChildren(position, html("code", {}, step.instruction), end, crash || "");
    const values = new Map(this.#steps.slice(0, this.#index + 1).flatMap((it) => it.registers));
    const previous = this.#steps[this.#index - 1];
    const shown = this.#steps.slice(Math.max(0, this.#index - PIPELINE_ROWS), this.#index);
    this.#machine.replaceChildren(
      part("Pipeline", pipeline(shown)),
      part("Registers", registers(values, previous ? step.registers.map(([name]) => name) : [])),
      part("Stack", stack(step, previous)),
    );
    this.#reached(step);
  }
}

/** @param {string} title @param {Element} content */
function part(title, content) {
  return html("section", { "aria-label": title }, html("h2", {}, title), content);
}

/** Small numbers in decimal, and the others, which are mostly addresses, in hexadecimal. @param {string} bits */
function integer(bits) {
  const number = BigInt.asIntN(64, BigInt(bits));
  return number > -65536n && number < 65536n ? String(number) : bits;
}

/** @param {string} bits */
function real(bits) {
  const bytes = new DataView(new BigUint64Array([BigInt(bits)]).buffer);
  // A `float` has all ones above it.
  const isSingle = bytes.getInt32(4, true) === -1;
  return String(isSingle ? Number(bytes.getFloat32(0, true).toPrecision(8)) : bytes.getFloat64(0, true));
}

/** @param {string} name @param {string} value @param {boolean} hasChanged */
function cell(name, value, hasChanged) {
  return html(
    "div",
    { class: classes({ cell: true, changed: hasChanged }) },
    html("span", {}, name),
    html("span", {}, value),
  );
}

/** The integer registers, and the others that are not zero. @param {Map<string, string>} values @param {string[]} changed */
function registers(values, changed) {
  const cells = [];
  for (const [name, bits] of values) {
    const isFloat = name.startsWith("f");
    if (name === "zero" || (isFloat && bits === "0x0" && !changed.includes(name))) continue;
    cells.push(cell(name, isFloat ? real(bits) : integer(bits), changed.includes(name)));
  }
  return html("div", { class: "cells" }, ...cells);
}

/** @param {Step} step @param {Step | undefined} previous */
function stack(step, previous) {
  const hasMoved = step.registers.some(([name]) => name === "sp");
  const cells = step.stack.map((bits, at) =>
    cell(`${8 * at}(sp)`, integer(bits), !hasMoved && previous?.stack[at] !== bits),
  );
  return html("div", { class: "cells" }, ...cells);
}

/** A row for each of the last `steps`: the cycles that it stalled, and then its issue. @param {Step[]} steps */
function pipeline(steps) {
  if (steps.length === 0) return html("p", { class: "faint" }, "Nothing has run yet.");
  const marks = [];
  let [x, width] = [LABEL, 0];
  for (const [row, step] of steps.entries()) {
    const y = row * ROW;
    const stalled = step.stalls.reduce((sum, [, cycles]) => sum + cycles, 0);
    const waiting = Math.min(stalled, LONGEST_STALL) * CYCLE;
    const advance = step.cycles[1] - step.cycles[0] - stalled;
    // An instruction that adds no cycle shares that of the one before.
    const issue = x + waiting + (Math.min(advance, 1) - 1) * CYCLE;
    const causes = step.stalls.map(([cause, cycles]) => `${cycles} for ${cause.replaceAll("_", " ")}`);
    if (step.skipped > 0) causes.unshift(`after ${counted(step.skipped, "instruction")} of the library`);
    marks.push(
      words(0, y + ROW / 2, step.instruction),
      svg("rect", { class: "stall", x, y: y + 6, width: waiting, height: ROW - 12 }),
      svg("rect", { class: "issue", x: issue, y: y + 2, width: CYCLE - 1, height: ROW - 4 }),
      words(issue + CYCLE + 4, y + ROW / 2, causes.join(", "), "faint"),
    );
    x = issue + CYCLE;
    width = Math.max(width, x + 8 * causes.join(", ").length + CYCLE);
  }
  const legend = html("p", { class: "legend" }, "A box is the cycle of issue, and a thin bar the stall before it.");
  return html(
    "div",
    { class: "pipeline" },
    svg("svg", { width, height: steps.length * ROW, role: "img" }, ...marks),
    legend,
  );
}
