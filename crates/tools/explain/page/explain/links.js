// Text as on a terminal, in which a line that is about something selects it: by a click, or by ↑, ↓ and Enter.

import { classes, html } from "../elements.js";
import { isSameSubject } from "./selection.js";

/** @import { Study } from "./selection.js" */

/** @param {Study} study @param {string} name @param {Line[]} lines @returns {View} */
export function linkedText(study, name, lines) {
  const root = html("pre", { class: "linked", role: "region", "aria-label": name });
  const indent = Math.max(0, lines[0]?.text.search(/\S/) ?? 0);
  /** @type {{ element: HTMLElement, link: Link }[]} */
  const links = [];
  for (const { text, link } of lines) {
    const margin = Math.max(0, text.search(/\S/));
    // The rows of a table have gaps, and must not wrap.
    const style = classes({ detail: margin > indent, tabular: /\S {2,}\S/.test(text) });
    const element = html("div", { class: style }, `${text.slice(Math.min(indent, margin))}\n`);
    root.append(element);
    if (!link) continue;
    Object.assign(element, { role: "link", tabIndex: -1 });
    element.addEventListener("click", () => study.follow(link));
    links.push({ element, link });
  }
  // Tab stops at one link, or at the text if it has none.
  let entry = links[0]?.element ?? root;
  entry.tabIndex = 0;
  root.addEventListener("keydown", (event) => {
    const at = links.findIndex(({ element }) => element === event.target);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    // Past the last link, an arrow scrolls.
    const next = step && at >= 0 ? links[at + step] : undefined;
    if (next) next.element.focus();
    else if (at >= 0 && event.key === "Enter") study.follow(links[at].link);
    else return;
    event.preventDefault();
  });
  const update = () => {
    const current = [];
    for (const { element, link } of links) {
      const isCurrent = study.functionOf(link) === study.index && isSameSubject(link, study.selected);
      element.ariaCurrent = isCurrent ? "true" : null;
      if (isCurrent) current.push(element);
    }
    if (current.length === 0 || current.includes(entry)) return;
    entry.tabIndex = -1;
    entry = current.find((element) => element === document.activeElement) ?? current[0];
    entry.tabIndex = 0;
    entry.scrollIntoView({ block: "nearest" });
  };
  return { root, update };
}
