// Usage: node bundle.js MODULE FOLDER
// Writes the playground to FOLDER: the page with its editor, the WebAssembly MODULE and the examples.

import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const [module, folder] = process.argv.slice(2);
const here = dirname(fileURLToPath(import.meta.url));
const repository = join(here, "../../..");

mkdirSync(folder, { recursive: true });
copyFileSync(join(here, "page/index.html"), join(folder, "index.html"));
writeFileSync(join(folder, "mcc.bin"), gzipSync(readFileSync(module), { level: 9 }));

const entryPoints = ["main.js", "worker.js", "style.css"].map((name) => join(here, "page", name));
const { metafile } = buildSync({ entryPoints, outdir: folder, bundle: true, minify: true, metafile: true });

// The editor's licence asks that its notice go with every copy.
const packages = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notice = (/** @type {string} */ path) => `${basename(path)}\n\n${readFileSync(join(path, "LICENSE"), "utf8")}`;
const notices = [`mcc\n\n${readFileSync(join(repository, "LICENSE"), "utf8")}`, ...[...new Set(packages)].map(notice)];
writeFileSync(join(folder, "licences.txt"), notices.join("\n\n"));

const names = readdirSync(join(repository, "examples")).filter((name) => /\.(mc|mir|s|asm)$/.test(name));
const paths = [...names.map((name) => join("examples", name)), "docs/crash.mc", "docs/filter.mc"];
const examples = paths.map((path) => ({ name: basename(path), source: readFileSync(join(repository, path), "utf8") }));
writeFileSync(join(folder, "examples.json"), JSON.stringify(examples.sort((a, b) => a.name.localeCompare(b.name))));
