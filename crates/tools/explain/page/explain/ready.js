// Steps through list scheduling, forwards and back: what waited, what was ready, which was picked, and by which rule.

import { address } from "../address.js";
import { counted, grouped, html, menu } from "../elements.js";
import { Listing } from "./listing.js";
import { columns, legend, pane } from "./panes.js";
import { blockName, isSamePlace } from "./selection.js";
import { stepControls } from "./steps.js";

/** @import { Row } from "./listing.js" */
/** @import { Study } from "./selection.js" */

/** What the rules of the critical-path picker mean, in the order in which it tries them. @type {Record<string, string>} */
const RULES = {
  "the others needed more registers": "Each of them would have raised the pressure too early.",
  "it could issue soonest": "The runner-up had to wait longer for an operand or a pipe.",
  "its pipe had the longest queue": "The runner-up could issue as soon, but more work is left for the winner’s pipe.",
  "it starts the longest chain": "The runner-up could issue as soon, but has a shorter path of latencies to the end.",
  "it came first": "The runner-up tied with it on every other rule, so their old order decided.",
};

/** @param {Study} study @returns {View} */
export function readyListView(study) {
  if (study.first.schedules.length > 0) return new PickStepper(study);
  const text = `No scheduler of “${study.strategy(0)}” logged any picks for this function.`;
  return { root: html("p", { class: "notice" }, text), update() {} };
}

class PickStepper {
  caption = html("p", { class: "caption story", role: "status" });
  /** The pick that the lists were made for. @type {Picked | undefined} */
  shown;

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    this.schedules = study.first.schedules;
    /** The block of the final code in which each instruction ended up. */
    this.homes = new Map(study.first.blocks.flatMap((block, at) => block.instructions.map(({ id }) => [id, at])));
    const names = this.schedules.map((schedule) => this.title(schedule));
    this.picker = menu("Block", names, (schedule) => study.go({ schedule, pick: 1 }));
    const { slider, controls } = stepControls(
      (direction) => this.step(direction),
      (position) => this.seek(position),
    );
    this.slider = slider;
    this.lists = ["Waiting", "Ready", "Issued"].map((name) => new Listing(study, name));
    // Asking about a row leaves the step where it is.
    for (const list of this.lists) list.select = (subject, series) => study.select(subject, series, this.place());
    const [waiting, ready, issued] = this.lists.map((list) => list.root);
    const panes = [
      pane("Waiting", [legend("for others to issue")], waiting),
      pane("Ready", [legend("the winner, then the longest ready")], ready),
      pane("Issued", [legend("by planned cycle")], issued),
    ];
    const bar = html("div", { class: "bar" }, this.picker.root, ...controls);
    this.root = html("div", { class: "rows" }, bar, this.caption, columns("ready-list", panes, [3, 4, 3]));
  }

  /** @param {Schedule} schedule */
  title(schedule) {
    const home = this.homeOf(schedule);
    const name = home === undefined ? `b${schedule.block}` : blockName(this.study.first, home);
    return `${name}, ${schedule.pass}: ${counted(schedule.picks.length, "pick")}`;
  }

  /** The block of the final code that got most of its instructions. @param {Schedule} schedule */
  homeOf({ picks }) {
    /** @type {Map<number, number>} */
    const votes = new Map();
    for (const { id } of picks) {
      const home = this.homes.get(id);
      if (home !== undefined) votes.set(home, (votes.get(home) ?? 0) + 1);
    }
    return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0];
  }

  /** The schedule on show, and its pick from 1: those of the address, or else of the selection. */
  place() {
    const { study, schedules } = this;
    const isSelected = (/** @type {Picked} */ { id }) => study.isSelected(id);
    const schedule =
      address.index("schedule", schedules.length) ??
      [
        schedules.findIndex((it) => it.is_kept && it.picks.some(isSelected)),
        schedules.findIndex((it) => it.is_kept && this.homeOf(it) === study.block),
        schedules.findIndex((it) => this.homeOf(it) === study.block),
      ].find((at) => at >= 0) ??
      0;
    const { picks } = schedules[schedule];
    return { schedule, pick: address.index("pick", picks.length + 1) || picks.findIndex(isSelected) + 1 || 1 };
  }

  /** @param {number} direction */
  step(direction) {
    this.seek(this.place().pick - 1 + direction);
  }

  /** @param {number} position From 0. */
  seek(position) {
    const { schedule } = this.place();
    if (this.schedules[schedule].picks[position]) this.study.go({ schedule, pick: position + 1 }, "pick");
  }

  update() {
    const { schedule, pick } = this.place();
    const { picks } = this.schedules[schedule];
    const now = pick - 1;
    const later = picks.slice(pick);
    const rivals = later.filter((it) => it.ready_from <= now);
    this.picker.select.selectedIndex = schedule;
    Object.assign(this.slider, { max: picks.length - 1, value: now });
    const number = html("b", {}, `Pick ${grouped(pick)} of ${grouped(picks.length)}. `);
    this.caption.replaceChildren(
      number,
      html("code", {}, picks[now].text),
      narratePick(this.schedules[schedule], now, rivals.length),
    );
    if (this.shown !== picks[now]) {
      this.shown = picks[now];
      const byReadiness = (/** @type {Picked} */ a, /** @type {Picked} */ b) =>
        a.ready_from - b.ready_from || a.id - b.id;
      const waiting = later.filter((it) => it.ready_from > now).sort(byReadiness);
      const ready = [picks[now], ...rivals.sort(byReadiness)];
      const badge = (/** @type {Picked} */ it) => {
        if (it === picks[now]) return "picked";
        return it.ready_from === now && now > 0 ? "new" : "";
      };
      this.lists[0].show(waiting.map((it) => this.row(it, "")));
      this.lists[1].show(ready.map((it) => ({ ...this.row(it, ""), badge: badge(it) })));
      this.lists[2].show(picks.slice(0, pick).map((it) => this.row(it, String(it.cycle))));
    }
    for (const list of this.lists) {
      const winner = list.rows.findIndex((row) => row.style === "winner");
      const isNewStep = list.isNew;
      list.update();
      if (isNewStep && winner >= 0) list.reveal(winner);
    }
  }

  /** @param {Picked} pick @param {string} margin @returns {Row} */
  row(pick, margin) {
    const { id, text, place, stalled } = pick;
    return {
      margin,
      text,
      style: pick === this.shown ? "winner" : "",
      remark: margin && stalled ? `after a stall of ${stalled}` : undefined,
      subject: { instruction: id, place },
      isRelated: () => this.study.selected.instruction === undefined && isSamePlace(place, this.study.selected.place),
    };
  }
}

/** The words after the instruction: only what the log records. @param {Schedule} schedule @param {number} now @param {number} rivals How many. */
function narratePick({ picks, is_kept }, now, rivals) {
  const { cycle, stalled, reason } = picks[now];
  const stall = stalled ? `, after a stall of ${counted(stalled, "cycle")}` : "";
  const sentences = [` issues in cycle ${cycle}${stall}.`];
  if (rivals > 0) sentences.push(`It won over ${counted(rivals, "other")}: ${reason}.`, RULES[reason]);
  else if (reason === "nothing else was ready") sentences.push("Nothing else was ready.");
  else sentences.push(`The log names no rival, and gives this reason: ${reason}.`);
  if (!is_kept) sentences.push("The pass did not keep this order.");
  return sentences.filter(Boolean).join(" ");
}
