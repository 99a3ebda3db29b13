// Starts the playground, and keeps its work in the browser's storage or in the URL.

import { button, html } from "../../explain/page/elements.js";
import { Compiler, loadModule } from "./compiler.js";
import { Playground } from "./playground.js";
import { FRESH, loadDraft, loadOwn, pack, saveDraft, saveOwn, unpack, watchOwn } from "./work.js";

/** @import { Catalogue, Example, Work } from "./model" */

/** Browsers limit how often a page may change its URL. */
const URL_PAUSE = 150;

const IN_LINK = "Edits here are kept in the link, and your own work is safe.";
const TOO_LARGE = "This is over 1 MiB, which is too much for a link.";

const banner = html("div", { class: "banner", role: "note" });
const notice = html("span");
let isLink = false;
let urlTimer = 0;
/** The fragment that the open work came from or was last saved to. */
let ownFragment = "";

/** @param {Work} work */
function save(work) {
  if (!isLink) {
    if (!saveOwn(work)) banner.replaceChildren("This browser does not keep your work. Use Copy link to save it.");
    return;
  }
  saveDraft(ownFragment, work);
  urlTimer ||= setTimeout(async () => {
    urlTimer = 0;
    const [from, fragment] = [ownFragment, await pack(work)];
    // Meanwhile the visitor may have followed another link.
    if (location.hash !== from) return;
    if (!fragment) return notice.replaceChildren(TOO_LARGE);
    history.replaceState(null, "", fragment);
    ownFragment = fragment;
    saveDraft(fragment, work);
    notice.replaceChildren(IN_LINK);
  }, URL_PAUSE);
}

/** Opens what the URL names. @param {Playground} playground */
async function openUrl(playground, isReload = false) {
  clearTimeout(urlTimer);
  urlTimer = 0;
  const fragment = location.hash;
  const linked = fragment ? (loadDraft(fragment, isReload) ?? (await unpack(fragment).catch(() => null))) : null;
  if (location.hash !== fragment) return;
  [isLink, ownFragment] = [linked !== null, fragment];
  banner.replaceChildren(
    fragment && !linked ? "This link is cut short, damaged or over 1 MiB. Here is your own work." : "",
  );
  if (linked) {
    const leave = () => {
      history.pushState(null, "", location.pathname);
      return openUrl(playground);
    };
    const keep = async () => {
      await leave();
      playground.adopt(linked);
    };
    notice.replaceChildren(IN_LINK);
    banner.append(notice, button("Back to my work", leave), button("Replace my work with this", keep));
  }
  playground.open(linked ?? loadOwn(), !linked);
}

/** @param {Example[]} examples */
function exampleMenu(examples) {
  const options = examples.map((it) => html("option", {}, it.name));
  const select = html("select", { "aria-label": "Example" }, html("option", {}, "Examples"), ...options);
  select.addEventListener("change", async () => {
    const example = examples[select.selectedIndex - 1];
    if (!example) return;
    const language = example.name.endsWith(".mc") ? "c" : (example.name.split(".").at(-1) ?? "c");
    location.hash = (await pack({ ...FRESH, source: example.source, language })) ?? "";
  });
  // The name stays while the menu is in use, so that the arrow keys go on from it.
  select.addEventListener("blur", () => {
    select.selectedIndex = 0;
  });
  return select;
}

/** @param {Playground} playground */
async function copyLink(playground) {
  const fragment = await pack(playground.work);
  if (!fragment) return playground.status.replaceChildren(TOO_LARGE);
  const link = location.origin + location.pathname + fragment;
  try {
    await navigator.clipboard.writeText(link);
    playground.status.textContent = "The link is copied";
  } catch {
    // A page that is not served over HTTPS has no clipboard.
    const field = html("input", { "aria-label": "Link", readonly: true, value: link });
    playground.status.replaceChildren("Copy this: ", field);
    field.select();
  }
}

async function start() {
  const [module, examples] = await Promise.all([loadModule(), fetch("examples.json").then((it) => it.json())]);
  const [typing, jobs] = [new Compiler(module), new Compiler(module)];
  const catalogue = /** @type {Catalogue} */ (await typing.ask("catalogue", FRESH));
  const playground = new Playground(catalogue, [typing, jobs], save);
  const share = button("Copy link", () => copyLink(playground));
  document.body.replaceChildren(
    html("header", {}, html("h1", {}, "mcc"), exampleMenu(examples), ...playground.controls),
    html("div", { class: "bar" }, ...playground.actions, share, playground.status, playground.tabs),
    banner,
    playground.root,
  );
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || !["Enter", "."].includes(event.key)) return;
    event.preventDefault();
    if (event.key === ".") playground.stop();
    else if (event.shiftKey) playground.check();
    else playground.run();
  });
  addEventListener("hashchange", () => openUrl(playground));
  watchOwn(() => isLink || playground.adopt(loadOwn(), false));
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  await openUrl(playground, arrival?.type === "reload");
}

document.body.append(html("p", { class: "results" }, "Loading the compiler…"));
start().catch((error) => {
  const text = `The playground cannot start: ${error.message}. It must be served over HTTP, not opened as a file.`;
  document.body.replaceChildren(html("p", { class: "results warning" }, text));
});
