// The compiler in the browser is the native one: the same assembly, output and cycles.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { example, folder, mcc, program } from "../pages/support.js";
import { browser, link, visit } from "./visit.js";

after(() => browser.close());
const visitor = await visit();

async function compare(name, work, flags) {
  const [source, language] = [readFileSync(example(name), "utf8"), name.endsWith(".mir") ? "mir" : "c"];
  const file = `program.${language}`;
  writeFileSync(join(folder, file), source);
  await visitor.page.goto("about:blank");
  await visitor.page.goto(link({ source, language, ...work }));
  await visitor.settled();
  const assembly = mcc("-S", file, "-o", "-", ...flags);
  assert.equal(await visitor.assembly(), assembly.replace(/^ *\.loc .*\n/gm, "").trimEnd());

  await visitor.click("Run");
  const native = spawnSync(program, ["run", "--json", file, ...flags], { cwd: folder, encoding: "utf8", env: {} });
  const { cycles } = JSON.parse(native.stderr.trimEnd().split("\n").at(-1));
  assert.match(await visitor.text("Totals"), new RegExp(`^Status 0, after ${cycles.toLocaleString("en")} cycles`));
  assert.equal((await visitor.texts('[aria-label="Output"]')).join(""), native.stdout);
  assert.deepEqual(visitor.faults, []);
}

for (const name of readdirSync(example("")).filter((it) => /\.(mc|mir)$/.test(it))) {
  test(name, () => compare(name, {}, []));
}

test("trials at -O3", () => compare("eager.mc", { level: "-O3" }, ["-O3"]));

test("a search, for another core", () => {
  const flags = ["--strategy", "ilp", "--regs", "6", "-mcpu=rocket"];
  return compare("eager.mc", { strategy: "ilp", registers: "6", core: "rocket" }, flags);
});
