// What a step of colouring did, and why.

import { counted } from "../elements.js";

/** @import { Replay } from "./replay.js" */

/** The sentences for the state of `replay` after `position` steps. @param {Replay} replay @param {number} position */
export function narrate(replay, position) {
  const [step, next] = [replay.steps[position - 1], replay.steps[position]];
  const text = step
    ? aboutStep(replay, step)
    : "Build: an edge joins two values that are live at once, and so cannot share a register.";
  return next?.action === "victim" ? `${text} ${aboutBeingStuck(replay)}` : text;
}

/** @param {Replay} replay */
function aboutBeingStuck(replay) {
  const left = [...replay.choices.keys()].filter((node) => !replay.removed.has(node) && !replay.mergedInto.has(node));
  if (!left.every((node) => replay.degree(node) >= replay.allowed(node).length)) {
    return "Now the allocator is stuck: it finds no node to simplify.";
  }
  const nodes = left.length === 1 ? "the node that is left" : `each of the ${left.length} nodes left`;
  return `Now the allocator is stuck: ${nodes} has at least as many neighbours as registers.`;
}

/** @param {Replay} replay @param {Step} step */
function aboutStep(replay, { action, value, other, register, text }) {
  const name = replay.label(value);
  switch (action) {
    case "simplify":
      return aboutSimplifying(replay, value);
    case "fold":
      return `Fold: ${name} goes on the stack, and its costs pass to its neighbours.`;
    case "coalesce":
      return `Coalesce: ${name} merges into ${replay.label(other ?? value)}, which removes the move between them.`;
    case "freeze":
      return `Freeze: the moves of ${name} will not be coalesced, so that it can be simplified.`;
    case "victim":
      return `Stuck: no node could be simplified, so a victim, ${name}, leaves the graph. The allocator ${text}.`;
    case "push":
      return `Push: ${name} goes on the stack in the hope that its neighbours will share registers.`;
    case "pop":
      if (register === null) return aboutGoingWithout(replay, value);
      return `Select: ${name} comes off the stack and takes ${register}. ${aboutNeighbours(replay, value)}`;
    case "spill":
      return `Spill: ${name} goes to memory, and each of its loads and stores gets a short range of its own.`;
    case "rematerialise":
      return `Rematerialise: ${name} will be computed again wherever it is needed.`;
    case "assign":
      return `Assign: ${name} takes ${register}. ${aboutNeighbours(replay, value)}`;
    default:
      return text;
  }
}

/** Simplifying makes sure that a register will be free, but not that it will be worth taking.
 * @param {Replay} replay @param {number} node */
function aboutSimplifying(replay, node) {
  const [neighbours, registers] = [
    counted(replay.degree(node), "neighbour"),
    counted(replay.allowed(node).length, "register"),
  ];
  const isDeclined = replay.steps.some((it) => it.action === "pop" && it.value === node && it.register === null);
  const outlook = isDeclined ? ", though select will find it too costly to take" : "";
  return `Simplify: ${replay.label(node)} has ${neighbours} for ${registers}, so one will be free${outlook}. It goes on the stack.`;
}

/** @param {Replay} replay @param {number} node */
function aboutNeighbours(replay, node) {
  const taken = replay.taken(node);
  return taken.length > 0 ? `Its neighbours have ${taken.join(", ")}.` : "No neighbour has a register yet.";
}

/** @param {Replay} replay @param {number} node */
function aboutGoingWithout(replay, node) {
  const [name, taken] = [replay.label(node), replay.taken(node)];
  const free = replay.allowed(node).filter((register) => !taken.includes(register));
  if (free.length === 0) {
    const why =
      taken.length > 0
        ? `Its neighbours have ${taken.join(", ")}, which leaves none that it may take.`
        : "There is none that it may take.";
    return `Select: ${name} comes off the stack and finds no register. ${why}`;
  }
  const inUse = new Set(replay.colours.values());
  const needsSaving = free.every((register) => /^f?s\d+$/.test(register) && !inUse.has(register));
  const subject = free.length === 1 ? "it" : "each";
  const why = needsSaving
    ? `${subject} is callee-saved: with its save and restore, it would cost more than doing without`
    : `${subject} would cost more than doing without`;
  const left = `${free.join(", ")} ${free.length === 1 ? "is" : "are"} free`;
  return `Select: ${name} comes off the stack and declines a register. ${aboutNeighbours(replay, node)} So ${left}, but ${why}.`;
}
