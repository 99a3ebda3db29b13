// Steps through graph colouring, forwards and back, round by round.

import { address } from "../address.js";
import { button, counted, grouped, html, menu } from "../elements.js";
import { Figure } from "./figure.js";
import { drawInterference } from "./interference.js";
import { narrate } from "./narration.js";
import { columns, legend, pane } from "./panes.js";
import { Replay } from "./replay.js";
import { stepControls } from "./steps.js";

/** @import { Study } from "./selection.js" */

/** How many nodes of the stack are listed. */
const MOST_STACKED = 16;
/** The steps that can be skipped to. */
const SKIPS = {
  simplify: "simplify",
  coalesce: "coalesce",
  freeze: "freeze",
  victim: "stuck",
  pop: "select",
  spill: "spill",
};

/** @param {Study} study @returns {Promise<View>} */
export async function colouringView(study) {
  if (study.first.rounds.length > 0) return new Stepper(study, 0);
  const hasGraph = (await study.unpackSecond())?.rounds.length;
  const [first, second] = [0, 1].map((build) => `“${study.strategy(build)}”`);
  const notice = html(
    "div",
    { class: "notice" },
    html("p", {}, `The allocator of ${first} built no interference graph for this function.`),
  );
  if (!hasGraph) {
    notice.append(html("p", {}, `Nor did that of ${second}. To see one, make this page with --alloc irc.`));
    return { root: notice, update() {} };
  }
  const stepper = new Stepper(study, 1);
  // The second build's graph is on show once the address has a round of it.
  const isShown = () => address.text("round") !== undefined;
  const offer = button(`Show the graph of ${second}`, () => study.go({ round: 1 }));
  notice.append(offer);
  const update = () => {
    const hadFocus = document.activeElement === offer;
    [notice.hidden, stepper.root.hidden] = [isShown(), !isShown()];
    if (!isShown()) return;
    stepper.update();
    if (hadFocus) stepper.slider.focus();
  };
  const step = (/** @type {number} */ direction) => isShown() && stepper.step(direction);
  return { root: html("div", { class: "rows" }, notice, stepper.root), update, step };
}

class Stepper {
  caption = html("p", { class: "caption story", role: "status" });
  key = legend("");
  stack = html("ol", { class: "stack", "aria-label": "Stack" });
  aside = html("p", { class: "caption" });
  skips = html("div", { class: "bar" });

  /** @param {Study} study @param {number} build */
  constructor(study, build) {
    this.study = study;
    const { rounds, values } = study.chapter(build);
    this.replays = rounds.map((round) => new Replay(round, values, build));
    this.figure = new Figure(study, "Interference graph");
    const names = rounds.map(({ nodes }, at) => `${at + 1} of ${rounds.length}: ${counted(nodes.length, "node")}`);
    this.picker = menu("Round", names, (round) => this.go(round, 0));
    const { slider, controls } = stepControls(
      (direction) => this.step(direction),
      (position) => this.go(this.round, position),
    );
    this.slider = slider;
    const title = build ? `Colouring: ${study.strategy(build)}` : "Colouring";
    const bar = [this.picker.root, ...controls, this.figure.zoom.root];
    const panes = [
      pane(title, bar, this.caption, this.figure.root, this.key),
      pane("Stack", [legend("top first")], this.stack, this.aside, this.skips),
    ];
    this.root = columns("colouring", panes, [4, 1]);
    const present = new Set(rounds.flatMap((round) => round.steps.map((step) => step.action)));
    const skips = Object.entries(SKIPS).filter(([action]) => present.has(action));
    this.skips.append(
      legend("Skip to the next"),
      ...skips.map(([action, name]) => button(name, () => this.skip(action))),
    );
  }

  /** From 0. */
  get round() {
    return (address.index("round", this.replays.length + 1) || 1) - 1;
  }

  /** How many steps of the round have been taken. */
  get position() {
    return address.index("step", this.replays[this.round].steps.length + 1) ?? 0;
  }

  /** One step forwards or back, into the next round if need be. @param {number} direction */
  step(direction) {
    const [position, neighbour] = [this.position + direction, this.replays[this.round + direction]];
    if (position >= 0 && position <= this.replays[this.round].steps.length) this.go(this.round, position);
    else if (neighbour) this.go(this.round + direction, direction > 0 ? 0 : neighbour.steps.length);
  }

  /** After the last such step comes the first. @param {string} action */
  skip(action) {
    const places = this.replays.flatMap(({ steps }, round) =>
      steps.flatMap((step, at) => (step.action === action ? [[round, at + 1]] : [])),
    );
    const [round, position] =
      places.find(([round, at]) => round > this.round || (round === this.round && at > this.position)) ?? places[0];
    this.go(round, position);
  }

  /** @param {number} round @param {number} position */
  go(round, position) {
    this.study.go({ round: round + 1, step: position, centre: this.study.selected.variable && "step" }, "step");
  }

  /** A large graph moves to the selected variable, until the next step. */
  update() {
    if (address.text("centre") === "step") return this.draw(undefined);
    const replay = this.replays[this.round];
    const isSelected = (/** @type {number} */ node) => replay.name(node) === this.study.selected.variable;
    const nodes = [...this.figure.shapes().map((shape) => Number(shape.dataset.key)), ...replay.choices.keys()];
    this.draw(nodes.find(isSelected));
  }

  /** @param {number | undefined} centre */
  draw(centre) {
    const replay = this.replays[this.round];
    const { steps } = replay;
    replay.seek(this.position);
    const step = steps[this.position - 1];
    const subject = replay.find(step?.value ?? replay.mostCrowded());
    const focus = replay.find(centre ?? subject);
    const isLast = this.position === steps.length;
    const ending =
      this.round + 1 < this.replays.length ? " The next round builds the graph again." : " The colouring is done.";
    const number = `Figure ${grouped(this.position + 1)} of ${grouped(steps.length + 1)}. `;
    this.caption.replaceChildren(html("b", {}, number), narrate(replay, this.position) + (isLast ? ending : ""));
    // The graph gets the room that the text leaves.
    drawInterference(this.figure, this.key, replay, focus, step !== undefined && focus === subject);
    this.picker.select.selectedIndex = this.round;
    Object.assign(this.slider, { max: steps.length, value: this.position });

    const items = replay.stack
      .slice(-MOST_STACKED)
      .reverse()
      .map((node) => html("li", {}, replay.label(node)));
    const rest = replay.stack.length - items.length;
    if (rest > 0) items.push(html("li", { class: "faint" }, `and ${grouped(rest)} more`));
    this.stack.replaceChildren(...items);
    const out = [...replay.removed].filter(([, where]) => where !== "stacked").map(([node]) => replay.label(node));
    const more = out.length > MOST_STACKED ? ` and ${out.length - MOST_STACKED} more` : "";
    this.aside.textContent = out.length > 0 ? `Set aside: ${out.slice(-MOST_STACKED).join(", ")}${more}` : "";
  }
}
