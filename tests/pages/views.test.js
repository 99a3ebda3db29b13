// What the views say is what the report holds.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  FFT,
  PRESSURE,
  TEXTBOOK,
  answer,
  click,
  colouring,
  fields,
  labelled,
  open,
  page,
  pageTest,
  press,
  reload,
  report,
  settled,
  texts,
} from "./browser.js";
import { example, folder, mcc } from "./support.js";

const squeezed = (text) => text.replace(/\s+/g, " ").trim();
const number = (text) => Number(text.replace(/[,–]/g, "").replace("−", "-"));

pageTest(
  "two builds are aligned, scroll together, and are stepped through by difference",
  ["explain", ...FFT],
  async () => {
    await press("6");
    const sides = await page.locator(".listing:visible").all();
    const tops = () => Promise.all(sides.map((side) => side.evaluate((it) => it.scrollTop)));
    const rows = await Promise.all(
      sides.map((side) =>
        side
          .locator(".row")
          .evaluateAll((all) => all.map((it) => ({ style: it.className, runs: it.firstChild.textContent }))),
      ),
    );
    assert.equal(rows[0].length, rows[1].length);
    // The same program runs the same blocks equally often, so a false pair would show.
    const paired = [...rows[0].keys()].filter((at) => /same|operands/.test(rows[0][at].style));
    assert.ok(paired.length > rows[0].length / 2);
    assert.ok(paired.filter((at) => rows[0][at].runs === rows[1][at].runs).length > 0.95 * paired.length);
    const [left, right] = await tops();
    assert.ok(left > 0 && left === right);

    const status = async () => (await texts(".aligned [role=status]"))[0];
    await click("Next difference →");
    const at = Number((await status()).match(/^Difference (\d+)/)[1]);
    assert.ok((await page.locator(".aligned :is(.moved, .only)[aria-selected]").count()) > 0);
    await press("ArrowRight", "ArrowRight", "ArrowLeft");
    assert.match(await status(), new RegExp(`^Difference ${at + 1} of`));
    await reload();
    assert.match(await status(), new RegExp(`^Difference ${at + 1} of`));
    await sides[1].hover();
    await page.mouse.wheel(0, -100_000);
    await page.waitForFunction(() =>
      [...document.querySelectorAll(".aligned .listing")].every((it) => it.scrollTop === 0),
    );

    const cells = await page
      .locator(".totals table:first-child tbody tr")
      .evaluateAll((all) => all.map((row) => [...row.cells].map((it) => it.textContent)));
    const [whole, ...parts] = cells.map((row) => row.slice(1).map(number));
    assert.deepEqual(
      [0, 1, 2].map((column) => parts.reduce((sum, row) => sum + row[column], 0)),
      whole,
    );
    assert.ok(parts.every(([first, second]) => first >= 0 && second >= 0));
    await page.locator(".totals button").first().click();
    assert.ok((await answer()).startsWith(`${cells[1][0].split(",")[0]}:`));
  },
);

pageTest("a build is the same as itself", ["explain", ...PRESSURE, "--against", "default"], async () => {
  await press("6", "ArrowRight");
  assert.deepEqual(await texts(".aligned [role=status]"), ["The code is the same."]);
});

const TUNED = [example("parser.mc"), "-O3", "--no-run"];

pageTest("at -O3, a function is labelled with what its trials chose", ["explain", ...TUNED], async () => {
  const { functions, strategy } = report(...TUNED);
  const { name, decisions } = functions.find((it) => it.strategy && it.strategy !== strategy);
  const [, chosen] = decisions.find(({ text }) => text.startsWith("kept")).text.match(/, (\S+, \w+)[,:]/);
  await open(`#view=strategies&function=${name}`);
  assert.equal((await texts("main h2"))[0], `A: ${chosen}, post`);
  assert.ok((await texts("header .legend"))[0].startsWith(chosen));
});

pageTest("a borrowed register is not taken for the variable a", ["explain", ...PRESSURE], async () => {
  const remarks = await texts(".remark", labelled("Assembly"));
  assert.ok(remarks.includes("spill a borrowed register") && !remarks.includes("spill a"));
  assert.doesNotMatch(mcc("explain", ...PRESSURE, "--var", "a"), /borrowed/);
});

pageTest(
  "a colouring says when it is stuck, and why a free register is declined",
  [...TEXTBOOK, "--regs", "3", "--spill", "most-conflicts"],
  async () => {
    await press("5", "ArrowRight");
    assert.match((await colouring()).caption, /is stuck: each of the 5 nodes left/);
    await press("ArrowRight");
    assert.match((await colouring()).caption, /Stuck: .* a victim, f,/);
    await open("#view=colouring&function=main&step=4");
    assert.match((await colouring()).caption, /f has 2 neighbours for 3 registers.* too costly to take/);
    await open("#view=colouring&function=main&step=9");
    const { caption, nodes } = await colouring();
    assert.match(caption, /f comes off the stack and declines .* s0 is free, but it is callee-saved/);
    assert.equal(nodes.f, "no register");
  },
);

writeFileSync(join(folder, "twice.h"), "static inline int twice(int x) {\n  return x * x + 77;\n}\n");
writeFileSync(
  join(folder, "user.c"),
  '#include "twice.h"\nint main(int count, char **words) {\n  return twice(count) - 78;\n}\nint other(int x) { return twice(x); }\n',
);

