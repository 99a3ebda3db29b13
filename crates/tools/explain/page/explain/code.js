// Source, IR after any pass, and assembly, side by side.

import { button, checkbox, html, menu } from "../elements.js";
import { assemblyPane } from "./assembly.js";
import { difference } from "./difference.js";
import { Listing, pane } from "./listing.js";
import { instructionsOf, isSamePlace } from "./selection.js";

/** @import { Row } from "./listing.js" */
/** @import { Study } from "./selection.js" */

/** @param {Study} study */
export function codeView(study) {
  const source = study.contents.files.length > 0 ? [sourcePane(study)] : [];
  return sideBySide([...source, stagePane(study), assemblyPane(study)]);
}

/** @param {View[]} parts @returns {View} */
export function sideBySide(parts, style = "") {
  const update = () => {
    for (const part of parts) part.update();
  };
  return { root: html("div", { class: `columns ${style}` }, ...parts.map((part) => part.root)), update };
}

/** @param {Study} study @returns {View} */
function sourcePane(study) {
  const { files } = study.contents;
  const listing = new Listing(study, "Source");
  const code = instructionsOf(study.first);
  /** The lines of the file on show that the selection is about. @type {Set<number | undefined>} */
  let lines = new Set();
  let shown = -1;
  /** @param {number} index */
  const open = (index) => {
    const { name, text } = files[index];
    const withCode = new Set(code.filter((it) => it.place?.file === name).map((it) => it.place?.line));
    shown = picker.select.selectedIndex = index;
    listing.show(
      text
        .replace(/\n$/, "")
        .split(/\r?\n/)
        .map((text, at) => ({
          margin: String(at + 1),
          text,
          style: withCode.has(at + 1) ? "" : "faint",
          subject: { place: { file: name, line: at + 1 } },
          isRelated: () => lines.has(at + 1),
        })),
    );
  };
  const mark = () => {
    const { place, variable } = study.selected;
    const places = variable ? code.filter((it) => study.isRelated(it)).map((it) => it.place) : [place];
    lines = new Set(places.filter((it) => it?.file === files[shown].name).map((it) => it?.line));
    listing.update(study.start?.file === files[shown].name ? study.start.line - 1 : 0);
  };
  const picker = menu("File", withoutSharedFolder(files.map((file) => file.name)), (index) => {
    open(index);
    mark();
  });
  const update = () => {
    const place = study.selected.place ?? (shown < 0 ? study.start : null);
    const index = files.findIndex((file) => file.name === place?.file);
    if (shown < 0 || (index >= 0 && index !== shown)) open(Math.max(index, 0));
    mark();
  };
  return { root: pane("Source", [picker.root], listing.root), update };
}

/** @param {string[]} paths */
function withoutSharedFolder(paths) {
  const folders = [...paths[0].matchAll(/\//g)].map(({ index }) => paths[0].slice(0, index + 1));
  const shared = folders.findLast((folder) => paths.every((path) => path.startsWith(folder))) ?? "";
  return paths.map((path) => path.slice(shared.length));
}

/** @param {Study} study @returns {View} */
function stagePane(study) {
  const { stages } = study.first;
  const listing = new Listing(study, "IR");
  const tally = html("span", { class: "legend", role: "status" });
  let hasDifference = false;
  const nextChange = () => {
    const starts = listing.rows.flatMap((row, at) => (row.style && !listing.rows[at - 1]?.style ? [at] : []));
    return starts.find((at) => at > listing.cursor) ?? starts[0];
  };
  const skip = button("Next change", () => listing.choose(nextChange()));
  const show = () => {
    const index = picker.select.selectedIndex;
    const rows = stageRows(study, stages[index]);
    listing.show(
      hasDifference && index > 0 ? changedRows(stageRows(study, stages[index - 1]), rows, stages[index]) : rows,
    );
    const [added, removed] = ["added", "removed"].map(
      (style) => listing.rows.filter((row) => row.style === style).length,
    );
    const summary = index > 0 ? `+${added} −${removed} since ${stages[index - 1].pass}` : "This is the first stage.";
    tally.textContent = hasDifference ? summary : "";
    skip.hidden = added + removed === 0;
  };
  const refresh = () => {
    show();
    listing.update(nextChange() ?? 0);
  };
  const picker = menu(
    "After",
    stages.map((stage, at) => `${at + 1}. ${stage.pass}`),
    refresh,
  );
  const toggle = checkbox(["Diff"], hasDifference, (checked) => {
    hasDifference = checked;
    refresh();
  });
  // It starts at the optimised IR, which is the last stage before machine IR.
  picker.select.selectedIndex = Math.max(
    0,
    stages.findLastIndex((stage) => stage.instructions.length === 0),
  );
  show();
  const update = () => listing.update(listing.rows.findIndex((row) => isSamePlace(row.subject.place, study.start)));
  return { root: pane("IR", [picker.root, toggle, tally, skip], listing.root), update };
}

/** @param {Study} study @param {Stage} stage @returns {Row[]} */
function stageRows(study, { text, lines, instructions }) {
  const file = study.first.place?.file ?? "";
  const places = new Map(instructionsOf(study.first).map((it) => [it.id, it.place]));
  return text
    .trimEnd()
    .split("\n")
    .map((text, at) => {
      const instruction = instructions[at];
      const place = lines[at] ? { file, line: lines[at] } : places.get(instruction ?? -1);
      const isRelated = () => isAbout(study, text, place);
      return { margin: lines[at] ? String(lines[at]) : "", text, subject: { place, instruction }, isRelated };
    });
}

/** Whether a line of IR is of the selected line, or defines the selected variable.
 * @param {Study} study @param {string} text @param {Place | null | undefined} place */
export function isAbout({ selected }, text, place) {
  return selected.variable ? text.includes(`"${selected.variable}"`) : isSamePlace(selected.place, place);
}

/** @param {Row[]} before @param {Row[]} after @param {Stage} stage That of `after`. @returns {Row[]} */
function changedRows(before, after, stage) {
  // IR numbers its values and blocks afresh after each pass, which is no change. Machine IR keeps its numbers.
  const key = (/** @type {Row} */ { margin, text }) =>
    stage.instructions.length > 0 ? text : margin + text.replace(/\b([vb])\d+\b/g, "$1");
  const [olds, news] = [before, after].map((rows) => rows.map(key));
  return difference(olds, news).map(({ sign, index }) => {
    const row = (sign === "−" ? before : after)[index];
    return { ...row, margin: `${row.margin} ${sign}`, style: { "+": "added", "−": "removed", " ": "" }[sign] };
  });
}
