// Runs the mcc that `cargo test` built, in a folder of its own.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const program = resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "debug/mcc");

export const folder = mkdtempSync(join(tmpdir(), "mcc-pages-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function example(name) {
  return join(repository, "examples", name);
}

/** Gives the standard output, and throws unless mcc succeeds. */
export function mcc(...words) {
  return execFileSync(program, words, { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 26 });
}
