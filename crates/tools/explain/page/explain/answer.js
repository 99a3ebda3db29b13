// What `mcc explain` says on a terminal: the function's summary, and the answer about the selection.

import { button, counted, html, menu } from "../elements.js";
import { sideBySide } from "./code.js";
import { pane } from "./listing.js";
import { blockName, instructionsOf, variablesOf } from "./selection.js";

/** @import { Study } from "./selection.js" */

const MOST_ANSWERS = 100;

/** @param {Study} study */
export function answerView(study) {
  const { variables, answers } = study.first;
  const sheet = (/** @type {string} */ name) => html("pre", { tabindex: 0, role: "region", "aria-label": name });
  const [summary, answer] = [sheet("Summary"), sheet("Answer")];
  summary.textContent = unindented(answers.summary);
  const names = variables.map(({ name, spills, reloads }) =>
    spills.written + reloads.written > 0 ? `${name} (spilled)` : name,
  );
  const picker = menu("Variable", ["none", ...names], (index) =>
    study.select({ variable: variables[index - 1]?.name }),
  );
  const operands = html("span", { class: "operands" });
  const update = () => {
    const { variable, build } = study.selected;
    const instruction = instructionsOf(study.chapter(build)).find((it) => study.isSelected(it.id, build));
    const second = build ? `With ${study.contents.builds[build].strategy}:\n` : "";
    picker.select.selectedIndex = 1 + variables.findIndex(({ name }) => name === variable);
    answer.textContent =
      second + (variable ? aboutVariable(study.chapter(build), variable) : aboutCode(study, instruction));
    answer.scrollTop = 0;
    const ask = (/** @type {string} */ variable) =>
      button(variable, () => {
        study.select({ variable, build });
        answer.focus();
      });
    operands.replaceChildren(...[...new Set(instruction ? variablesOf(instruction) : [])].map(ask));
  };
  return sideBySide([
    { root: pane("Summary", [], summary), update() {} },
    { root: pane("Why", [picker.root, operands], answer), update },
  ]);
}

/** @param {string} text */
function unindented(text) {
  return text.replace(new RegExp(`^ {0,${text.search(/\S|$/)}}`, "gm"), "");
}

/** @param {Chapter} chapter @param {string} name */
function aboutVariable({ variables, values, answers }, name) {
  const text = answers.variables[variables.findIndex((it) => it.name === name)];
  if (text) return unindented(text);
  const registers = [...new Set(values.filter((it) => it.name === name).flatMap((it) => it.registers))];
  return registers.length > 0
    ? `${name} lives in ${registers.join(", ")}. It is never spilled.`
    : `${name} is not in the final code.`;
}

/** @param {Study} study @param {Instruction | undefined} instruction */
function aboutCode(study, instruction) {
  const { place, block, build, instruction: id } = study.selected;
  const chapter = study.chapter(build);
  /** @param {string} title @param {Instruction[]} found */
  const listed = (title, found) => {
    const texts = found.slice(0, MOST_ANSWERS).map((it) => unindented(chapter.answers.instructions[it.id]));
    const rest = found.length - texts.length;
    return `${title}\n${texts.join("")}${rest > 0 ? `and ${rest} more; select one to see it` : ""}`;
  };
  const where = place ? `${place.file}:${place.line}` : "No source line";
  if (instruction)
    return listed(instruction.runs === null ? where : `${where}, run ${counted(instruction.runs, "time")}`, [
      instruction,
    ]);
  if (block !== undefined) return listed(`${blockName(chapter, block)}:`, chapter.blocks[block].instructions);
  if (place) {
    const found = instructionsOf(chapter).filter((it) => study.isRelated(it));
    return listed(`${where} has ${counted(found.length, "instruction")} in ${chapter.name}`, found);
  }
  if (typeof id === "number") return "This instruction has no assembly of its own.";
  return "Select a line, an instruction or a variable.\nKeys: 1 to 6 change the view, Tab moves on, ↑ ↓ and Enter select, Esc clears.";
}
