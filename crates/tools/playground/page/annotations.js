// What mcc says of a program, as annotations of the lines of its source, which is called `name`.

import { counted } from "../../explain/page/elements.js";

/** @import { Annotation, Checked, Diagnostic, Explained, Place } from "./model" */

/** Hot spots and remarks are shown for code that takes at least this share of the run. */
const LEAST_SHARE = 0.02;
const MOST_REMARKS_A_LINE = 3;

/** @param {string} name @param {Place | null} place @param {Annotation["kind"]} kind @param {string} text */
function at(name, place, kind, text) {
  return place?.file === name ? [{ line: place.line, kind, text }] : [];
}

/** @param {string} text @param {string | null} help */
function withHelp(text, help) {
  return help ? `${text}; ${help}` : text;
}

/** @param {Diagnostic[]} diagnostics @param {string} name @returns {Annotation[]} */
export function ofDiagnostics(diagnostics, name) {
  return diagnostics
    .filter((it) => it.file === name)
    .map((it) => ({ ...it, kind: it.is_error ? "error" : "warning", text: withHelp(it.message, it.help) }));
}

/** @param {Checked} checked @param {string} name @returns {Annotation[]} */
export function ofFindings({ findings: { fault, leaks } }, name) {
  return (fault ? [fault] : leaks).flatMap((it) => [
    ...at(name, it.place, fault ? "error" : "warning", withHelp(it.message, it.help)),
    ...it.notes.flatMap((note) => at(name, note.place, "note", note.message)),
  ]);
}

/** @param {Explained} explained @param {string} name @returns {Annotation[]} */
export function ofExplanation({ run, spots, remarks, advice }, name) {
  const total = run?.cycles ?? 0;
  const percent = (/** @type {number} */ cycles) => `${Math.round((100 * cycles) / total)}% of the run`;
  const annotations = [];
  for (const { cycles, edits, change, note } of advice ?? []) {
    if (cycles === null) continue;
    // A change of flags has no line of its own, and goes with the hottest.
    const text = `Advice: ${change} saves ${counted(total - cycles, "cycle")}, ${percent(total - cycles)}. ${note}`;
    annotations.push(...at(name, edits[0]?.place ?? spots[0]?.place ?? null, "warning", text));
  }
  for (const spot of spots.filter((it) => it.cycles >= LEAST_SHARE * total)) {
    annotations.push(...at(name, spot.place, "note", `${percent(spot.cycles)}, limited by ${spot.limit.text}`));
  }
  const counts = new Map();
  for (const { place, source, text } of remarks.filter((it) => (it.cycles ?? 0) >= LEAST_SHARE * total)) {
    counts.set(place.line, (counts.get(place.line) ?? 0) + 1);
    if (counts.get(place.line) <= MOST_REMARKS_A_LINE)
      annotations.push(...at(name, place, "note", `\`${source}\`: ${text}`));
  }
  return annotations;
}
