// The code of two strategies side by side, block beside block, with their differences marked.

import { button, counted, grouped, html } from "../elements.js";
import { pairBlocks, pairInstructions } from "./alignment.js";
import { instructionRows, labelRow } from "./assembly.js";
import { Listing } from "./listing.js";
import { columns, legend, pane } from "./panes.js";
import { isSamePlace, mostRuns } from "./selection.js";
import { totalsPane } from "./totals.js";

/** @import { Pair } from "./alignment.js" */
/** @import { Row } from "./listing.js" */
/** @import { Study } from "./selection.js" */

const BADGES = { same: "", operands: "~", moved: "↕", only: "+" };

/** @param {Study} study @returns {Promise<View>} */
export async function strategiesView(study) {
  const second = await study.unpackSecond();
  if (second) return new Comparison(study, [study.first, second]);
  return {
    root: html("p", { class: "notice" }, `“${study.strategy(1)}” made no code for this function.`),
    update() {},
  };
}

class Comparison {
  status = html("span", { role: "status" });

  /** @param {Study} study @param {Chapter[]} chapters */
  constructor(study, chapters) {
    this.study = study;
    const hasOneSource = isSamePlace(chapters[0].place, chapters[1].place);
    const pairs = pairBlocks(
      chapters.map((chapter) => chapter.blocks),
      hasOneSource,
    );
    const rows = alignedRows(study, chapters, pairs, hasOneSource);
    // Other registers are no news, unless nothing else differs.
    this.differences = runsOf(rows, [BADGES.moved, BADGES.only]);
    if (this.differences.length === 0) this.differences = runsOf(rows, [BADGES.operands]);
    this.listings = ["A", "B"].map((name, build) => {
      const listing = new Listing(study, `${name}: ${study.strategy(build)}`);
      listing.show(rows.map((row) => row[build]));
      return listing;
    });
    scrollTogether(this.listings.map((listing) => listing.root));
    const bar = html(
      "div",
      { class: "bar" },
      button("← Previous", () => this.step(-1)),
      button("Next difference →", () => this.step(1)),
      this.status,
      legend("+ only on this side, ↕ moved in its block, ~ other registers or slots"),
    );
    const panes = this.listings.map(({ root }) => pane(root.ariaLabel ?? "", [], root));
    const body = columns("strategies", [...panes, totalsPane(study, chapters, pairs)], [10, 10, 11]);
    this.root = html("div", { class: "rows aligned" }, bar, body);
  }

  /** The listing that has the selection, unless it is folded. */
  leader() {
    const build = this.study.selected.build ?? 0;
    return this.listings[this.listings[build].root.clientHeight > 0 ? build : 1 - build];
  }

  /** To the next difference or the one before. After the last comes the first. @param {number} direction */
  step(direction) {
    const leader = this.leader();
    const starts = this.differences.map(([first]) => first);
    const start =
      direction > 0
        ? (starts.find((at) => at > leader.cursor) ?? starts[0])
        : (starts.findLast((at) => at < leader.cursor) ?? starts.at(-1));
    if (start === undefined) return;
    // The row of the first build, which shows the second's if it has none.
    for (const listing of this.listings) listing.cursor = start;
    this.listings[0].choose(start, "difference");
  }

  update() {
    const { study, differences } = this;
    const start = this.listings[0].rows.findIndex((row) => row.subject.block === study.block);
    for (const listing of this.listings) listing.update(start);
    const { root, cursor, rows } = this.leader();
    for (const listing of this.listings) listing.root.scrollTop = root.scrollTop;
    const { instruction, build } = rows[cursor]?.subject ?? {};
    const at = differences.findIndex(([first, last]) => first <= cursor && cursor <= last);
    if (differences.length === 0) this.status.textContent = "The code is the same.";
    else if (at < 0 || !study.isSelected(instruction, build))
      this.status.textContent = counted(differences.length, "difference");
    else this.status.textContent = `Difference ${grouped(at + 1)} of ${grouped(differences.length)}`;
  }
}

/** For each line, a row of each build. @param {Study} study @param {Chapter[]} chapters @param {Pair[]} pairs
 * @param {boolean} hasOneSource */
function alignedRows(study, chapters, pairs, hasOneSource) {
  const hottest = Math.max(...chapters.map(mostRuns));
  /** @type {Row[][]} */
  const rows = [];
  /** The shorter side is padded with blanks, which stand for what is opposite. @param {Row[][]} sides */
  const add = (sides) => {
    for (let at = 0; at < Math.max(sides[0].length, sides[1].length); at++) {
      const { subject } = sides[0][at] ?? sides[1][at];
      rows.push(
        sides.map((side) => side[at] ?? { margin: "", text: "", style: "blank", subject, isRelated: () => false }),
      );
    }
  };
  for (const pair of pairs) {
    add(pair.map((block, build) => (block === undefined ? [] : [labelRow(study, build, block)])));
    const code = pair.map((block, build) => (block === undefined ? [] : chapters[build].blocks[block].instructions));
    for (const sides of pairInstructions(code, hasOneSource)) {
      add(
        sides.map((side, build) => {
          if (!side) return [];
          const own = instructionRows(study, build, pair[build] ?? 0, side.instruction, hottest);
          return own.map((row) => ({ ...row, badge: BADGES[side.change], style: `${row.style} ${side.change}` }));
        }),
      );
    }
  }
  return rows;
}

/** The first and last of each run of lines with one of `badges`. @param {Row[][]} rows @param {string[]} badges */
function runsOf(rows, badges) {
  /** @type {number[][]} */
  const runs = [];
  for (const [at, sides] of rows.entries()) {
    if (!sides.some((row) => badges.includes(row.badge ?? ""))) continue;
    const last = runs.at(-1);
    if (last?.[1] === at - 1) last[1] = at;
    else runs.push([at, at]);
  }
  return runs;
}

/** @param {HTMLElement[]} elements */
function scrollTogether(elements) {
  /** Where each was last put. The event for that move must not pull the other back. */
  const followed = [-1, -1];
  for (const [at, element] of elements.entries()) {
    element.addEventListener("scroll", () => {
      const isEcho = element.scrollTop === followed[at];
      followed[at] = -1;
      if (isEcho) return;
      elements[1 - at].scrollTop = element.scrollTop;
      followed[1 - at] = elements[1 - at].scrollTop;
    });
  }
}
