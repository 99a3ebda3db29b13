// Steps through graph colouring, forwards and back, round by round.

import { button, counted, grouped, html, menu } from "../elements.js";
import { Figure } from "./figure.js";
import { drawInterference, narrate } from "./interference.js";
import { legend, pane } from "./listing.js";
import { Replay } from "./replay.js";

/** @import { Study } from "./selection.js" */

/** How many nodes of the stack are listed. */
const MOST_STACKED = 16;
/** The steps that can be skipped to. */
const SKIPS = {
  simplify: "simplify",
  coalesce: "coalesce",
  freeze: "freeze",
  victim: "victim",
  pop: "select",
  spill: "spill",
};

/** @param {Study} study @returns {Promise<View>} */
export async function colouringView(study) {
  if (study.first.rounds.length > 0) return new Stepper(study, 0);
  const [first, second] = study.contents.builds.map((build) => `“${build.strategy}”`);
  const notice = html(
    "div",
    { class: "notice" },
    html("p", {}, `The allocator of ${first} built no interference graph for this function.`),
  );
  /** @type {View} */
  const view = { root: html("div", { class: "columns" }, notice), update() {} };
  const offer = button(`Show the graph of ${second}`, () => {
    const stepper = new Stepper(study, 1);
    view.root.replaceChildren(stepper.root);
    view.update = () => stepper.update();
    view.press = (event) => stepper.press(event);
    stepper.update();
    stepper.slider.focus();
  });
  const hasGraph = (await study.unpackSecond())?.rounds.length;
  notice.append(
    hasGraph ? offer : html("p", {}, `Nor did that of ${second}. To see one, make this page with --alloc irc.`),
  );
  return view;
}

class Stepper {
  round = 0;
  /** How many steps of the round have been taken. */
  position = 0;
  slider = html("input", { type: "range", min: 0, "aria-label": "Step" });
  caption = html("p", { class: "caption story", role: "status" });
  extent = legend("");
  stack = html("ol", { class: "stack", "aria-label": "Stack" });
  aside = html("p", { class: "caption" });
  skips = html("div", { class: "bar" });

  /** @param {Study} study @param {number} build */
  constructor(study, build) {
    this.chapter = study.chapter(build);
    const { rounds, values } = this.chapter;
    this.replays = rounds.map((round) => new Replay(round, values, build));
    this.figure = new Figure(study, "Interference graph");
    this.figure.root.classList.add("fitted");
    const names = rounds.map(
      ({ nodes, edges }, at) =>
        `${at + 1} of ${rounds.length}: ${counted(nodes.length, "node")}, ${counted(edges.length, "edge")}`,
    );
    this.picker = menu("Round", names, (round) => this.go(round, 0));
    const controls = [
      this.picker.root,
      button("← Back", () => this.step(-1)),
      button("Next →", () => this.step(1)),
      this.slider,
    ];
    const key = legend("“3 < 4” is a node’s degree against the registers that it may take. A dotted edge is a move.");
    const title = build ? `Colouring by ${study.contents.builds[build].strategy}` : "Colouring";
    this.root = html(
      "div",
      { class: "columns narrow-last" },
      pane(title, controls, this.caption, this.figure.root, html("div", { class: "bar" }, this.extent, key)),
      pane("Stack", [legend("top first")], this.stack, this.aside, this.skips),
    );
    const present = new Set(rounds.flatMap((round) => round.steps.map((step) => step.action)));
    const skips = Object.entries(SKIPS).filter(([action]) => present.has(action));
    this.skips.append(
      legend("Skip to the next"),
      ...skips.map(([action, name]) => button(name, () => this.skip(action))),
    );
    this.slider.addEventListener("input", () => this.go(this.round, this.slider.valueAsNumber));
  }

  /** The left and right arrows step, wherever the focus is. @param {KeyboardEvent} event */
  press(event) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    this.step(step);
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
    [this.round, this.position] = [round, position];
    this.draw(undefined);
  }

  /** A large graph moves to the selected variable, until the next step. */
  update() {
    const replay = this.replays[this.round];
    const isSelected = (/** @type {number} */ node) => replay.name(node) === this.figure.study.selected.variable;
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
    this.extent.textContent = drawInterference(this.figure, replay, focus, step !== undefined && focus === subject);
    const isLast = this.position === steps.length;
    const ending =
      this.round + 1 < this.replays.length ? " The next round builds the graph again." : " The colouring is done.";
    const number = `Figure ${grouped(this.position + 1)} of ${grouped(steps.length + 1)}. `;
    this.caption.replaceChildren(html("b", {}, number), narrate(replay, step) + (isLast ? ending : ""));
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
    this.aside.textContent = out.length > 0 ? `Without a register: ${out.slice(-MOST_STACKED).join(", ")}${more}` : "";
  }
}
