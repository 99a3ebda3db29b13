// The panes that show how a run ended, and the page of `mcc explain`.

import { counted, html } from "../../explain/page/elements.js";

/** @import { Ending } from "./model" */

/** The page of `mcc explain` has changed its URL this many milliseconds after an action. */
const URL_DELAY = 300;

/** @param {string} title @param {string | null} text */
export function section(title, text, style = "") {
  return text ? [html("h2", {}, title), html("pre", { "aria-label": title, class: style }, text)] : [];
}

/** What the program printed, and why it stopped. @param {Ending} ending */
export function printed({ output, errors, crash }) {
  const sections = [...section("Output", output), ...section("Errors", errors), ...section("Crash", crash, "warning")];
  return sections.length > 0 ? sections : [html("p", { class: "faint" }, "It printed nothing.")];
}

/** @param {Ending} ending @param {[number, number]} totals @param {number} own The cycles of the source's lines. */
export function totalsOf({ status }, [cycles, instructions], own) {
  return [
    html(
      "p",
      { "aria-label": "Totals" },
      `Status ${status}, after ${counted(cycles, "cycle")} and ${counted(instructions, "instruction")}.`,
    ),
    html(
      "p",
      { class: "legend" },
      `The margin has each line's cycles, then its cache misses. The library took ${counted(cycles - own, "cycle")}.`,
    ),
  ];
}

/** Shows the page that `mcc explain --html` writes, and follows the place in it. */
export class Why {
  root = html("div", { class: "why" });
  #url = "";

  /** @param {string} text */
  clear(text) {
    URL.revokeObjectURL(this.#url);
    this.#url = "";
    this.root.replaceChildren(html("p", { class: "faint" }, text));
  }

  get isShown() {
    return this.#url !== "";
  }

  /** @param {string} page @param {string} place @param {(place: string) => void} moved */
  show(page, place, moved) {
    this.clear("");
    this.#url = URL.createObjectURL(new Blob([page], { type: "text/html" }));
    const frame = html("iframe", { title: "Explanation", src: this.#url + (place.startsWith("#") ? place : "") });
    frame.addEventListener("load", () => {
      // The page may change its URL without an event, but only in answer to one of these.
      const report = () => setTimeout(() => frame.contentWindow && moved(frame.contentWindow.location.hash), URL_DELAY);
      for (const type of ["hashchange", "click", "keyup", "change"])
        frame.contentWindow?.addEventListener(type, report, true);
    });
    this.root.replaceChildren(frame);
  }
}
