// The page of `mcc explain`: a function picker and tabs, the chosen view, and the answers below it.

import { button, counted, html, menu, unpack } from "../elements.js";
import { answerView } from "./answer.js";
import { codeView } from "./code.js";
import { colouringView } from "./colouring.js";
import { flowView } from "./flow.js";
import { rangesView } from "./ranges.js";
import { scheduleView } from "./schedule.js";
import { Study } from "./selection.js";
import { strategiesView } from "./strategies.js";

/** @type {[string, (study: Study) => View | Promise<View>][]} */
const VIEWS = [
  ["Code", codeView],
  ["Control flow", flowView],
  ["Schedule", scheduleView],
  ["Live ranges", rangesView],
  ["Colouring", colouringView],
  ["Strategies", strategiesView],
];

class Page {
  main = html("main");
  footer = html("footer");
  tab = 0;
  /** @type {Study | undefined} */
  study;
  /** The views of this function so far, which keep their state while another is on show. @type {View[]} */
  views = [];
  /** Unpacking takes time, so changes wait their turn. */
  queue = Promise.resolve();
  waiting = 0;

  /** @param {Contents} contents */
  constructor(contents) {
    this.contents = contents;
    const { strategy, core, registers, run, note, distance } = contents.builds[0];
    const names = contents.functions.map(({ name, cycles }) => {
      if (cycles === null || !run) return name;
      return cycles
        ? `${name}: ${counted(cycles, "cycle")}, ${Math.round((100 * cycles) / run.cycles)}%`
        : `${name}: did not run`;
    });
    this.tabs = VIEWS.map(([name], tab) => button(name, () => this.enqueue(() => this.show(tab))));
    const header = html(
      "header",
      {},
      html("h1", {}, "mcc explain"),
      menu("Function", names, (index) => this.enqueue(() => this.open(index))).root,
      html("nav", { "aria-label": "Views" }, ...this.tabs),
      html(
        "p",
        { class: "legend" },
        `${strategy} on ${core}; ${registers[0]} integer and ${registers[1]} floating-point registers`,
      ),
      distance && html("p", { class: "legend", title: distance[1].trim() }, distance[0]),
      note && html("p", { class: "warning" }, `Note: ${note}`),
    );
    document.body.append(header, this.main, this.footer);
    document.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {() => Promise<void>} change */
  enqueue(change) {
    this.main.ariaBusy = String(++this.waiting > 0);
    this.queue = this.queue
      .then(change)
      .catch(reportError)
      .finally(() => {
        this.main.ariaBusy = String(--this.waiting > 0);
      });
  }

  /** @param {number} index */
  async open(index) {
    if (index >= this.contents.functions.length) {
      return this.main.append(html("p", { class: "notice" }, "No function has any code."));
    }
    const study = new Study(this.contents, index, await unpack(`function-${index}-0`));
    const answers = answerView(study);
    study.changed = () => {
      this.views[this.tab]?.update();
      answers.update();
    };
    [this.study, this.views] = [study, []];
    document.title = `${study.first.name}: mcc explain`;
    this.main.replaceChildren();
    this.footer.replaceChildren(answers.root);
    answers.update();
    await this.show(this.tab);
  }

  /** @param {number} tab */
  async show(tab) {
    if (!this.study) return;
    const hadFocus = this.main.contains(document.activeElement);
    if (!this.views[tab]) {
      this.views[tab] = await VIEWS[tab][1](this.study);
      this.main.append(this.views[tab].root);
    }
    this.tab = tab;
    this.tabs.forEach((element, at) => {
      element.ariaPressed = String(at === tab);
      if (this.views[at]) this.views[at].root.hidden = at !== tab;
    });
    this.views[tab].update();
    if (hadFocus) this.tabs[tab].focus();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    // A menu takes digits and arrows itself.
    if (event.ctrlKey || event.altKey || event.metaKey || event.target instanceof HTMLSelectElement) return;
    const tab = this.tabs[Number(event.key) - 1];
    if (tab) tab.click();
    else if (event.key === "Escape") this.study?.select({});
    else this.views[this.tab]?.press?.(event);
  }
}

const page = new Page(await unpack("contents"));
page.enqueue(() => page.open(0));
