// Each job of the playground, by mouse and by keyboard.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { repository } from "../pages/support.js";
import { browser, link, url, visit } from "./visit.js";

after(() => browser.close());

const read = (path) => readFileSync(join(repository, path), "utf8");
const DOUBLE = '#include <stdio.h>\nint main(void) {\n  int n = 0;\n  scanf("%d", &n);\n  printf("%d", 2 * n);\n}';
const COUNT =
  ".globl main\nmain:\n addi sp, sp, -16\n li t0, 2000\n1: sd t0, 0(sp)\n addi t0, t0, -1\n bnez t0, 1b\n addi sp, sp, 16\n li a0, 7\n ret";

/** A test of a new visitor, who opens a link to `work` unless that is null. */
function visitTest(name, work, check) {
  test(name, async () => {
    const visitor = await visit(work ? link(work) : url);
    await check(visitor);
    assert.deepEqual(visitor.faults, []);
    await visitor.page.context().close();
  });
}

visitTest("typing gives diagnostics in place, and assembly in the colours of its lines", null, async (it) => {
  await it.type("int f(int n) {\n  /* 😀 */ return m;\n}");
  assert.deepEqual(await it.texts(".underlined.is-error"), ["m"]);
  assert.match(await it.text("Messages"), /program\.c:2:18/);
  await it.type("int f(int n, int *p) {\n  *p = n;\n  return n / 3 + 77;\n}");
  assert.deepEqual(await it.texts(".annotation"), []);
  assert.match((await it.texts(".assembly .colour-2")).join(), /^\s+sw /);
  await it.page.locator(".assembly .cm-line", { hasText: "77" }).click();
  assert.match((await it.texts(".source .current"))[0], /return/);
  await it.labelled("Source").focus();
  await it.press("Control+Home", "ArrowDown");
  assert.match((await it.texts(".assembly .current")).join(), /^\s+sw /);
});

visitTest("the menus change the code, and an example opens", null, async (it) => {
  await it.labelled("Example").selectOption("pressure.mc");
  await it.page.getByText("your own work is safe").waitFor();
  await it.settled();
  const listings = [await it.assembly()];
  for (const [name, value] of [
    ["Registers", "6"],
    ["Strategy", "chaitin"],
    ["Core", "rocket"],
  ]) {
    await it.labelled(name).selectOption(value);
    await it.settled();
    listings.push(await it.assembly());
  }
  await it.labelled("Level").focus();
  await it.press("Home");
  listings.push(await it.assembly());
  assert.equal(new Set(listings).size, 5);
  await it.labelled("Flags").fill("--no-such");
  await it.settled();
  assert.match(await it.text("Messages"), /--no-such/);
});

visitTest("a run reads its input, and its costs are in the margin until an edit", { source: DOUBLE }, async (it) => {
  await it.page.getByText("Standard input").click();
  await it.labelled("Standard input").fill("21");
  await it.press("Control+Enter");
  assert.equal(await it.text("Output"), "42");
  const cycles = (await it.texts(".cost .cycles")).map(Number);
  assert.ok(cycles.length >= 3 && cycles.every((count) => count > 0), cycles.join());
  assert.ok((await it.texts(".cost .misses")).some(Boolean));
  await it.type(
    '#include <stdio.h>\nint main(void) { return !fopen("/etc/passwd", "r") + 2 * !fopen("/tmp/x", "w"); }',
  );
  assert.deepEqual(await it.texts(".cost"), []);
  await it.click("Run");
  assert.match(await it.text("Totals"), /^Status 3,/);
});

visitTest("a fault is shown at its line", { source: read("docs/crash.mc") }, async (it) => {
  const lineOf = (selector) =>
    it.page
      .locator(selector)
      .first()
      .evaluate((note) => note.previousElementSibling.textContent);
  await it.click("Check");
  assert.match(await lineOf(".annotation.is-error"), /strcpy/);
  assert.match(await it.text("Findings"), /write of 5 bytes/);
  await it.labelled("Flags").fill("-DROOM");
  await it.press("Control+Shift+Enter");
  assert.match(await lineOf(".annotation.is-warning"), /malloc/);
});

visitTest(
  "remarks and advice are shown at their lines",
  { source: read("docs/filter.mc"), level: "-O1" },
  async (it) => {
    await it.click("Explain");
    assert.match((await it.texts(".annotation")).join("\n"), /limited by a possible overlap[^]*did not hoist/);
    await it.page.locator('button:text-is("Advise")').focus();
    await it.press("Enter");
    assert.match((await it.texts(".annotation")).join("\n"), /Advice: `restrict` on `y` in apply saves/);
  },
);

visitTest("the page of mcc explain keeps its place in the link", { source: read("examples/eager.mc") }, async (it) => {
  await it.click("Why");
  const frame = it.page.frameLocator("iframe");
  await frame.locator("main[aria-busy=false]").waitFor({ state: "attached" });
  await it.page.waitForTimeout(400);
  const before = it.page.url();
  await frame.locator("button", { hasText: "Schedule" }).first().click();
  await it.page.waitForURL((address) => address.href !== before);
  const place = () => it.page.frames()[1].evaluate(() => location.hash);
  const chosen = await place();
  await it.page.reload();
  await frame.locator("main[aria-busy=false]").waitFor({ state: "attached" });
  assert.ok(chosen && (await place()) === chosen, chosen);
});

