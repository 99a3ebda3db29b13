// A page keeps its place in its URL.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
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
  settled,
  texts,
  travel,
} from "./browser.js";
import { folder } from "./support.js";

const view = () => page.locator("nav [aria-pressed=true]").textContent();

pageTest(
  "a reload keeps the view, the function and the selection, and Back undoes each",
  ["explain", ...PRESSURE],
  async () => {
    await labelled("Variable").selectOption("g (spilled)");
    await click("Live ranges");
    assert.deepEqual(await fields(), { function: "mix", variable: "g", view: "live-ranges" });
    const about = await answer();
    await reload();
    assert.deepEqual([await view(), await answer()], ["Live ranges", about]);

    await labelled("Function").selectOption({ index: 1 });
    await settled();
    assert.deepEqual(await fields(), { function: "main", view: "live-ranges" });
    await travel(-1);
    assert.deepEqual([await page.title(), await answer()], ["mix: mcc explain", about]);
    await travel(-1);
    assert.equal(await view(), "Code");
    await travel(-1);
    assert.match(await answer(), /^Select a line/);
    await travel(3);
    assert.equal(await page.title(), "main: mcc explain");
  },
);

pageTest(
  "an instruction of either build, the stage and the diff survive a reload",
  ["explain", ...PRESSURE],
  async () => {
    await labelled("After").selectOption("2. sroa");
    await page.getByLabel("Diff").check();
    await labelled("Assembly")
      .getByText(/slli .*, 5/)
      .first()
      .click();
    const state = async () => [
      await answer(),
      await texts(".row[aria-selected]:visible"),
      await texts(".removed:visible"),
    ];
    const before = await state();
    assert.ok(before[2].length > 0);
    await reload();
    assert.deepEqual(await state(), before);

    await press("6");
    await page
      .getByRole("listbox", { name: /^B:/ })
      .getByText(/slli .*, 5/)
      .first()
      .click();
    const second = await answer();
    assert.match(second, /^With .*irc/);
    await reload();
    assert.equal(await answer(), second);
  },
);

pageTest("a run of steps is kept, and is one entry of the history", [...TEXTBOOK, "--regs", "4"], async () => {
  await press("5", "ArrowRight", "ArrowRight", "ArrowRight");
  const third = await colouring();
  assert.equal((await fields()).step, "3");
  await reload();
  assert.deepEqual(await colouring(), third);
  await travel(-1);
  assert.match((await colouring()).caption, /^Figure 1 of/);
});

pageTest("a held key does not outrun the browser's limit on the history", ["explain", ...PRESSURE], async () => {
  await open("#view=colouring&round=1");
  await page.evaluate(() => {
    for (let count = 0; count < 250; count++)
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  });
  await page.waitForFunction(() => location.hash.includes("step=250"));
});

pageTest("an address that makes no sense opens the page at its start", ["explain", ...PRESSURE], async () => {
  await open(
    "#function=gone&view=none&block=999&shown=-1&stage=99&round=x&step=1e9&schedule=999&pick=0&class=x&file=x&build=7&size.code=1,,x&size.view=900&zoom.pipeline-chart=0&line=%",
  );
  assert.deepEqual([await page.title(), await view()], ["mix: mcc explain", "Code"]);
  assert.match(await answer(), /^Select a line/);
  await press("2", "3", "4", "5", "6", "7", "8");
  assert.equal(await view(), "Hot spots");
});

pageTest("a page in a frame, from a blob, shares its place with its parent", ["explain", ...PRESSURE], async () => {
  const text = readFileSync(join(folder, "page.html"), "utf8");
  // A blob has its maker's origin only if that has a real one. The test itself answers for it.
  await page.route("http://localhost/", (route) => route.fulfill({ contentType: "text/html", body: "<body>" }));
  await page.goto("http://localhost/");
  await page.evaluate((text) => {
    const src = `${URL.createObjectURL(new Blob([text], { type: "text/html" }))}#variable=g`;
    document.body.append(Object.assign(document.createElement("iframe"), { src, width: 1200, height: 680 }));
  }, text);
  const frame = page.frameLocator("iframe");
  await frame.getByText("g lives").waitFor();
  await frame.getByRole("button", { name: "Schedule" }).click();
  assert.equal(await page.evaluate(() => frames[0].location.hash), "#variable=g&view=schedule");
  await page.evaluate(() => {
    frames[0].location.hash = "#function=main&view=code";
  });
  await frame.getByRole("listbox", { name: "Assembly" }).getByText("printf").waitFor({ state: "attached" });
});
