// Debian's Firefox runs an example. Playwright cannot drive it, so a page of this test does, and reports back.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { example, folder, installed } from "../pages/support.js";
import { serve } from "./site.js";

/** Runs in Firefox. */
async function drive() {
  const frame = document.querySelector("iframe");
  const find = async (selector) => {
    while (!frame.contentDocument.querySelector(selector)) await new Promise((wake) => setTimeout(wake, 50));
    return frame.contentDocument.querySelector(selector);
  };
  const menu = await find('[aria-label="Example"]');
  menu.value = "queens.mc";
  menu.dispatchEvent(new Event("change"));
  await find(".banner button");
  await find("main[aria-busy=false] .assembly .tinted");
  (await find(".bar button")).click();
  await fetch("/report", { method: "POST", body: (await find('[aria-label="Output"]')).textContent });
}

test("Firefox runs an example", { timeout: 180_000 }, async (context) => {
  let report;
  const output = new Promise((resolve) => {
    report = resolve;
  });
  const url = new URL(
    await serve(async (request, response) => {
      if (request.url === "/report") report(await text(request));
      response.writeHead(request.url === "/drive" ? 200 : 404, { "Content-Type": "text/html" });
      response.end(`<iframe src="/class/" width=1200 height=700></iframe><script>(${drive})()</script>`);
    }),
  );
  // With this server as its proxy, Firefox's own requests go nowhere.
  const profile = join(folder, "firefox");
  const proxy = {
    type: 1,
    http: url.hostname,
    http_port: Number(url.port),
    ssl: url.hostname,
    ssl_port: Number(url.port),
  };
  mkdirSync(profile);
  const preferences = Object.entries(proxy).map(
    ([key, value]) => `user_pref("network.proxy.${key}", ${JSON.stringify(value)});\n`,
  );
  writeFileSync(join(profile, "user.js"), preferences.join(""));
  const words = ["--headless", "--no-remote", "--profile", profile, `${url.origin}/drive`];
  const firefox = spawn(installed("firefox-esr"), words, {
    stdio: "ignore",
    detached: true,
    env: { ...process.env, HOME: profile },
  });
  context.after(() => process.kill(-firefox.pid, "SIGKILL") && once(firefox, "exit"));
  assert.equal(await output, readFileSync(example("queens.out"), "utf8"));
});
