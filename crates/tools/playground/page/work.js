// Where work is kept. The visitor's own is in the browser's storage. A link's is in the URL, and stays there as it is
// edited, so opening a link or an example destroys nothing.

/** @import { Work } from "./model" */

export const LANGUAGES = { c: "C", s: "Assembly", asm: "RARS or Venus", mir: "Machine IR" };
export const LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os"];

/** A link that unpacks to more bytes is refused. */
const LARGEST_LINK = 1 << 20;
/** Two playgrounds on one host keep their work apart. */
const KEY = `mcc-playground:${location.pathname.replace(/index\.html$/, "")}`;

/** @type {Work} */
export const FRESH = {
  source: `#include <stdio.h>

int main(void) {
    long sum = 0;
    for (int i = 1; i <= 1000; i++)
        sum += i * i % 7;
    printf("%ld\\n", sum);
}
`,
  language: "c",
  level: "-O2",
  strategy: "",
  registers: "",
  core: "",
  flags: "",
  input: "",
  view: "Assembly",
  place: "",
};

/** The work in `json`, which may be anyone's. What is missing or not text takes its default. @param {string} json */
function parse(json) {
  const given = JSON.parse(json);
  if (typeof given?.source !== "string") throw new Error("it holds no source");
  const work = { ...FRESH };
  for (const key of /** @type {(keyof Work)[]} */ (Object.keys(FRESH))) {
    if (typeof given[key] === "string") work[key] = given[key];
  }
  if (!Object.hasOwn(LANGUAGES, work.language)) work.language = FRESH.language;
  if (!LEVELS.includes(work.level)) work.level = FRESH.level;
  return work;
}

/** The fragment of a link to `work`, or null if it is too large for one. @param {Work} work */
export async function pack(work) {
  const json = new Blob([JSON.stringify(work)]);
  if (json.size > LARGEST_LINK) return null;
  const stream = json.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** The work in a link's `fragment`. It throws if that is damaged. @param {string} fragment */
export async function unpack(fragment) {
  const text = atob(fragment.slice(1).replaceAll("-", "+").replaceAll("_", "/"));
  const packed = new Blob([Uint8Array.from(text, (letter) => letter.charCodeAt(0))]);
  let size = 0;
  const limit = new TransformStream({
    transform(/** @type {Uint8Array} */ chunk, controller) {
      size += chunk.length;
      if (size > LARGEST_LINK) throw new Error("it holds more than 1 MiB");
      controller.enqueue(chunk);
    },
  });
  return parse(
    await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text(),
  );
}

/** The visitor's own work, in case the browser does not store it. */
let unstored = "";

export function loadOwn() {
  try {
    return parse(unstored || (localStorage.getItem(KEY) ?? ""));
  } catch {
    // Nothing is stored yet, or the browser forbids storage.
    return { ...FRESH };
  }
}

/** Returns whether the browser has kept it. @param {Work} work */
export function saveOwn(work) {
  unstored = JSON.stringify(work);
  try {
    localStorage.setItem(KEY, unstored);
    unstored = "";
    return true;
  } catch {
    return false;
  }
}

/** Calls `changed` when another tab edits the visitor's own work. @param {() => void} changed */
export function watchOwn(changed) {
  addEventListener("storage", (event) => event.key === KEY && changed());
}

/** The fragments of the last two drafts that differed in that. A reload may overtake the change from one to the other. */
let drafted = ["", ""];

/** Keeps the edits that the URL with `fragment` does not hold yet. @param {string} fragment @param {Work} work */
export function saveDraft(fragment, work) {
  if (fragment !== drafted[0]) drafted = [fragment, drafted[0]];
  try {
    sessionStorage.setItem(KEY, JSON.stringify([drafted, JSON.stringify(work)]));
  } catch {
    // The URL will have them in a moment.
  }
}

/** @param {string} fragment @param {boolean} isReload */
export function loadDraft(fragment, isReload) {
  drafted = ["", ""];
  try {
    const [[latest, previous], json] = JSON.parse(sessionStorage.getItem(KEY) ?? "");
    return fragment === latest || (isReload && fragment === previous) ? parse(json) : null;
  } catch {
    return null;
  }
}
