// The answer is in sight: panes, zoom, the summary's links and the keys.

import assert from "node:assert/strict";
import {
  FFT,
  PRESSURE,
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
  settled,
  tabTo,
  texts,
} from "./browser.js";

const box = (name) => labelled(name).boundingBox();
const overflow = (locator) =>
  locator.evaluate((it) => Math.max(it.scrollHeight - it.clientHeight, it.scrollWidth - it.clientWidth));

pageTest("at 1280 by 720, all of a spilled variable's answer is in sight", ["explain", ...PRESSURE], async () => {
  await labelled("Summary").getByRole("link", { name: /^g / }).click();
  assert.match(await answer(), /^g lives[\s\S]*nearest rivals/);
  assert.ok((await overflow(labelled("Answer"))) < 8);
  const { y, height } = await box("Answer");
  assert.ok(y + height <= 721);
});

pageTest("panes resize and fold, by mouse and by keyboard, and stay so", ["explain", ...PRESSURE], async () => {
  const [source, why] = [await box("Source"), await box("Answer")];
  const handle = await page.locator("main .divider").first().boundingBox();
  await page.mouse.move(handle.x + 2, 300);
  await page.mouse.down();
  await page.mouse.move(handle.x + 202, 300, { steps: 3 });
  await page.mouse.up();
  assert.ok(Math.abs((await box("Source")).width - source.width - 200) < 15);
  await tabTo("[aria-orientation=horizontal]");
  await press("ArrowUp", "ArrowUp");
  assert.ok((await box("Answer")).height > why.height + 50);
  await click("IR");
  assert.equal(await labelled("IR").count(), 0);
  const arranged = [await box("Source"), await box("Answer")];
  await reload();
  assert.deepEqual([await box("Source"), await box("Answer")], arranged);

  await tabTo(".fold[aria-expanded=false]");
  await press("Enter");
  await page.locator("main .divider").first().dblclick();
  await labelled("Height of the view").press("Enter");
  assert.deepEqual([await box("Source"), await box("Answer")], [source, why]);
});

pageTest("a graph zooms and fits", ["explain", ...PRESSURE], async () => {
  await press("2");
  const width = async () => (await box("Control-flow graph")).width;
  const frame = page.locator(".figure:visible");
  const usual = await width();
  assert.ok((await overflow(frame)) > 0);
  await labelled("Zoom in").click();
  assert.ok((await width()) > 1.2 * usual);
  await press("-", "-");
  assert.ok((await width()) < 0.85 * usual);
  await press("0");
  assert.equal(await overflow(frame), 0);
  await reload();
  assert.equal(await overflow(frame), 0);
  await click("Fit");
  assert.equal(await width(), usual);
});

pageTest(
  "at 150%, every view fits the window, and no drawing's text is shrunk far",
  ["explain", ...PRESSURE, "--alloc", "irc"],
  async () => {
    await page.setViewportSize({ width: 853, height: 480 });
    for (const key of "12345678") {
      await press(key);
      assert.equal(await overflow(page.locator("html")), 0, `view ${key}`);
      const scales = await page.locator("main svg:visible").evaluateAll((all) => all.map((it) => it.getScreenCTM().a));
      assert.ok(
        scales.every((scale) => scale > 0.89),
        `view ${key}: ${scales}`,
      );
    }
    // The answers make way until they have something to say.
    assert.equal(await labelled("Answer").count(), 0);
    await press("1", "ArrowDown", "ArrowDown");
    assert.match(await answer(), /pressure.mc:\d+ has/);
    // Nor do they crowd a graph out.
    await open("#view=colouring&variable=g");
    assert.ok((await page.locator(".figure:visible").boundingBox()).height > 120);
  },
);

pageTest(
  "the summary tells copies of a loop apart, and each leads to its block and limit",
  ["explain", ...FFT],
  async () => {
    const loops = labelled("Summary").getByRole("link", { name: /^loop at line 35/ });
    const labels = (await loops.allTextContents()).map((text) => text.match(/\((.*?)\)/)[1]);
    assert.ok(labels.length > 1 && new Set(labels).size === labels.length);
    await press("3");
    await loops.first().click();
    assert.ok((await answer()).startsWith(`${labels[0]}:`));
    const [, scheduled, pipe] = (await labelled("Summary").textContent()).match(/in (\d+) cycles; .* pipe a (\d+)/);
    assert.ok(
      (await texts(".limit-text"))[0].startsWith(
        `The tightest limit is pipe a, which needs ${pipe} of an iteration’s ${scheduled} cycles`,
      ),
    );
    await press("ArrowDown", "Enter");
    assert.ok((await answer()).startsWith(`${labels[1]}:`));
    await loops.last().click();
    assert.match((await texts(".limit-text"))[0], /^Stalls take/);
  },
);

pageTest(
  "keys work while a menu has the focus, and the help names them",
  ["explain", ...PRESSURE, "--alloc", "irc"],
  async () => {
    assert.match(await answer(), /↑ ↓[\s\S]*← →/);
    await labelled("After").focus();
    await press("5");
    assert.deepEqual(await fields(), { view: "colouring" });
    await labelled("Round").focus();
    await press("ArrowDown", "ArrowRight", "ArrowRight");
    assert.match((await colouring()).caption, /^Figure 3 of/);
    assert.equal((await fields()).round, "2");
    await labelled("Variable").focus();
    await press("ArrowDown");
    assert.ok((await fields()).variable);
    await press("Escape");
    assert.match(await answer(), /^Select a line/);

    await open("");
    await labelled("Function").focus();
    await labelled("Function").selectOption({ index: 1 });
    await settled();
    await press("2");
    assert.deepEqual(await fields(), { function: "main", view: "control-flow" });
  },
);
