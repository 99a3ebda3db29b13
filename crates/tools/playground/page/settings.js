// The menus and the field that choose how to compile.

import { html } from "../../explain/page/elements.js";
import { LANGUAGES, LEVELS } from "./work.js";

/** @import { Catalogue, Work } from "./model" */

const REGISTER_COUNTS = ["3", "4", "5", "6", "7", "8", "10", "12", "16", "20", "24"];

/** @param {string[]} names @returns {[string, string][]} */
function plain(names) {
  return names.map((name) => [name, name]);
}

export class Settings {
  /** @type {Map<keyof Work, HTMLSelectElement | HTMLInputElement>} */
  #controls = new Map();

  /** @param {Catalogue} catalogue @param {(key: keyof Work, value: string) => void} changed */
  constructor({ strategies, cores }, changed) {
    /** @type {[keyof Work, string, [string, string][]][]} */
    const menus = [
      ["language", "Language", Object.entries(LANGUAGES)],
      ["level", "Level", plain(LEVELS)],
      ["strategy", "Strategy", [["", "by level"], ...plain(strategies.map((it) => it.name))]],
      ["registers", "Registers", [["", "all"], ...plain(REGISTER_COUNTS)]],
      ["core", "Core", [["", "default"], ...plain(cores)]],
    ];
    for (const [key, name, choices] of menus) {
      const options = choices.map(([value, text]) => {
        const title = key === "strategy" ? strategies.find((it) => it.name === value)?.summary : undefined;
        return html("option", { value, title }, text);
      });
      this.#controls.set(key, html("select", { "aria-label": name }, ...options));
    }
    this.#controls.set(
      "flags",
      html("input", { "aria-label": "Flags", placeholder: "-Wall", size: 10, spellcheck: "false" }),
    );
    this.labels = [...this.#controls].map(([key, control]) => {
      control.addEventListener("input", () => changed(key, control.value));
      return html("label", {}, control.ariaLabel, control);
    });
  }

  /** @param {Work} work */
  show(work) {
    for (const [key, control] of this.#controls) {
      control.value = work[key];
      // A link may choose what the menu does not list.
      if (control.value !== work[key]) control.append(html("option", { value: work[key], selected: true }, work[key]));
    }
  }
}
