// A visitor of the playground in headless Chromium.

import { deflateSync } from "node:zlib";
import { chromium } from "playwright-core";
import { installed } from "../pages/support.js";
import { serve } from "./site.js";

export const url = await serve();
export const browser = await chromium.launch({ executablePath: installed("chromium") });

export function link(work) {
  return `${url}#${deflateSync(JSON.stringify(work)).toString("base64url")}`;
}

/** A new visitor, with empty storage, at `address`. */
export async function visit(address = url, settings = {}) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, permissions, ...settings });
  const page = await context.newPage();
  page.setDefaultTimeout(90_000);
  /** Errors, messages on the console, and requests to any other host. */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => faults.push(message.text()));
  context.on(
    "request",
    (request) =>
      request
        .url()
        .replace(/^blob:/, "")
        .startsWith(new URL(url).origin) || faults.push(request.url()),
  );
  const labelled = (name) => page.locator(`[aria-label="${name}"]`);
  const settled = () => page.waitForSelector("main[aria-busy=false]");
  await page.goto(address);
  await settled();
  return {
    page,
    faults,
    labelled,
    settled,
    text: (name) => labelled(name).textContent(),
    texts: (selector) => page.locator(selector).allTextContents(),
    async click(name) {
      await page.locator(`button:text-is("${name}")`).click();
      await settled();
    },
    async press(...keys) {
      for (const key of keys) {
        await page.keyboard.press(key);
        await settled();
      }
    },
    /** Replaces the source. */
    async type(source) {
      await labelled("Source").focus();
      await page.keyboard.press("Control+a");
      await page.keyboard.insertText(source);
      await settled();
    },
    /** The whole assembly, of which the page holds only what is in sight. */
    async assembly() {
      await labelled("Assembly").focus();
      await page.keyboard.press("Control+a");
      await page.keyboard.press("Control+c");
      return page.evaluate(() => navigator.clipboard.readText());
    },
  };
}
