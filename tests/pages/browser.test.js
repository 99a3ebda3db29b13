// Drives the pages of `mcc explain` and `mcc compare` in headless Chromium.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  PRESSURE,
  TEXTBOOK,
  answer,
  click,
  colouring,
  labelled,
  page,
  pageTest,
  press,
  settled,
  tabTo,
  texts,
} from "./browser.js";
import { example, folder, mcc } from "./support.js";

pageTest(
  "selecting in one pane marks the others, and gives the answers of the terminal",
  ["explain", ...PRESSURE],
  async () => {
    const squeezed = (text) => text.replace(/\s+/g, " ").trim();
    const agrees = (shown, ...question) =>
      assert.ok(squeezed(mcc("explain", ...PRESSURE, ...question)).includes(squeezed(shown)), shown);
    assert.deepEqual(
      (await texts("option", labelled("Function"))).map((text) => text.split(":")[0]),
      ["mix", "main"],
    );
    agrees(await labelled("Summary").textContent());

    await labelled("Source").getByText("b ^= a >> 3").click();
    assert.deepEqual(new Set(await texts(".related .margin", labelled("IR"))), new Set(["11"]));
    assert.match((await texts(".related", labelled("Assembly"))).join(), /srli .*, 3/);
    await labelled("Assembly")
      .getByText(/slli .*, 5/)
      .first()
      .click();
    assert.deepEqual(await texts(".related .margin", labelled("Source")), ["13"]);
    agrees((await answer()).replace(/.*\n/, ""), "--line", "13");
    await labelled("IR")
      .getByText(/ushr .*, 7/)
      .first()
      .click();
    assert.deepEqual(await texts(".related .margin", labelled("Source")), ["15"]);

    await labelled("Variable").selectOption({
      index: (await texts("option", labelled("Variable"))).findIndex((it) => /^\w \(spilled/.test(it)),
    });
    const [name] = await answer();
    assert.match(await answer(), /It is spilled/);
    agrees(await answer(), "--var", name);
    assert.match((await texts(".related .remark", labelled("Assembly"))).join(), new RegExp(`reload ${name}`));

    await labelled("After").selectOption("2. sroa");
    await page.getByLabel("Diff").check();
    assert.match((await texts(".removed", labelled("IR"))).join(), /− +store slot/);
    assert.ok((await texts(".added .margin")).every((margin) => margin.endsWith("+")));
    await labelled("Function").selectOption({ index: 1 });
    await settled();
    assert.match(await labelled("Assembly").textContent(), /printf/);
  },
);

pageTest("every view works by keyboard alone", ["explain", ...PRESSURE], async () => {
  await tabTo("[aria-label=Source]");
  await press("Home", ...Array(9).fill("ArrowDown"));
  assert.match(await answer(), /pressure.mc:10 has \d+ instructions/);
  await press("Escape");
  assert.deepEqual(await texts(".related"), []);

  await press("2");
  await tabTo(".shape");
  const [hot] = await texts(".selected > title");
  await press("ArrowUp", "Enter");
  assert.notDeepEqual(await texts(".selected > title"), [hot]);
  await press("ArrowDown", "Enter");
  assert.deepEqual(await texts(".selected > title"), [hot]);

  await press("3");
  await tabTo(".shape");
  await press("Enter");
  const chosen = await texts(".selected.critical > title", labelled("Dependence graph"));
  assert.match(chosen[0], /on the critical path/);
  assert.deepEqual(await texts(".selected > title", labelled("Pipeline chart")), chosen);

  await press("4");
  await tabTo("button:not(nav *, .fold)");
  await press("Enter");
  const [, peak] = (await labelled("Summary").textContent()).match(/pressure: (\d+)/);
  assert.match((await texts(".caption:visible"))[0], new RegExp(`^${peak} integer values live, for 8 registers`));
  assert.ok((await texts("text", labelled("pressure"))).includes("8 registers"));
  assert.match((await texts(".range.spilled"))[0], /spilled/);

  await press("5");
  assert.match((await texts(".notice"))[0], /ssa.* built no interference graph/);
  await tabTo(".notice button");
  await press("Enter", "ArrowRight");
  assert.match((await colouring()).caption, /^Figure 2 of/);
  await click("coalesce");
  const { caption, nodes } = await colouring();
  assert.match(caption, /Coalesce: /);
  assert.ok(Object.keys(nodes).length <= 16 && Object.keys(nodes).some((label) => label.includes("+")));
});

pageTest("two strategies are shown with their own counts", ["explain", ...PRESSURE, "--against", "fast"], async () => {
  await press("6");
  for (const [row, strategy] of ["default", "fast"].entries()) {
    const report = JSON.parse(mcc("explain", ...PRESSURE, "--strategy", strategy, "--function", "mix", "--json"));
    const [{ cycles, variables }] = report.functions;
    const reloads = variables.reduce((sum, it) => sum + it.reloads.executed, 0);
    const cell = async (name) => (await texts("td", page.locator(`.totals tr:has(th:text-is("${name}"))`)))[row];
    assert.deepEqual(
      [await cell("in all"), await cell("reloads run")],
      [cycles, reloads].map((it) => it.toLocaleString("en")),
    );
  }
  const [first, second] = await page.locator(".listing:visible").all();
  await second
    .getByText(/slli .*, 5/)
    .first()
    .click();
  assert.match((await texts(".related", first)).join(), /slli .*, 5/);
  assert.match(await answer(), /^With .*fast/);
  assert.ok((await second.locator(".margin[style*='100%']").count()) > 0);
});

pageTest("four registers colour the textbook graph in thirteen figures", [...TEXTBOOK, "--regs", "4"], async () => {
  await press("5");
  const figures = [await colouring()];
  while (figures.length < 13) {
    await press("ArrowRight");
    figures.push(await colouring());
  }
  const stacks = ["", "a", "da", "cda", "bcda", "ebcda"];
  assert.deepEqual(
    figures.map(({ stack }) => stack),
    [...stacks, "febcda", ...stacks.toReversed()],
  );
  assert.deepEqual(
    figures.map(({ edges }) => edges),
    [11, 9, 6, 3, 1, 0, 0, 0, 1, 3, 6, 9, 11],
  );
  assert.deepEqual(figures[0].nodes, { a: "2 < 4", b: "3 < 4", c: "5 ≥ 4", d: "3 < 4", e: "4 ≥ 4", f: "5 ≥ 4" });
  const { a, b, c, d, e, f } = figures[12].nodes;
  assert.deepEqual([new Set([b, c, e, f]).size, d, a], [4, b, e]);
  assert.match(figures[12].caption, /^Figure 13 of 13.* done/);
  await click("← Back");
  await press("ArrowLeft");
  assert.deepEqual(await colouring(), figures[10]);
});

pageTest(
  "three registers spill f, and the second round succeeds",
  [...TEXTBOOK, "--regs", "3", "--spill", "most-conflicts"],
  async () => {
    await press("5");
    await click("stuck");
    const stuck = await colouring();
    assert.deepEqual([stuck.stack, stuck.nodes.f], ["a", "victim"]);
    await click("spill");
    assert.equal((await colouring()).nodes.f, "spilled");
    await click("Next →");
    const { nodes, edges } = await colouring();
    assert.deepEqual([Object.keys(nodes).join(" "), edges], ["a b c d e f₁ f₂ f₃", 10]);
    await labelled("Step").press("End");
    assert.equal(new Set(Object.values((await colouring()).nodes)).size, 3);

    // Machine IR has no source lines, so its instructions are matched by number.
    await press("1");
    await labelled("IR").getByText("slli").click();
    assert.match((await texts("[aria-selected]", labelled("Assembly")))[0], /slli/);
  },
);

const MARKUP = "</script><!-- <img src=x onerror=alert(1)>";
const ODD_NAME = "<!--<img src=x onerror=alert(1)>";
writeFileSync(join(folder, `${ODD_NAME}.mc`), `int puts(const char *);\nint main(void) { puts("${MARKUP}"); }\n`);

pageTest(
  "source text and file names stay text, in every view and in the dark",
  ["explain", `${ODD_NAME}.mc`, "--no-run"],
  async () => {
    await labelled("Source").getByText(MARKUP).click();
    assert.ok((await answer()).startsWith(`${ODD_NAME}.mc:2`));
    await press("2", "3", "4", "5", "6", "7", "8");
    assert.equal(await page.locator("img").count(), 0);
    assert.match(
      await page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content"),
      /^default-src 'none'/,
    );
    const paper = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    assert.equal(await paper(), "rgb(255, 255, 255)");
    await page.emulateMedia({ colorScheme: "dark" });
    assert.equal(await paper(), "rgb(22, 25, 30)");
  },
);

const MATRIX = [
  "compare",
  example("pressure.mc"),
  `${ODD_NAME}.mc`,
  "--strategy",
  "default,fast",
  "--regs",
  "all,4",
  "--cores",
  "u74,ooo",
];

pageTest("a comparison plots each strategy on each core, with the figures of its JSON", MATRIX, async () => {
  assert.deepEqual(await texts("h2"), ["On u74", "On ooo", "Figures"]);
  assert.ok((await texts("option")).includes(ODD_NAME));
  await labelled("Program").selectOption("pressure");
  const results = JSON.parse(mcc(...MATRIX, "--json")).results.filter(({ program }) => program === "pressure");
  assert.deepEqual(
    await texts("td:first-of-type"),
    results.map(({ cycles }) => cycles.toLocaleString("en")),
  );
  const points = () => texts("title", labelled("Cycles, on ooo"));
  const expected = results
    .filter(({ core }) => core === "ooo")
    .map((it) => `${it.variant}, ${it.registers} registers: ${it.cycles.toLocaleString("en")}`);
  assert.deepEqual(await points(), expected.sort());
  await page.getByLabel("fast", { exact: true }).press("Space");
  assert.deepEqual(await points(), expected.slice(0, 2));
});

pageTest(
  "with one register count, a comparison draws bars",
  ["compare", example("pressure.mc"), "--strategy", "fast,default"],
  async () => {
    assert.deepEqual(await texts("text.end", labelled("Cycles, on u74")), ["default", "fast"]);
  },
);

const DISTANCE = ["compare", example("pressure.mc"), "--strategy", "unscheduled,dp", "--optimal"];

pageTest("a comparison shows the distance to optimal that it measured", DISTANCE, async () => {
  const { results, model } = JSON.parse(mcc(...DISTANCE, "--json"));
  assert.deepEqual(
    await texts("td:nth-last-child(2)"),
    results.map((it) => it.cycles_left.toLocaleString("en")),
  );
  assert.ok((await texts("p.legend")).some((text) => text.includes(model)));
});
