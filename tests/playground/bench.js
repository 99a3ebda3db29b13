// Prints the size of the playground, and how long an edit takes to show its assembly in Chromium.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { example } from "../pages/support.js";
import { site } from "./site.js";
import { browser, link, visit } from "./visit.js";

const EDITS = 20;

const files = readdirSync(site).map((name) => readFileSync(join(site, name)));
const megabytes = (all) => (all.reduce((sum, bytes) => sum + bytes.length, 0) / 1e6).toFixed(2);
console.log(`download: ${megabytes(files)} MB as stored, ${megabytes(files.map((it) => gzipSync(it)))} MB compressed`);

for (const name of readdirSync(example("")).filter((it) => it.endsWith(".mc"))) {
  const source = readFileSync(example(name), "utf8");
  const lines = source.split("\n").length;
  if (lines < 90 || lines > 130) continue;
  const { page, labelled } = await visit(link({ source: `int edited(void) { return 1; }\n${source}` }));
  await labelled("Source").focus();
  await page.keyboard.press("End");
  for (let step = 0; step < 3; step++) await page.keyboard.press("ArrowLeft");
  const times = [];
  for (let edit = 0; edit < EDITS; edit++) {
    // From the key to the frame after the listing has changed.
    await page.evaluate(() => {
      window.timed = new Promise((resolve) => {
        const watch = ({ timeStamp }) => {
          const done = () => requestAnimationFrame(() => resolve(performance.now() - timeStamp));
          new MutationObserver(done).observe(document.querySelector(".assembly .cm-content"), {
            childList: true,
            subtree: true,
            characterData: true,
          });
        };
        addEventListener("keydown", watch, { once: true, capture: true });
      });
    });
    await page.keyboard.press(edit % 2 ? "Backspace" : "7");
    times.push(await page.evaluate(() => window.timed));
  }
  times.sort((a, b) => a - b);
  console.log(
    `${name}, ${lines} lines: median ${Math.round(times[EDITS / 2])} ms, slowest ${Math.round(times.at(-1))} ms`,
  );
  await page.context().close();
}
await browser.close();
