// The difference between two texts, by patience sorting. Lines that each text has just once are anchors; the longest
// run of them in one order is kept, and the gaps between are compared in the same way. A pass may renumber every value
// of a large function, so a method whose time grows with the square of the changes would not do.

/** @typedef {{ sign: " " | "+" | "−", index: number }} Change `index` is of the old text for `−`, else of the new. */

/** @param {string[]} before @param {string[]} after */
export function difference(before, after) {
  /** For each new line, the old line that it is. @type {(number | undefined)[]} */
  const partners = [];
  const gaps = [[0, before.length, 0, after.length]];
  for (let [oldStart, oldEnd, newStart, newEnd] of gaps) {
    const hasBoth = () => oldStart < oldEnd && newStart < newEnd;
    while (hasBoth() && before[oldStart] === after[newStart]) partners[newStart++] = oldStart++;
    while (hasBoth() && before[oldEnd - 1] === after[newEnd - 1]) partners[--newEnd] = --oldEnd;
    const anchors = longestRising(matches(positions(before, oldStart, oldEnd), positions(after, newStart, newEnd)));
    for (const [old, at] of anchors) {
      partners[at] = old;
      gaps.push([oldStart, old, newStart, at]);
      [oldStart, newStart] = [old + 1, at + 1];
    }
    if (anchors.length > 0) gaps.push([oldStart, oldEnd, newStart, newEnd]);
  }
  partners[after.length] = before.length;
  return interleave(partners);
}

/** Where each line comes. @param {string[]} lines @param {number} start @param {number} end */
function positions(lines, start, end) {
  /** @type {Map<string, number[]>} */
  const found = new Map();
  for (let at = start; at < end; at++) {
    if (!found.has(lines[at])) found.set(lines[at], []);
    found.get(lines[at])?.push(at);
  }
  return found;
}

/** Pairs of an old and a new position, by rising new one: of the lines that each text has once, or, if there are none,
 * of first with first and second with second. @param {Map<string, number[]>} olds @param {Map<string, number[]>} news */
function matches(olds, news) {
  const shared = [...news].map(([text, ats]) => [olds.get(text) ?? [], ats]);
  const sole = shared.filter((both) => both.every((ats) => ats.length === 1));
  return (sole.length > 0 ? sole : shared)
    .flatMap(([old, ats]) => ats.slice(0, old.length).map((at, index) => [old[index], at]))
    .sort((a, b) => a[1] - b[1]);
}

/** The longest subsequence of `pairs` whose first members rise. @param {number[][]} pairs */
function longestRising(pairs) {
  /** @typedef {{ pair: number[], previous: Card | undefined }} Card */
  /** @type {Card[]} */
  const tops = [];
  for (const pair of pairs) {
    let [low, high] = [0, tops.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (tops[middle].pair[0] < pair[0]) low = middle + 1;
      else high = middle;
    }
    tops[low] = { pair, previous: tops[low - 1] };
  }
  const run = [];
  for (let card = tops.at(-1); card; card = card.previous) run.push(card.pair);
  return run.reverse();
}

/** @param {(number | undefined)[]} partners Its last entry joins the ends of the two texts. */
function interleave(partners) {
  /** @type {Change[]} */
  const changes = [];
  let [old, next] = [0, 0];
  partners.forEach((partner = 0, at) => {
    while (old < partner) changes.push({ sign: "−", index: old++ });
    while (next < at) changes.push({ sign: "+", index: next++ });
    changes.push({ sign: " ", index: next++ });
    old++;
  });
  return changes.slice(0, -1);
}
