// One figure of a colouring: the interference graph after a step.

import { PALETTE, classes, clipped, counted, svg, words } from "../elements.js";
import { CHARACTER } from "./figure.js";
import { SCROLL_BAR } from "./zoom.js";

/** @import { Figure } from "./figure.js" */
/** @import { Replay } from "./replay.js" */

/** A larger graph shows only the node that a step is about, and its neighbours. */
const MOST_NODES = 16;
/** In pixels: a node's radius, the room around the ring, and the least size of a ring of few nodes and of many. */
const RING = { node: 21, beside: 56, above: 25, few: [300, 170], many: [560, 270], tallest: 520 };

/** The ring takes the room that there is, so that its text keeps its size. @param {HTMLElement} frame @param {number} count */
function ringIn({ offsetWidth, offsetHeight }, count) {
  const isMany = count > 8;
  const [leastWidth, leastHeight] = isMany ? RING.many : RING.few;
  const height = Math.max(leastHeight, Math.min(offsetHeight - 4, RING.tallest));
  const down = height / 2 - RING.above;
  const width = Math.max(leastWidth, Math.min(offsetWidth - SCROLL_BAR, 2 * (down * (isMany ? 3 : 1.6) + RING.beside)));
  return { width, height, down, across: width / 2 - RING.beside };
}

/** @param {Figure} figure @param {HTMLElement} key The legend. @param {Replay} replay @param {number} focus
 * @param {boolean} isActedOn Whether the last step was about `focus`. */
export function drawInterference(figure, key, replay, focus, isActedOn) {
  const all = [...replay.choices.keys()];
  const isWhole = all.length <= MOST_NODES;
  const around = isWhole ? all : surroundings(replay, focus);
  const ring = around.slice(0, isWhole ? MOST_NODES : MOST_NODES - 1).sort((a, b) => a - b);
  const extent = `Of ${counted(all.length, "node")}, this shows ${replay.label(focus)} and ${ring.length} of the ${around.length} joined to it. `;
  key.textContent = `${isWhole ? "" : extent}“3 < 4”: neighbours against registers. Dotted: a move.`;
  const { width, height, across, down } = ringIn(figure.root, ring.length);
  const places = new Map(
    ring.map((node, at) => {
      const angle = (2 * Math.PI * at) / ring.length;
      return [node, [width / 2 + across * Math.sin(angle), height / 2 - down * Math.cos(angle)]];
    }),
  );
  if (!isWhole) places.set(focus, [width / 2, height / 2]);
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
  figure.draw(width, height, [...lines, ...shapes]);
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
  const choices = replay.allowed(node).length;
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