pageTest("code from a header is marked in the IR", ["explain", "user.c", "--function", "other"], async () => {
  await labelled("IR").getByText(/mul/).click();
  assert.deepEqual(new Set(await texts(".related .margin", labelled("IR"))), new Set(["twice.h:2"]));
  assert.match((await texts(".related", labelled("Source")))[0], /x \* x \+ 77/);
  assert.match((await texts(".related", labelled("Assembly"))).join(), /mul/);
});

pageTest(
  "list scheduling is stepped with the ready lists and the rules of the log",
  ["explain", ...PRESSURE],
  async () => {
    const log = mcc(...PRESSURE, "--emit", "decisions").match(/; pass schedule\n([\s\S]*?)\nfunction/)[1];
    await press("7");
    const { schedules } = report(...PRESSURE).functions.find(({ name }) => name === "mix");
    const { block, picks } = schedules[await labelled("Block").evaluate((it) => it.selectedIndex)];
    const logged = [...log.matchAll(new RegExp(`; b${block} cycle (\\d+): picked i(\\d+) \\((.*?)\\)(.*)`, "g"))];
    assert.ok(logged.length > 50 && logged.length === picks.length);
    const textOf = (id) => picks.find((it) => it.id === Number(id)).text;
    const listed = (name) =>
      labelled(name)
        .locator(".row")
        .evaluateAll((all) => all.map((row) => [...row.childNodes].find((it) => it.nodeType === Node.TEXT_NODE).data));
    for (const [at, [, cycle, id, reason, rest]] of logged.slice(0, 16).entries()) {
      const rivals = [...rest.matchAll(/\bi(\d+)/g)].map((it) => textOf(it[1]));
      const [winner, ...others] = await listed("Ready");
      assert.deepEqual([winner, others.sort()], [textOf(id), rivals.sort()]);
      assert.equal((await listed("Waiting")).length, picks.length - at - 1 - rivals.length);
      const [caption] = await texts(".story");
      assert.ok(caption.includes(`in cycle ${cycle}`) && caption.toLowerCase().includes(reason), caption);
      await (at % 2 ? click("Next →") : press("ArrowRight"));
    }
    await click("← Back");
    await press("ArrowLeft");
    await labelled("Issued").locator(".row").first().click();
    await reload();
    assert.match((await texts(".story"))[0], /^Pick 15 of/);

    // It follows an instruction that is selected in another view.
    await press("1");
    await labelled("Assembly")
      .getByText(/slli .*, 5/)
      .first()
      .click();
    await press("7");
    assert.match((await texts(".story"))[0], /slli .*, 5 issues/);
  },
);

pageTest("with no scheduler, the ready list says so", [...TEXTBOOK, "--post-sched", "none"], async () => {
  await press("7", "ArrowRight");
  assert.match((await texts(".notice"))[0], /No scheduler .* logged any picks/);
});

pageTest("the hot spots and remarks of the terminal lead to their lines", ["explain", ...FFT], async () => {
  assert.ok(
    number((await texts(".row:has(.margin:text-is('35')) .badge", labelled("Source")))[0].replace("%", "")) > 50,
  );
  await press("8");
  assert.ok(squeezed(mcc("explain", ...FFT)).includes(squeezed(await labelled("Hot spots").textContent())));
  assert.ok(squeezed(mcc("explain", ...FFT, "--remarks")).endsWith(squeezed(await labelled("Remarks").textContent())));
  await press("ArrowDown", "Enter");
  assert.deepEqual(await texts(".related .margin", labelled("Source")), ["35"]);
  assert.match(await answer(), /^\.L\w+:\n\d+% of the run: .*\n +It is limited by pipe a/);
  await labelled("Remarks").getByText("inlined `multiply`").first().click();
  assert.match(await answer(), /fft.mc:37 has[\s\S]*inlined `multiply`/);
});

pageTest(
  "advice is shown, and a spot opens its own function",
  ["explain", ...PRESSURE, "-O1", "--advice"],
  async () => {
    await open("#view=hot-spots");
    assert.ok(
      squeezed(await labelled("Hot spots").textContent()).startsWith(
        squeezed(mcc("explain", ...PRESSURE, "-O1", "--advice").match(/^(Advice|No advice)[\s\S]*/m)[0]),
      ),
    );
    await labelled("Hot spots")
      .getByRole("link", { name: /of the run: the loop .* in main/ })
      .click();
    await settled();
    assert.equal((await fields()).function, "main");
    assert.match(await page.evaluate(() => document.activeElement.textContent), /in main/);
  },
);

writeFileSync(join(folder, "sum.c"), "volatile int x; int main(void) { for (int i = 0; i < 1000; i++) x += i * 7; }");

pageTest(
  "a run that was cut off is not compared with a whole one",
  ["explain", "sum.c", "--against=-O0", "--max-instructions", "6000"],
  async () => {
    await press("6");
    const totals = (await texts(".totals")).join();
    assert.match(totals, /^B: the counts end early/);
    assert.doesNotMatch(totals, /in all|instructions run/);
  },
);
