// What `mcc explain` says on a terminal: the function's summary, and the answer about the selection.

import { button, counted, html, menu } from "../elements.js";
import { linkedText } from "./links.js";
import { pane, sideBySide } from "./panes.js";
import { blockName, instructionsOf, isSamePlace, variablesOf } from "./selection.js";

/** @import { Study } from "./selection.js" */

const MOST_ANSWERS = 100;
const HELP = `Select a line, an instruction, a variable or a row of the summary.

1 to 8   change the view
Tab      moves to the next pane, control or divider
↑ ↓      move through lines and shapes; Enter selects, Esc clears
← →      step through picks, a colouring or the differences
+ − 0    zoom a graph in, out, or to fit
Drag a divider, or use the arrows on it. A pane’s title folds it.
In the source, a percentage marks a hot spot, and * a line with remarks.`;

/** @param {Study} study */
export function answerView(study) {
  const { variables, answers } = study.first;
  const summary = linkedText(study, "Summary", answers.summary);
  const answer = html("pre", { tabindex: 0, role: "region", "aria-label": "Answer" });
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
    const second = build ? `With ${study.strategy(build)}:\n` : "";
    picker.select.selectedIndex = 1 + variables.findIndex(({ name }) => name === variable);
    const text = second + (variable ? aboutVariable(study.chapter(build), variable) : aboutCode(study, instruction));
    if (text === answer.textContent) return;
    answer.textContent = text;
    answer.scrollTop = 0;
    const ask = (/** @type {string} */ variable) =>
      button(variable, () => {
        study.select({ variable, build });
        answer.focus();
      });
    operands.replaceChildren(...[...new Set(instruction ? variablesOf(instruction) : [])].map(ask));
  };
  const parts = [
    { root: pane("Summary", [], summary.root), update: summary.update },
    { root: pane("Why", [picker.root, operands], answer), update },
  ];
  return sideBySide("answers", parts, [9, 11]);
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
  /** @param {string} title @param {Instruction[]} found @param {string[]} notes */
  const listed = (title, found, notes = []) => {
    const texts = found.slice(0, MOST_ANSWERS).map((it) => unindented(chapter.answers.instructions[it.id]));
    const rest = found.length - texts.length;
    const more = rest > 0 ? `and ${rest} more; select one to see it` : "";
    return [title, ...notes, texts.join("") + more].join("\n");
  };
  const where = place ? `${place.file}:${place.line}` : "No source line";
  if (instruction)
    return listed(instruction.runs === null ? where : `${where}, run ${counted(instruction.runs, "time")}`, [
      instruction,
    ]);
  if (block !== undefined) {
    const notes = spotNotes(study, (link) => link.block === block);
    return listed(`${blockName(chapter, block)}:`, chapter.blocks[block].instructions, notes);
  }
  if (place) {
    const found = instructionsOf(chapter).filter((it) => study.isRelated(it));
    const isHere = (/** @type {Link | null} */ link) => isSamePlace(link?.place, place);
    const remarks = study.contents.findings.remarks.filter(({ link }) => isHere(link)).map(({ text }) => text.trim());
    const notes = build ? [] : [...spotNotes(study, isHere), ...new Set(remarks)];
    return listed(`${where} has ${counted(found.length, "instruction")} in ${chapter.name}`, found, notes);
  }
  return typeof id === "number" ? "This instruction has no assembly of its own." : HELP;
}

/** The name and the limit of this function's wanted hot spots. @param {Study} study @param {(link: Link) => boolean} isWanted */
function spotNotes(study, isWanted) {
  const notes = [];
  for (const { lines } of study.contents.findings.spots) {
    const { link } = lines[0];
    if (link && isWanted(link) && study.functionOf(link) === study.index) notes.push(lines[0].text, lines[1].text);
  }
  return notes;
}
