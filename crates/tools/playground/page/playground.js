// The page: an editor at the left, and at the right what mcc makes of its text.

import { button, html } from "../../explain/page/elements.js";
import { ofDiagnostics, ofExplanation, ofFindings } from "./annotations.js";
import { sourceName } from "./compiler.js";
import { Editors } from "./editors.js";
import { printed, section, totalsOf, Why } from "./results.js";
import { Settings } from "./settings.js";
import { Stepper } from "./stepper.js";
import { FRESH } from "./work.js";

/** @import { Compiler } from "./compiler.js" */
/** @import { Catalogue, Checked, Compiled, Explained, Failure, Job, Ran, Work } from "./model" */

/** In milliseconds: the pause in typing that starts a compilation, and how long one may keep the next waiting. */
const PAUSE = 40;
const PATIENCE = 500;

export class Playground {
  work = { ...FRESH };
  /** One compiles as the user types, and the other does what the buttons ask. */
  #typing;
  #jobs;
  #saved;
  /** False while the edits are another tab's, which has saved them. */
  #isSaving = true;
  #explanations = 0;
  #timer = 0;
  #compilingSince = 0;
  #editors = new Editors((source) => this.#change("source", source));
  #settings;
  #stepper = new Stepper(
    (job) => this.#ask(job, "Recording"),
    (step) => step.file === sourceName(this.work) && this.#editors.point(step.line, this.#editors.source),
    () => this.#editors.line,
  );
  #why = new Why();
  #input = html("textarea", { "aria-label": "Standard input", rows: 2, spellcheck: "false" });
  #messages = html("pre", { class: "messages", "aria-label": "Messages", tabindex: 0 });
  #results = html("div", { class: "results", tabindex: 0 });
  #stop = button("Stop", () => this.stop());
  /** @type {Map<string, { tab: HTMLElement, pane: HTMLElement }>} */
  #views = new Map();
  status = html("span", { role: "status", "aria-label": "Status" });

  /** @param {Catalogue} catalogue @param {[Compiler, Compiler]} compilers @param {(work: Work) => void} saved */
  constructor(catalogue, compilers, saved) {
    [this.#typing, this.#jobs] = compilers;
    this.#saved = saved;
    this.#settings = new Settings(catalogue, (key, value) => this.#change(key, value));
    this.#input.addEventListener("input", () => this.#change("input", this.#input.value));
    const panes = {
      Assembly: html("div", { class: "assembly" }, this.#editors.assembly.dom, this.#messages),
      Results: this.#results,
      Step: this.#stepper.root,
      Why: this.#why.root,
    };
    for (const [name, pane] of Object.entries(panes)) {
      this.#views.set(name, { tab: button(name, () => this.#choose(name)), pane });
    }
    const input = html("details", {}, html("summary", {}, "Standard input"), this.#input);
    const left = html("div", { class: "source" }, this.#editors.source.dom, input);
    this.root = html("main", {}, left, html("div", { class: "panes" }, ...Object.values(panes)));
    this.controls = this.#settings.labels;
    this.tabs = html("nav", { "aria-label": "Views" }, ...[...this.#views.values()].map((it) => it.tab));
    this.actions = [
      titled(
        button("Run", () => this.run()),
        "Run it and count its cycles (Ctrl+Enter)",
      ),
      titled(
        button("Check", () => this.check()),
        "Look for memory errors and undefined behaviour (Ctrl+Shift+Enter)",
      ),
      titled(
        button("Explain", () => this.#explain(false)),
        "Say what limits each hot loop, and what the optimiser did",
      ),
      titled(
        button("Advise", () => this.#explain(true)),
        "Try changes to the source and the flags, and measure each",
      ),
      titled(this.#stop, "Stop the program or the compiler (Ctrl+.)"),
    ];
  }

  /** Makes the open work equal `work`, but for the view. The source's change can be undone. @param {Work} work */
  adopt(work, isToSave = true) {
    this.#isSaving = isToSave;
    this.#editors.replace(work.source);
    for (const key of /** @type {const} */ (["language", "level", "strategy", "registers", "core", "flags", "input"])) {
      if (this.work[key] !== work[key]) this.#change(key, work[key]);
    }
    this.#isSaving = true;
    this.#settings.show(this.work);
    this.#input.value = work.input;
  }

  /** @param {Work} work @param {boolean} isOwn */
  open(work, isOwn) {
    this.work = work;
    this.#editors.open(work.source, work.language, isOwn);
    this.#editors.showAssembly([]);
    this.#editors.showFindings([]);
    this.status.textContent = "";
    this.#settings.show(work);
    this.#input.value = work.input;
    this.#input.closest("details")?.toggleAttribute("open", work.input !== "");
    this.#results.replaceChildren(
      html("p", { class: "faint" }, "Run, Check, Explain and Advise put their results here."),
    );
    this.#forget();
    this.#show(this.#views.has(work.view) ? work.view : FRESH.view);
    this.#compile();
    if (work.view === "Why") this.#explain(false);
  }

  /** @param {keyof Work} key @param {string} value */
  #change(key, value) {
    this.work[key] = value;
    this.work.place = "";
    if (this.#isSaving) this.#saved(this.work);
    if (key === "language") this.#editors.setLanguage(value);
    // An edit of the source clears these by itself.
    if (key !== "source") this.#editors.showFindings([]);
    this.#results.classList.add("stale");
    this.#forget();
    if (key !== "input") this.#compileSoon();
    if (this.work.view === "Why")
      this.#why.clear("The settings have changed. Choose Why again to explain the new build.");
  }

  /** Drops what was known of the last build. */
  #forget() {
    this.#jobs.stop();
    this.#stepper.clear();
    this.#why.clear("");
  }

  /** @param {string} name */
  #choose(name) {
    this.#show(name);
    this.#saved(this.work);
    if (name === "Why" && !this.#why.isShown) this.#explain(false);
    if (name === "Step") this.#stepper.root.focus();
    if (name === "Step" && !this.#stepper.isStarted) this.#stepper.goTo(0);
  }

  /** @param {string} name */
  #show(name) {
    this.work.view = name;
    this.root.dataset.view = name;
    for (const [other, { tab, pane }] of this.#views) {
      tab.ariaPressed = String(other === name);
      pane.hidden = other !== name;
    }
  }

  #compileSoon() {
    this.root.ariaBusy = "true";
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      // A new worker starts cold, so a compilation that will soon end is left to do so.
      const isWorthWaiting = this.#typing.isBusy && performance.now() - this.#compilingSince < PATIENCE;
      if (isWorthWaiting) return this.#compileSoon();
      this.#compile();
    }, PAUSE);
  }

  async #compile() {
    clearTimeout(this.#timer);
    [this.#timer, this.#compilingSince] = [0, performance.now()];
    /** @type {Promise<Compiled | Failure | null>} */
    const asked = this.#typing.ask("compile", this.work);
    this.#showActivity();
    const reply = await asked;
    this.#showActivity();
    if (!reply || this.#timer) return;
    this.#editors.showDiagnostics(ofDiagnostics(reply.diagnostics, sourceName(this.work)));
    this.#views.get("Assembly")?.pane.classList.toggle("is-behind", "error" in reply);
    if ("error" in reply) {
      this.#editors.unlink();
      this.#messages.textContent = reply.error;
      return;
    }
    this.#editors.showAssembly(reply.lines);
    const advice = 'This seems to be written for RARS or Venus; choose that under "Language".\n';
    this.#messages.textContent = (reply.needs_course ? advice : "") + reply.messages;
  }

  #showActivity() {
    const isBusy = this.#typing.isBusy || this.#jobs.isBusy || this.#timer !== 0;
    this.root.ariaBusy = String(isBusy);
    this.#stop.disabled = !isBusy;
  }

  /** The reply to `job`, or null if it fails or is stopped. @template Reply @param {Job} job @param {string} activity */
  async #ask(job, activity) {
    /** @type {Promise<Reply | Failure | null>} */
    const asked = this.#jobs.ask(job, this.work);
    this.status.textContent = `${activity}…`;
    this.#showActivity();
    const reply = await asked;
    if (!this.#jobs.isBusy) this.status.textContent = reply ? "" : "Stopped";
    this.#showActivity();
    if (!reply || typeof reply !== "object" || !("error" in reply)) return /** @type {Reply | null} */ (reply);
    this.#report(section("It cannot be built", reply.error, "warning"));
    return null;
  }

  /** @param {Element[]} parts */
  #report(parts, isInSight = true) {
    this.#results.replaceChildren(...parts);
    this.#results.classList.remove("stale");
    if (isInSight) this.#choose("Results");
  }

  async run() {
    /** @type {Ran | null} */
    const ran = await this.#ask("run", "Running");
    if (!ran) return;
    const costs = ran.costs.filter((it) => it.file === sourceName(this.work));
    this.#editors.showFindings([], costs);
    const own = ran.costs.reduce((sum, it) => sum + it.cycles, 0);
    this.#report([...totalsOf(ran.ending, ran.totals, own), ...printed(ran.ending)]);
  }

  async check() {
    /** @type {Checked | null} */
    const checked = await this.#ask("check", "Checking");
    if (!checked) return;
    this.#editors.showFindings(ofFindings(checked, sourceName(this.work)));
    const verdict = checked.report || `This run had no fault and no leak. Its status was ${checked.ending.status}.`;
    this.#report([...section("Findings", verdict), ...printed(checked.ending)]);
  }

  /** @param {boolean} advises */
  async #explain(advises) {
    const isForPage = this.work.view === "Why" && !advises && !this.#why.isShown;
    this.#why.clear("Building it and running it…");
    const number = ++this.#explanations;
    /** @type {Explained | null} */
    const explained = await this.#ask({ explain: { advises } }, advises ? "Trying changes" : "Explaining");
    if (number !== this.#explanations) return;
    if (!explained) return this.#why.clear("Choose Why again to explain this build.");
    this.#editors.showFindings(ofExplanation(explained, sourceName(this.work)));
    // Assembly has no decisions of the compiler to show.
    this.#report(section("Explanation", explained.summary), !isForPage || !explained.page);
    if (!explained.page) return;
    this.#why.show(explained.page, this.work.place, (place) => {
      this.work.place = place;
      this.#saved(this.work);
    });
  }

  stop() {
    if (this.#typing.isBusy) this.#messages.textContent = "The compiler was stopped. An edit starts it again.";
    this.#typing.stop();
    this.#jobs.stop();
  }
}

/** @param {HTMLElement} element @param {string} title */
function titled(element, title) {
  element.title = title;
  return element;
}
