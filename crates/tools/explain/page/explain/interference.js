// One figure of a colouring: the interference graph, and a sentence on the step that led to it.

import { PALETTE, classes, clipped, counted, svg, words } from "../elements.js";
import { CHARACTER } from "./figure.js";

/** @import { Figure } from "./figure.js" */
/** @import { Replay } from "./replay.js" */

/** A larger graph shows only the node that a step is about, and its neighbours. */
const MOST_NODES = 16;
const RING = { width: 760, height: 440, across: 300, down: 180, node: 21 };

/** Gives a note on what is left out. @param {Figure} figure @param {Replay} replay @param {number} focus
 * @param {boolean} isActedOn Whether the last step was about `focus`. */
export function drawInterference(figure, replay, focus, isActedOn) {
  const all = [...replay.choices.keys()];
  const isWhole = all.length <= MOST_NODES;
  const around = isWhole ? all : surroundings(replay, focus);
  const ring = around.slice(0, isWhole ? MOST_NODES : MOST_NODES - 1).sort((a, b) => a - b);
  const across = ring.length > 8 ? RING.across : RING.down * 1.15;
  const places = new Map(
    ring.map((node, at) => {
      const angle = (2 * Math.PI * at) / ring.length;
      return [node, [RING.width / 2 + across * Math.sin(angle), RING.height / 2 - RING.down * Math.cos(angle)]];
    }),
  );
  if (!isWhole) places.set(focus, [RING.width / 2, RING.height / 2]);
  // A merged node leaves a gap, so that the others keep their places.
  for (const node of replay.mergedInto.keys()) places.delete(node);
  const lines = [...places].flatMap(([node, [x, y]]) => {
    const conflicts = replay.neighbours(node);
    const others = new Set([...conflicts, ...replay.neighbours(node, replay.moves)]);
    return [...others]
      .filter((other) => other > node && places.has(other))
      .map((other) => {
        const isNear = node === focus || other === focus;
        const gone = replay.removed.has(node) || replay.removed.has(other);
        const style = classes({
          link: true,
          move: !conflicts.includes(other),
          gone,
          near: isNear && (isActedOn || !isWhole),
          far: !isWhole && !isNear,
        });
        return svg("path", { class: style, d: `M${x} ${y}L${places.get(other)?.join(" ")}` });
      });
  });
  const shapes = [...places].map(([node, place]) =>
    nodeShape(figure, replay, node, place, isActedOn && node === focus),
  );
  figure.draw(RING.width, RING.height, [...lines, ...shapes]);
  if (isWhole) return "";
  return `Of ${counted(all.length, "node")}, this shows ${replay.label(focus)} and ${ring.length} of the ${around.length} joined to it.`;
}

/** Those that a move joins to `focus`, then its neighbours in the graph, then the rest. @param {Replay} replay @param {number} focus */
function surroundings(replay, focus) {
  const conflicts = replay
    .neighbours(focus)
    .sort((a, b) => Number(replay.removed.has(a)) - Number(replay.removed.has(b)));
  return [...new Set([...replay.neighbours(focus, replay.moves).slice(0, MOST_NODES / 4), ...conflicts])];
}

/** @param {Figure} figure @param {Replay} replay @param {number} node @param {number[]} place @param {boolean} isActedOn */
function nodeShape(figure, replay, node, [x, y], isActedOn) {
  const [colour, where, degree] = [replay.colours.get(node), replay.removed.get(node), replay.degree(node)];
  const choices = replay.choices.get(node) ?? 0;
  const label = clipped(
    replay
      .group(node)
      .map((member) => replay.label(member))
      .join("+"),
    12,
  );
  const state = colour ?? where ?? `${degree} ${degree < choices ? "<" : "≥"} ${choices}`;
  const style = classes({
    node: true,
    selected: isActedOn,
    related: replay.name(node) === figure.study.selected.variable,
    gone: where,
    costly: where && where !== "stacked",
    significant: !colour && !where && degree >= choices,
    [`coloured colour-${replay.registers.indexOf(colour ?? "") % PALETTE}`]: colour,
  });
  const width = Math.max(2 * RING.node, Math.max(label.length, state.length - 1) * CHARACTER + 20);
  return figure.shape(
    {
      key: node,
      title: `${replay.name(node)}: ${state}`,
      subject: { variable: replay.name(node), build: replay.build },
      style,
      x,
      y,
    },
    svg("rect", { x: -width / 2, y: -RING.node, width, height: 2 * RING.node, rx: RING.node }),
    words(0, -7, label, "middle strong"),
    words(0, 9, state, "middle state"),
  );
}

/** What `step`, which `replay` has just taken, did and why. @param {Replay} replay @param {Step | undefined} step */
export function narrate(replay, step) {
  if (!step) return "Build: an edge joins two values that are live at once, and so cannot share a register.";
  const { action, value, other, register, text } = step;
  const name = replay.label(value);
  const taken = () => {
    const colours = new Set(replay.neighbours(value).flatMap((node) => replay.colours.get(node) ?? []));
    const list =
      colours.size > 0 ? `Its neighbours have ${[...colours].join(", ")}.` : "No neighbour has a register yet.";
    const isByChoice = register === null && colours.size < (replay.choices.get(value) ?? 0);
    return isByChoice ? `${list} A register that is left would cost more than a spill.` : list;
  };
  /** @type {Record<string, () => string>} */
  const sentences = {
    simplify: () =>
      `Simplify: ${name} has ${counted(replay.degree(value), "neighbour")}, so a register will be left for it. It goes on the stack.`,
    fold: () => `Fold: ${name} goes on the stack, and its costs pass to its neighbours.`,
    coalesce: () =>
      `Coalesce: ${name} merges into ${replay.label(other ?? value)}, which removes the move between them.`,
    freeze: () => `Freeze: the moves of ${name} will not be coalesced, so that it can be simplified.`,
    victim: () => `Victim: no node was sure of a register, so ${name} leaves the graph. The allocator ${text}.`,
    push: () => `Push: ${name} goes on the stack in the hope that its neighbours will share registers.`,
    pop: () =>
      `Select: ${name} comes off the stack and ${register ? `takes ${register}` : "gets no register"}. ${taken()}`,
    spill: () => `Spill: ${name} goes to memory, and each of its loads and stores gets a short range of its own.`,
    rematerialise: () => `Rematerialise: ${name} will be computed again wherever it is needed.`,
    assign: () => `Assign: ${name} takes ${register}. ${taken()}`,
  };
  return sentences[action]?.() ?? text;
}
