// Lines of code in a list box. A click or an arrow key selects a line.

import { greatest, html } from "../elements.js";

/** @import { Study, Subject } from "./selection.js" */

/**
 * @typedef {object} Row
 * @property {string} margin A line number, a count or the sign of a change.
 * @property {string} text
 * @property {Subject} subject What selecting it selects.
 * @property {() => boolean} isRelated Whether it has to do with the selection.
 * @property {string} [badge] A short mark between the margin and the text.
 * @property {string} [style]
 * @property {string} [remark]
 * @property {number} [heat] From 0 to 1: the length of a bar behind the margin.
 */

/** The browser lays out only the groups of this many rows that are in sight. */
const GROUP = 64;
/** In pixels. */
const ROW_HEIGHT = 18;

let listings = 0;

export class Listing {
  /** @type {Row[]} */
  rows = [];
  /** @type {HTMLElement[]} */
  elements = [];
  /** The row that the arrow keys start from. */
  cursor = 0;
  /** Whether the rows have changed since the last update. */
  isNew = true;

  /** @param {Study} study @param {string} name */
  constructor(study, name) {
    this.study = study;
    /** What choosing a row does. @type {(subject: Subject, series?: string) => void} */
    this.select = (subject, series) => study.select(subject, series);
    this.root = html("div", {
      id: `list-${listings++}`,
      class: "listing",
      role: "listbox",
      tabindex: 0,
      "aria-label": name,
    });
    this.root.addEventListener("click", ({ target }) => {
      const row = /** @type {Element} */ (target).closest(".row");
      if (row instanceof HTMLElement) this.choose(this.elements.indexOf(row));
    });
    this.root.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.rows = rows;
    const badge = greatest(rows, (row) => row.badge?.length ?? 0);
    this.elements = rows.map((row) => rowElement(row, badge > 0));
    this.cursor = 0;
    this.isNew = true;
    const margin = greatest(rows, (row) => row.margin.length);
    const width = greatest(rows, (row) => row.text.replaceAll("\t", "    ").length + (row.remark?.length ?? 0));
    const sheet = html("div", {
      style: `--margin: ${margin}ch; --badge: ${badge}ch; --row: ${ROW_HEIGHT}px; min-width: ${margin + badge + width + 8}ch`,
    });
    for (let first = 0; first < rows.length; first += GROUP) {
      const group = this.elements.slice(first, first + GROUP);
      sheet.append(html("div", { class: "group", style: `height: ${group.length * ROW_HEIGHT}px` }, ...group));
    }
    this.root.replaceChildren(sheet);
  }

  /** Marks the rows of the selection and brings one into sight. If it has none, new rows open at row `start`. */
  update(start = 0) {
    const { study, rows } = this;
    const related = rows.map((row) => row.isRelated());
    const selected = rows.map(
      ({ subject }) => subject === study.selected || study.isSelected(subject.instruction, subject.build),
    );
    this.elements.forEach((element, at) => {
      element.classList.toggle("related", related[at]);
      if (selected[at] !== element.hasAttribute("aria-selected")) element.ariaSelected = selected[at] ? "true" : null;
    });
    const own = rows[this.cursor]?.subject === study.selected ? this.cursor : -1;
    const nearby = related.findIndex((is, at) => is && this.isInSight(at));
    const inBlock = rows.findIndex((row, at) => related[at] && row.subject.block === study.block);
    const best = [own, selected.indexOf(true), nearby, inBlock, related.indexOf(true), this.isNew ? start : -1].find(
      (at) => at >= 0,
    );
    if (best !== undefined) this.reveal(best);
    // A folded listing cannot scroll yet.
    if (this.root.clientHeight > 0) this.isNew = false;
  }

  /** @param {number} at */
  isInSight(at) {
    const top = at * ROW_HEIGHT - this.root.scrollTop;
    return top >= 0 && top + ROW_HEIGHT <= this.root.clientHeight;
  }

  /** @param {number} at */
  reveal(at) {
    if (!this.elements[at]) return;
    this.cursor = at;
    this.elements[at].id = `${this.root.id}-${at}`;
    this.root.setAttribute("aria-activedescendant", this.elements[at].id);
    if (!this.isInSight(at)) this.root.scrollTop = at * ROW_HEIGHT - this.root.clientHeight / 4;
  }

  /** @param {number} at @param {string} [series] As for the address. */
  choose(at, series) {
    this.cursor = Math.max(0, Math.min(at, this.rows.length - 1));
    this.select(this.rows[this.cursor]?.subject ?? {}, series);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const page = Math.floor(this.root.clientHeight / ROW_HEIGHT);
    const all = this.rows.length;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: all, Home: -all, Enter: 0, " ": 0 }[
      event.key
    ];
    if (step === undefined) return;
    event.preventDefault();
    this.choose(this.cursor + step, this.root.id);
  }
}

/** @param {Row} row @param {boolean} hasBadges */
function rowElement({ margin, badge, text, style = "", remark, heat }, hasBadges) {
  return html(
    "div",
    { class: `row ${style}`, role: "option" },
    html("span", { class: "margin", style: heat ? `--heat: ${Math.max(100 * heat, 3)}%` : undefined }, margin),
    hasBadges && html("span", { class: "badge" }, badge),
    text,
    remark && html("span", { class: "remark" }, remark),
  );
}
