// Runs the mcc that `cargo test` built, in a folder of its own.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const target = resolve(repository, process.env.CARGO_TARGET_DIR ?? "target");
export const program = join(target, "debug/mcc");

export const folder = mkdtempSync(join(tmpdir(), "mcc-pages-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function example(name) {
  return join(repository, "examples", name);
}

/** Gives the standard output, and throws unless mcc succeeds. */
export function mcc(...words) {
  return execFileSync(program, words, { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 26 });
}

/** The path of the program that Debian's package `name` installs. */
export function installed(name) {
  const found = process.env.PATH.split(delimiter)
    .map((path) => join(path, name))
    .find(existsSync);
  assert.ok(found, `this needs the Debian package ${name}`);
  return found;
}
