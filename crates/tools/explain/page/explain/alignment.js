// Lines up two builds of one function: first their blocks, and then the instructions of each pair of blocks.
//
// Labels and registers differ from build to build, so an instruction is known by its source line and its shape.
// Blocks with the same instructions are anchors. Between anchors, blocks are paired in order so that they have
// most in common, by the dynamic programme for a longest common subsequence.

import { difference } from "./difference.js";

/** @typedef {(number | undefined)[]} Pair An index in each build. One of the two may be missing. */
/**
 * How an instruction compares: the `same`; with other `operands`; `moved` within its block; or `only` in this build's.
 * @typedef {{ instruction: Instruction, change: "same" | "operands" | "moved" | "only" }} Side
 */

/** A gap between anchors with more possible pairs than this is paired by position. */
const MOST_PAIRS = 40_000;
/** Blocks that are less alike than this, from 0 to 1, are not paired. */
const LEAST_LIKENESS = 0.15;

/** Every block that has code, in the order of both builds. @param {Block[][]} builds
 * @param {boolean} hasOneSource Whether lines mean the same in both. @returns {Pair[]} */
export function pairBlocks(builds, hasOneSource) {
  const indices = builds.map((blocks) => [...blocks.keys()].filter((at) => blocks[at].instructions.length > 0));
  const traits = builds.map((blocks) => blocks.map((block) => traitsOf(block, hasOneSource)));
  const [olds, news] = indices.map((own, build) => own.map((at) => [...traits[build][at]].sort().join("\n")));
  /** @param {number} one @param {number} other */
  const likeness = (one, other) => {
    const shared = [...traits[0][one]].filter((trait) => traits[1][other].has(trait)).length;
    return shared / (traits[0][one].size + traits[1][other].size - shared);
  };
  const pairs = [];
  for (const { gaps, anchor } of stretches(olds, news)) {
    const [left, right] = gaps.map((gap, build) => gap.map((at) => indices[build][at]));
    pairs.push(...likestPairs(left, right, likeness));
    if (anchor) pairs.push(anchor.map((at, build) => indices[build][at]));
  }
  return pairs;
}

/** What a block does, whatever the order and the allocator's additions. @param {Block} block @param {boolean} hasOneSource */
function traitsOf({ instructions, loop_depth }, hasOneSource) {
  const traits = new Set();
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { text, origin, place } of instructions) {
    if (origin) continue;
    const line = hasOneSource ? place?.line : "";
    const trait = `${loop_depth} ${line} ${text[0].split(/\s/)[0]}`;
    counts.set(trait, (counts.get(trait) ?? 0) + 1);
    traits.add(`${trait} ${counts.get(trait)}`).add(`${loop_depth} ${line}`);
  }
  return traits.size > 0 ? traits : traits.add(`only moves at depth ${loop_depth}`);
}

/** Each pair of equal lines, with the lines of both texts that come before it and have no partner.
 * @param {string[]} olds @param {string[]} news @returns {{ gaps: number[][], anchor?: number[] }[]} */
function stretches(olds, news) {
  const found = [];
  /** @type {number[][]} */
  let gaps = [[], []];
  let old = 0;
  for (const { sign, index } of difference(olds, news)) {
    if (sign === "+") gaps[1].push(index);
    else if (sign === "−") gaps[0].push(old++);
    else {
      found.push({ gaps, anchor: [old++, index] });
      gaps = [[], []];
    }
  }
  return [...found, { gaps }];
}

/** @param {number[]} left @param {number[]} right @returns {Pair[]} */
function byPosition(left, right) {
  return Array.from({ length: Math.max(left.length, right.length) }, (_, at) => [left[at], right[at]]);
}

/** @param {number[]} left @param {number[]} right @param {(one: number, other: number) => number} likeness
 * @returns {Pair[]} */
function likestPairs(left, right, likeness) {
  if (left.length * right.length > MOST_PAIRS) return byPosition(left, right);
  // best[i][j] is the greatest sum of likenesses from left[i] and right[j] on.
  const best = Array.from({ length: left.length + 1 }, () => new Float64Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      const gain = likeness(left[i], right[j]);
      const paired = gain >= LEAST_LIKENESS ? gain + best[i + 1][j + 1] : 0;
      best[i][j] = Math.max(paired, best[i + 1][j], best[i][j + 1]);
    }
  }
  const pairs = [];
  let [i, j] = [0, 0];
  while (i < left.length || j < right.length) {
    if (i < left.length && best[i][j] === best[i + 1][j]) pairs.push([left[i++], undefined]);
    else if (j < right.length && best[i][j] === best[i][j + 1]) pairs.push([undefined, right[j++]]);
    else pairs.push([left[i++], right[j++]]);
  }
  return pairs;
}

/** The instructions of two blocks, row by row. @param {Instruction[][]} blocks @param {boolean} hasOneSource
 * @returns {(Side | undefined)[][]} */
export function pairInstructions(blocks, hasOneSource) {
  const shapes = blocks.map((code) => code.map((it) => shapeOf(it, hasOneSource)));
  const all = stretches(shapes[0], shapes[1]);
  // An instruction with no partner has moved if the other block has one like it that has none either.
  const unpaired = shapes.map((own, build) => all.flatMap(({ gaps }) => gaps[build].map((at) => own[at])));
  /** @param {number | undefined} at @param {number} build @returns {Side | undefined} */
  const loner = (at, build) => {
    if (at === undefined) return undefined;
    const twin = unpaired[1 - build].indexOf(shapes[build][at]);
    if (twin >= 0) unpaired[1 - build].splice(twin, 1);
    return { instruction: blocks[build][at], change: twin >= 0 ? "moved" : "only" };
  };
  /** @type {(Side | undefined)[][]} */
  const rows = [];
  for (const { gaps, anchor } of all) {
    for (const pair of byPosition(gaps[0], gaps[1])) rows.push(pair.map(loner));
    if (!anchor) continue;
    const both = anchor.map((at, build) => blocks[build][at]);
    const change = withoutLabels(both[0]) === withoutLabels(both[1]) ? "same" : "operands";
    rows.push(both.map((instruction) => ({ instruction, change })));
  }
  return rows;
}

/** @param {Instruction} instruction */
function withoutLabels({ text }) {
  return text.join(";").replace(/\.L\w+/g, "label");
}

/** An instruction without its registers and its place in the frame. @param {Instruction} instruction
 * @param {boolean} hasOneSource */
function shapeOf(instruction, hasOneSource) {
  const { place, origin, owner } = instruction;
  const shape = withoutLabels(instruction)
    .replace(/-?\d+\(sp\)/g, "slot")
    .replace(/\b(f?[ast]\d+|ra)\b/g, "register");
  return [hasOneSource && !origin ? place?.line : "", origin, owner, shape].join(" ");
}
