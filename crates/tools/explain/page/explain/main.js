// The page of `mcc explain`: a function picker and tabs, the chosen view, and the answers below it.
// After every change it draws what the address says.

import { address } from "../address.js";
import { button, counted, html, menu, slug, unpack } from "../elements.js";
import { answerView } from "./answer.js";
import { codeView } from "./code.js";
import { colouringView } from "./colouring.js";
import { flowView } from "./flow.js";
import { arrangePanes, divider, legend } from "./panes.js";
import { rangesView } from "./ranges.js";
import { readyListView } from "./ready.js";
import { scheduleView } from "./schedule.js";
import { Study, functionKeys, openFunction } from "./selection.js";
import { spotsView } from "./spots.js";
import { strategiesView } from "./strategies.js";
import { zoomButton } from "./zoom.js";

/** @type {[string, (study: Study) => View | Promise<View>][]} */
const VIEWS = [
  ["Code", codeView],
  ["Control flow", flowView],
  ["Schedule", scheduleView],
  ["Live ranges", rangesView],
  ["Colouring", colouringView],
  ["Strategies", strategiesView],
  ["Ready list", readyListView],
  ["Hot spots", spotsView],
];
/** In a window that is less high, in pixels, the summary starts folded, and so does Why until something is selected. */
const SHORT_WINDOW = 560;

class Page {
  main = html("main");
  footer = html("footer");
  setting = legend("");
  tab = 0;
  /** @type {Study | undefined} */
  study;
  /** @type {View | undefined} */
  answers;
  /** The views of this function so far. @type {View[]} */
  views = [];
  /** Unpacking takes time, so changes wait their turn. */
  queue = Promise.resolve();
  waiting = 0;

  /** @param {Contents} contents */
  constructor(contents) {
    this.contents = contents;
    this.keys = functionKeys(contents);
    const { run, note, distance } = contents.builds[0];
    const names = contents.functions.map(({ name, cycles }) => {
      if (cycles === null || !run) return name;
      return cycles
        ? `${name}: ${counted(cycles, "cycle")}, ${Math.round((100 * cycles) / run.cycles)}%`
        : `${name}: did not run`;
    });
    this.tabs = VIEWS.map(([name], tab) => {
      const element = button(name, () => address.go({ view: slug(name) }));
      return Object.assign(element, { title: `Key ${tab + 1}` });
    });
    this.picker = menu("Function", names, (index) => openFunction(this.keys[index], {}));
    const header = html(
      "header",
      {},
      html("h1", {}, "mcc explain"),
      this.picker.root,
      html("nav", { "aria-label": "Views" }, ...this.tabs),
      this.setting,
      distance && html("p", { class: "legend distance", title: distance[1].trim() }, distance[0]),
      note && html("p", { class: "warning" }, `Note: ${note}`),
    );
    const handle = divider("Height of the view", "horizontal", (share) =>
      address.adjust({ "size.view": share && Math.round(share) }),
    );
    document.body.append(header, this.main, handle, this.footer);
    document.addEventListener("keydown", (event) => this.press(event));
    address.changed = () => this.enqueue(() => this.draw());
    addEventListener("resize", address.changed);
  }

  /** @param {() => Promise<void> | void} change */
  enqueue(change) {
    this.main.ariaBusy = String(++this.waiting > 0);
    this.queue = this.queue
      .then(change)
      .catch(reportError)
      .finally(() => {
        this.main.ariaBusy = String(--this.waiting > 0);
      });
  }

  async draw() {
    if (this.keys.length === 0) {
      return this.main.replaceChildren(html("p", { class: "notice" }, "No function has any code."));
    }
    const hadFocus = this.main.contains(document.activeElement);
    const index = Math.max(0, this.keys.indexOf(address.text("function") ?? ""));
    const study = this.study?.index === index ? this.study : await this.open(index);
    await study.restore();
    const tab = Math.max(
      0,
      VIEWS.findIndex(([name]) => slug(name) === address.text("view")),
    );
    if (!this.views[tab]) {
      this.views[tab] = await VIEWS[tab][1](study);
      this.main.append(this.views[tab].root);
    }
    this.tab = tab;
    this.tabs.forEach((element, at) => {
      element.ariaPressed = String(at === tab);
      if (this.views[at]) this.views[at].root.hidden = at !== tab;
    });
    // The answers go first, since the view gets the room that they leave.
    this.sizeFooter(study);
    arrangePanes();
    this.answers?.update();
    this.views[tab].update();
    const { root } = this.views[tab];
    if (hadFocus && !root.contains(document.activeElement)) {
      /** @type {HTMLElement} */ (root.querySelector("[aria-current]") ?? this.tabs[tab]).focus();
    }
  }

  /** @param {number} index */
  async open(index) {
    const study = new Study(this.contents, index, await unpack(`function-${index}-0`));
    const { core, registers } = this.contents.builds[0];
    [this.study, this.views, this.answers] = [study, [], answerView(study)];
    document.title = `${study.first.name}: mcc explain`;
    this.picker.select.selectedIndex = index;
    this.setting.textContent = `${study.strategy(0)} on ${core}; ${registers[0]} integer and ${registers[1]} floating-point registers`;
    this.main.replaceChildren();
    this.footer.replaceChildren(this.answers.root);
    return study;
  }

  /** Until the divider is moved, the footer grows for a variable, whose answer is long. @param {Study} study */
  sizeFooter(study) {
    const share = address.index("size.view", 100);
    document.body.classList.toggle("divided", Boolean(share));
    document.body.style.setProperty("--view", String(share ?? 0));
    this.footer.classList.toggle("tall", study.selected.variable !== undefined);
    const [summary, why] = this.footer.querySelectorAll(".pane");
    summary.classList.toggle("shy", innerHeight < SHORT_WINDOW);
    why.classList.toggle("shy", innerHeight < SHORT_WINDOW && !study.hasSelection());
  }

  /** The keys that work wherever the focus is. A menu keeps only ↑, ↓ and its letters. @param {KeyboardEvent} event */
  press(event) {
    if (event.ctrlKey || event.altKey || event.metaKey || event.defaultPrevented) return;
    const view = this.views[this.tab];
    const control = this.tabs[Number(event.key) - 1] ?? (view && zoomButton(event.key, view.root));
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const isAdrift = event.target === document.body || event.target instanceof HTMLButtonElement;
    if (control) control.click();
    else if (event.key === "Escape") this.study?.select({});
    else if (direction && view?.step) this.enqueue(() => this.views[this.tab]?.step?.(direction));
    else if (view && isAdrift && (event.key === "ArrowDown" || event.key === "ArrowUp")) enter(view);
    else return;
    event.preventDefault();
  }
}

/** Gives the focus to the first listing, drawing or text of `view`. @param {View} view */
function enter({ root }) {
  const first = root.querySelector(".pane:not(.folded) :is(.listing, .shape, .linked > *)[tabindex='0']");
  if (first instanceof HTMLElement || first instanceof SVGElement) first.focus();
}

new Page(await unpack("contents"));
address.changed();
