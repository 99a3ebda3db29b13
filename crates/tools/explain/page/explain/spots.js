// Where the whole program's time goes: the hot spots with their limits, the advice and the remarks, beside the source.

import { sourcePane } from "./code.js";
import { linkedText } from "./links.js";
import { legend, pane, sideBySide } from "./panes.js";

/** @import { Study } from "./selection.js" */

/** @param {Study} study */
export function spotsView(study) {
  const { findings, builds, files } = study.contents;
  /** @param {string} title @param {string} hint @param {Line[]} lines @param {string} otherwise @returns {View} */
  const part = (title, hint, lines, otherwise) => {
    const { root, update } = linkedText(study, title, lines.length > 0 ? lines : [{ text: otherwise, link: null }]);
    root.classList.add("findings");
    return { root: pane(title, [legend(hint)], root), update };
  };
  const spots = findings.spots.flatMap((spot) => spot.lines);
  const noSpots = builds[0].run
    ? "No part of the program stands out."
    : "The program was not run, so nothing was counted.";
  const parts = [
    part("Hot spots", "of the whole program", [...findings.advice, ...spots], noSpots),
    part("Remarks", "each leads to its line", findings.remarks, "The optimiser made no remarks on this code."),
  ];
  if (files.length === 0) return sideBySide("hot-spots", parts);
  return sideBySide("hot-spots", [...parts, sourcePane(study)], [4, 3, 3]);
}
