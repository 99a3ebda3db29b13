// The plots of `mcc compare`: their axes, their files and their place in the URL.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { fields, labelled, page, pageTest, press, reload, texts, travel } from "./browser.js";
import { example, folder, mcc } from "./support.js";

copyFileSync(example("pressure.mc"), join(folder, "other.mc"));
const MATRIX = [
  "compare",
  example("pressure.mc"),
  "other.mc",
  "--strategy",
  "default,fast",
  "--regs",
  "4,5,6,24,all",
  "--cores",
  "u74,ooo",
];
const ticks = (core) => texts("text.end", labelled(`Cycles, on ${core}`));

/** The name and the text of the file that `act` saves. */
async function saved(act) {
  const [download] = await Promise.all([page.waitForEvent("download"), act()]);
  const path = join(folder, download.suggestedFilename());
  await download.saveAs(path);
  return { path, name: download.suggestedFilename(), text: readFileSync(path, "utf8") };
}

pageTest("register counts are spaced in proportion, and the choices are kept in the URL", MATRIX, async () => {
  await labelled("Program").selectOption("pressure");
  const xs = await labelled("Cycles, on u74")
    .locator("text.middle")
    .evaluateAll((all) => all.map((it) => Number(it.getAttribute("x"))));
  assert.deepEqual(
    xs.slice(0, 5).map((x) => Math.round(4 + (x - xs[0]) / (xs[1] - xs[0]))),
    [4, 5, 6, 24, 27],
  );
  assert.notDeepEqual(await ticks("u74"), await ticks("ooo"));
  await page.getByLabel("One scale for all cores").focus();
  await press("Space");
  assert.deepEqual(await ticks("u74"), await ticks("ooo"));
  await page.getByLabel("fast", { exact: true }).uncheck();
  assert.deepEqual(await fields(), { program: "pressure", scale: "shared", "plot.fast": "no" });

  const lines = () => labelled("Cycles, on u74").locator("g:has(> .marker > title)").count();
  await reload();
  assert.deepEqual([await lines(), await ticks("u74")], [1, await ticks("ooo")]);
  await travel(-1);
  assert.deepEqual([await lines(), await page.getByLabel("fast", { exact: true }).isChecked()], [2, true]);
  await travel(-2);
  assert.match(await labelled("Program").inputValue(), /^means/);
});

const ODD = [
  "compare",
  example("pressure.mc"),
  "--strategy",
  "default",
  "--flags",
  '+SUM(1,"2")=-O1',
  "--regs",
  "6,8:4",
];

pageTest("a plot is saved as CSV whose names stay text, and as SVG that stands alone", ODD, async () => {
  const { results } = JSON.parse(mcc(...ODD, "--json"));
  const cycles = (variant, registers) =>
    results.find((it) => it.variant === variant && it.registers === registers).cycles;
  const plot = await saved(() => page.getByRole("button", { name: "Save CSV" }).first().press("Enter"));
  const lines = plot.text.trimEnd().split("\r\n");
  assert.deepEqual(
    [plot.name, lines[0], lines.length],
    ["pressure-cycles-u74.csv", '"variant","registers","core","Cycles"', 1 + results.length],
  );
  assert.ok(lines.includes(`"default","'8:4","u74",${cycles("default", "8:4")}`), plot.text);
  assert.ok(lines.includes(`"'+SUM(1,""2"")",,"u74",${cycles('+SUM(1,"2")', null)}`), plot.text);
  assert.ok(lines.includes(`"default",6,"u74",${cycles("default", "6")}`), plot.text);
  const table = await saved(() => page.getByRole("button", { name: "Save CSV" }).last().click());
  assert.equal(
    table.text.split("\r\n")[0],
    Object.keys(results[0])
      .map((key) => `"${key}"`)
      .join(),
  );

  const looks = () =>
    page
      .locator("svg:has(text) .trace")
      .first()
      .evaluate((it) => [getComputedStyle(it).stroke, getComputedStyle(it).fill]);
  const onPage = await looks();
  const picture = await saved(() => page.getByRole("button", { name: "Save SVG" }).first().click());
  await page.goto(pathToFileURL(picture.path).href);
  assert.deepEqual(await looks(), onPage);
  assert.ok((await texts("text")).includes("pressure: Cycles, on u74"));
});
