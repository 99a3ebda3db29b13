// Source, IR after any pass, and assembly, side by side.

import { address } from "../address.js";
import { button, checkbox, clipped, html, menu } from "../elements.js";
import { assemblyPane } from "./assembly.js";
import { difference } from "./difference.js";
import { Listing } from "./listing.js";
import { pane, sideBySide } from "./panes.js";
import { instructionsOf, isSamePlace } from "./selection.js";

/** @import { Row } from "./listing.js" */
/** @import { Study } from "./selection.js" */

/** @param {Study} study */
export function codeView(study) {
  const source = study.contents.files.length > 0 ? [sourcePane(study)] : [];
  return sideBySide("code", [...source, stagePane(study), assemblyPane(study)]);
}

/** @param {Study} study @returns {View} */
export function sourcePane(study) {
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
    const badges = sourceBadges(study.contents, name);
    shown = index;
    listing.show(
      text
        .replace(/\n$/, "")
        .split(/\r?\n/)
        .map((text, at) => ({
          margin: String(at + 1),
          badge: badges.get(at + 1),
          text,
          style: withCode.has(at + 1) ? "" : "faint",
          subject: { place: { file: name, line: at + 1 } },
          isRelated: () => lines.has(at + 1),
        })),
    );
  };
  const names = files.map((file) => file.name);
  const picker = menu("File", withoutSharedFolder(names), (index) => study.go({ file: names[index] }));
  const update = () => {
    const { place, variable } = study.selected;
    const wishes = [address.text("file"), place?.file, study.start?.file, names[0]];
    const name = wishes.find((it) => it !== undefined && names.includes(it)) ?? names[0];
    if (name !== names[shown]) open(names.indexOf(name));
    picker.select.selectedIndex = shown;
    const places = variable ? code.filter((it) => study.isRelated(it)).map((it) => it.place) : [place];
    lines = new Set(places.filter((it) => it?.file === name).map((it) => it?.line));
    listing.update(study.start?.file === name ? study.start.line - 1 : 0);
  };
  return { root: pane("Source", [picker.root], listing.root), update };
}

/** By line of `file`: its hot spots' share of the run, or else a star if it has remarks.
 * @param {Contents} contents @param {string} file */
function sourceBadges({ findings, builds }, file) {
  /** @type {Map<number, string>} */
  const badges = new Map();
  for (const { link } of findings.remarks) if (link?.place?.file === file) badges.set(link.place.line, "*");
  /** @type {Map<number, number>} */
  const sums = new Map();
  for (const { cycles, lines } of findings.spots) {
    const place = lines[0].link?.place;
    if (place?.file === file) sums.set(place.line, (sums.get(place.line) ?? 0) + cycles);
  }
  for (const [line, cycles] of sums)
    badges.set(line, `${Math.round((100 * cycles) / (builds[0].run?.cycles ?? cycles))}%`);
  return badges;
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
  // It starts at the optimised IR, which is the last stage before machine IR.
  const usual = Math.max(
    0,
    stages.findLastIndex((stage) => stage.instructions.length === 0),
  );
  let shown = { index: -1, hasDifference: false };
  const nextChange = () => {
    const starts = listing.rows.flatMap((row, at) => (row.style && !listing.rows[at - 1]?.style ? [at] : []));
    return starts.find((at) => at > listing.cursor) ?? starts[0];
  };
  const skip = button("Next change", () => listing.choose(nextChange(), "change"));
  const show = () => {
    const { index, hasDifference } = shown;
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
  const picker = menu(
    "After",
    stages.map((stage, at) => `${at + 1}. ${stage.pass}`),
    (index) => study.go({ stage: index + 1 }, "stage"),
  );
  const toggle = checkbox(["Diff"], false, (checked) => address.go({ diff: checked ? "yes" : undefined }));
  const update = () => {
    const index = (address.index("stage", stages.length + 1) || usual + 1) - 1;
    const hasDifference = address.text("diff") === "yes";
    if (index !== shown.index || hasDifference !== shown.hasDifference) {
      shown = { index, hasDifference };
      show();
    }
    picker.select.selectedIndex = index;
    toggle.input.checked = hasDifference;
    listing.update(nextChange() ?? listing.rows.findIndex((row) => isSamePlace(row.subject.place, study.start)));
  };
  return { root: pane("IR", [picker.root, toggle.root, tally, skip], listing.root), update };
}

/** @param {Study} study @param {Stage} stage @returns {Row[]} */
function stageRows(study, { text, lines, elsewhere, instructions }) {
  const file = study.first.place?.file ?? "";
  const places = new Map(instructionsOf(study.first).map((it) => [it.id, it.place]));
  return text
    .trimEnd()
    .split("\n")
    .map((text, at) => {
      const [instruction, foreign] = [instructions[at], elsewhere[at]];
      const place = lines[at] ? { file, line: lines[at] } : (foreign ?? places.get(instruction ?? -1));
      // Code from another file, such as a header, has that file's name in the margin.
      const margin = foreign
        ? `${clipped(foreign.file.replace(/.*\//, ""), 12)}:${foreign.line}`
        : String(lines[at] || "");
      return { margin, text, subject: { place, instruction }, isRelated: () => isAbout(study, text, place) };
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
