// The algorithms of the pages, without a browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pairBlocks, pairInstructions } from "../../crates/tools/explain/page/explain/alignment.js";
import { difference } from "../../crates/tools/explain/page/explain/difference.js";
import { Replay } from "../../crates/tools/explain/page/explain/replay.js";
import { example, mcc } from "./support.js";

test("a difference holds both texts, and keeps what is unchanged", () => {
  const signs = (before, after) =>
    difference([...before], [...after])
      .map((change) => change.sign)
      .join("");
  assert.equal(signs("abcde", "axcye"), " −+ −+ ");
  assert.equal(signs("abcd", "bcda"), "−   +");
  assert.equal(signs("xaay", "zaaw"), "−+  −+");
  const texts = ["", "a", "aa", "ab", "ba", "abcabc", "cbad", "dabbc", "xaybzc"].map((text) => [...text]);
  for (const before of texts) {
    for (const after of texts) {
      const changes = difference(before, after);
      const without = (sign) =>
        changes.filter((it) => it.sign !== sign).map((it) => (it.sign === "−" ? before : after)[it.index]);
      assert.deepEqual([without("+"), without("−")], [before, after]);
    }
  }
});

for (const strategy of ["chaitin", "briggs", "irc"]) {
  test(`the replay of ${strategy} finds the degrees of the log, and no two neighbours share a register`, () => {
    const report = JSON.parse(
      mcc("explain", example("pressure.mc"), "--strategy", strategy, "--regs", "6", "--no-run", "--json"),
    );
    const { rounds, values } = report.functions.find(({ name }) => name === "mix");
    assert.ok(rounds.length > 1);
    for (const round of rounds) {
      const replay = new Replay(round, values, 0);
      for (const step of replay.steps) {
        replay.apply(step);
        if (step.action === "simplify")
          assert.equal(replay.degree(step.value), Number(step.text.split(" ").at(-1)), step.text);
        if (step.action === "simplify") assert.ok(replay.degree(step.value) < replay.allowed(step.value).length);
        if (step.register) assert.ok(replay.allowed(step.value).includes(step.register));
        if (step.register)
          assert.ok(replay.neighbours(step.value).every((other) => replay.colours.get(other) !== step.register));
      }
      if (round === rounds.at(-1)) assert.deepEqual([replay.stack, replay.removed.size], [[], 0]);
    }
  });
}

test("an alignment holds every block and instruction of both builds once, in order", () => {
  const blocksOf = (...flags) =>
    JSON.parse(mcc("explain", example("pressure.mc"), "--function", "mix", "--no-run", "--json", ...flags)).functions[0]
      .blocks;
  const first = blocksOf("--regs", "8");
  for (const second of [blocksOf("--strategy", "fast"), blocksOf("-O0"), blocksOf("-O3"), []]) {
    const builds = [first, second];
    const rows = pairBlocks(builds, true).flatMap((pair) =>
      pairInstructions(
        pair.map((at, build) => builds[build][at]?.instructions ?? []),
        true,
      ),
    );
    for (const [build, blocks] of builds.entries()) {
      assert.deepEqual(
        rows.flatMap((row) => row[build]?.instruction ?? []),
        blocks.flatMap((block) => block.instructions),
      );
    }
  }
});
