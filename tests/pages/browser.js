// One page of headless Chromium, and the ways in which the tests drive it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { example, folder, installed, mcc } from "./support.js";

const browser = await chromium.launch({ executablePath: installed("chromium") });
after(() => browser.close());
export const page = await browser.newPage({ offline: true });
page.setDefaultTimeout(15_000);

/** Errors, messages on the console, and requests for anything but the page. */
const faults = [];
page.on("pageerror", (error) => faults.push(error.stack));
page.on("console", (message) => faults.push(message.text()));
page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));

export const PRESSURE = [example("pressure.mc"), "--regs", "8"];
export const FFT = [example("fft.mc"), "-O3"];
export const TEXTBOOK = ["explain", example("colouring.mir"), "--alloc", "chaitin", "--sched", "none"];

export const settled = () => page.waitForSelector("main[aria-busy=false]", { state: "attached" });
export const labelled = (name) => page.locator(`[aria-label="${name}"]:visible`);
export const texts = (selector, within = page) => within.locator(selector).allTextContents();
export const answer = () => labelled("Answer").textContent();
export const fields = async () =>
  Object.fromEntries(new URLSearchParams(await page.evaluate(() => location.hash.slice(1))));
export const report = (...words) => JSON.parse(mcc("explain", ...words, "--json"));

export async function click(name) {
  await page.locator(`button:text-is("${name}"):visible`).first().click();
  await settled();
}

/** Loads the page afresh, at `fragment`. */
export async function open(fragment) {
  await page.goto("about:blank");
  await page.goto(pathToFileURL(join(folder, "page.html")).href + fragment);
  await settled();
}

export async function reload() {
  await page.reload();
  await settled();
}

/** Goes through the history, and waits until the page has followed. */
export async function travel(distance) {
  await page.evaluate((distance) => {
    history.go(distance);
    return new Promise((resolve) => addEventListener("hashchange", () => resolve(), { once: true }));
  }, distance);
  await settled();
}

export async function tabTo(selector) {
  for (let tries = 0; tries < 40; tries++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((selector) => document.activeElement.matches(selector), selector)) return;
  }
  assert.fail(`Tab does not reach ${selector}`);
}

export async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await settled();
}

/** A test of the page that mcc writes for `words`. */
export function pageTest(name, words, check) {
  test(name, async () => {
    mcc(...words, "--html", "page.html");
    await page.setViewportSize({ width: 1280, height: 720 });
    await page.emulateMedia({ colorScheme: "light" });
    await open("");
    try {
      await check();
    } finally {
      assert.deepEqual(faults.splice(0), []);
    }
  });
}

/** The caption, the stack from its top, and what each node says. */
export function colouring() {
  return page.evaluate(() => {
    const all = (selector, within = document) => [...within.querySelectorAll(selector)];
    const nodes = all(".node").map((node) => all("text", node).map((text) => text.textContent));
    const stack = all(".stack li")
      .map((item) => item.textContent)
      .join("");
    return {
      caption: all(".story")[0].textContent,
      stack,
      nodes: Object.fromEntries(nodes),
      edges: all(".link:not(.gone)").length,
    };
  });
}