visitTest("a run is stepped forwards and back", { source: COUNT, language: "s" }, async (it) => {
  const changed = () => it.texts(".changed");
  await it.click("Step");
  assert.match(await it.text("Position"), /^Step 1,.*program.s:3: addi sp/);
  await it.press("ArrowRight", "ArrowRight");
  assert.deepEqual(await changed(), ["t02000"]);
  await it.click("Forward");
  assert.deepEqual(await changed(), ["0(sp)2000"]);
  assert.equal(await it.page.locator(".issue").count(), 3);
  await it.click("Back");
  await it.press("ArrowDown");
  assert.match((await it.texts(".source .current"))[0], /addi t0/);

  // The end lies beyond what is recorded at once.
  await it.page.locator(".source .cm-line", { hasText: "li a0" }).click();
  await it.click("To cursor");
  assert.match(await it.text("Position"), /^Step 6,004,/);
  await it.press("ArrowRight", "ArrowRight");
  assert.match(await it.text("Position"), /^Step 6,005,.*status 7/);
  await it.press("Home");
  assert.match(await it.text("Position"), /^Step 1,/);
});

visitTest("a program for RARS runs", { source: "li a0 42\nli a7 1\necall", language: "asm" }, async (it) => {
  await it.click("Run");
  assert.equal(await it.text("Output"), "42");
});

visitTest("work outlasts a reload, and someone else's link", null, async (it) => {
  await it.type("int mine;");
  await it.labelled("Level").selectOption("-O1");
  await it.click("Copy link");
  await it.page.getByText("The link is copied").waitFor();
  const other = await visit(await it.page.evaluate(() => navigator.clipboard.readText()));
  assert.deepEqual([await other.text("Source"), await other.labelled("Level").inputValue()], ["int mine;", "-O1"]);
  await other.page.context().close();

  const theirs = link({ source: "int theirs;" });
  await it.page.goto(theirs);
  await it.page.locator(".source", { hasText: "theirs" }).waitFor();
  await it.type("int edited;");
  await it.page.waitForURL((address) => address.href !== theirs);
  await it.page.reload();
  assert.equal(await it.text("Source"), "int edited;");
  await it.click("Back to my work");
  await it.page.reload();
  assert.equal(await it.text("Source"), "int mine;");

  await it.page.goto(theirs);
  await it.click("Replace my work with this");
  await it.page.reload();
  assert.equal(await it.text("Source"), "int theirs;");
  for (const bad of [theirs.slice(0, -9), link({ source: "x".repeat(1 << 21) }), link([])]) {
    await it.page.goto(bad);
    await it.page.reload();
    await it.page.getByText("damaged").waitFor();
    assert.equal(await it.text("Source"), "int theirs;");
  }
});

const MARKUP = "<img src=x onerror=alert(1)>";
const hostile = { source: `#warning ${MARKUP}\nint puts(const char *); int main(void) { puts("${MARKUP}"); }` };

visitTest("a link's text stays text", { ...hostile, view: MARKUP, input: MARKUP }, async (it) => {
  await it.click("Run");
  assert.equal(await it.text("Output"), `${MARKUP}\n`);
  assert.ok((await it.texts(".annotation"))[0].includes(MARKUP));
  assert.equal(await it.page.locator("img[src=x]").count(), 0);
});

visitTest("a runaway program or compilation is stopped", { source: "int main(void) { for (;;); }" }, async (it) => {
  await it.page.locator('button:text-is("Run")').click();
  await it.click("Stop");
  assert.equal(await it.text("Status"), "Stopped");

  const doubling = Array.from({ length: 15 }, (_, n) => `#define X${n + 1} X${n} X${n}\n`).join("");
  await it.labelled("Source").focus();
  await it.page.keyboard.press("Control+a");
  await it.page.keyboard.insertText(
    `#define X0 if (v) v = v / 3 + v;\n${doubling}volatile int v; void f(void) { X15 }`,
  );
  await it.page.locator('button:text-is("Stop"):enabled').waitFor();
  await it.press("Control+.");
  assert.match(await it.text("Messages"), /was stopped/);
  await it.type("int main(void) { return 5; }");
  await it.click("Run");
  assert.match(await it.text("Totals"), /^Status 5,/);
});

visitTest("edits are not lost to a quick reload, a second tab or a replacement", null, async (it) => {
  await it.type("int mine;");
  const tab = await it.page.context().newPage();
  await tab.goto(url);
  await tab.locator('button:text-is("Results")').click();
  await tab.close();

  await it.page.goto(link({ source: "int theirs;" }));
  await it.click("Replace my work with this");
  await it.labelled("Source").focus();
  await it.press("Control+z");
  assert.equal(await it.text("Source"), "int mine;");
  await it.press("Control+z");
  assert.match(await it.text("Source"), /int main/);

  await it.page.goto(link({ source: "" }));
  await it.page.getByText("your own work is safe").waitFor();
  await it.labelled("Source").focus();
  await it.page.keyboard.type("int typed;");
  await it.page.reload();
  assert.equal(await it.text("Source"), "int typed;");
});

const LONG_LINE = "int main(void) {\n  int s = 0; for (int i = 0; i < 1500; i++) s += i;\n  return *(int *)0;\n}";

visitTest("the next line may be far away, and a crash is shown", { source: LONG_LINE, level: "-O0" }, async (it) => {
  await it.click("Step");
  for (let line = 0; line < 3; line++) await it.press("ArrowDown");
  await it.labelled("Position").getByText("segmentation fault").waitFor();
  assert.match(await it.text("Position"), /program\.c:3/);
});
