// Serves the folder that `make playground` wrote, as a static host would.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { target } from "../pages/support.js";

export const site = join(target, "site");
assert.ok(existsSync(join(site, "mcc.bin")), "run `make playground` first");

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** Gives the page's URL. It is in a subfolder, since a teacher's would be. `other` answers any other request. */
export async function serve(other = (_, response) => response.writeHead(404).end()) {
  const server = createServer((request, response) => {
    const path = join(site, request.url === "/class/" ? "index.html" : basename(request.url));
    if (!request.url.startsWith("/class/") || !existsSync(path)) return other(request, response);
    response.writeHead(200, { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" });
    response.end(readFileSync(path));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  server.unref();
  return `http://127.0.0.1:${server.address().port}/class/`;
}
