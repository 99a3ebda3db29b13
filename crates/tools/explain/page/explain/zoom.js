// The scale of a drawing, with its buttons. Unless asked, a drawing never shrinks so far that it cannot be read.

import { address } from "../address.js";
import { button, html, slug } from "../elements.js";

/** In percent. */
const ZOOM = { least: 10, readable: 90, fittedAtMost: 150, most: 400, factor: 1.25 };
/** In pixels. */
export const SCROLL_BAR = 16;

export class Zoom {
  /** That of the last drawing. */
  percent = 100;

  /** @param {string} name That of the drawing. @param {HTMLElement} frame */
  constructor(name, frame) {
    this.key = `zoom.${slug(name)}`;
    this.frame = frame;
    /** @param {string} text @param {string} label @param {string} shortcut @param {() => void} press */
    const control = (text, label, shortcut, press) => {
      const element = button(text, press);
      return Object.assign(element, { title: `${label} (${shortcut})`, ariaLabel: label, ariaKeyShortcuts: shortcut });
    };
    this.fit = control("Fit", "Fit", "0", () =>
      address.adjust({ [this.key]: address.text(this.key) === "fit" ? undefined : "fit" }),
    );
    this.root = html(
      "span",
      { class: "zoom", role: "group", "aria-label": `Zoom of ${name}` },
      control("−", "Zoom out", "-", () => this.multiply(1 / ZOOM.factor)),
      control("+", "Zoom in", "+", () => this.multiply(ZOOM.factor)),
      this.fit,
    );
  }

  /** @param {number} factor */
  multiply(factor) {
    // Fitting may go below the least.
    if (factor < 1 && this.percent <= ZOOM.least) return;
    const percent = Math.round(Math.max(ZOOM.least, Math.min(this.percent * factor, ZOOM.most)));
    address.adjust({ [this.key]: percent });
  }

  /** The scale for a drawing of this size. @param {number} width @param {number} height */
  scale(width, height) {
    const { offsetWidth, offsetHeight } = this.frame;
    const isFitted = address.text(this.key) === "fit";
    const across = (100 * (offsetWidth - SCROLL_BAR)) / (width || 1);
    const down = (100 * (offsetHeight - 2)) / (height || 1);
    const chosen = address.index(this.key, ZOOM.most + 1);
    if (isFitted) this.percent = Math.max(1, Math.min(across, down, ZOOM.fittedAtMost));
    else if (chosen) this.percent = Math.max(chosen, ZOOM.least);
    else this.percent = Math.max(ZOOM.readable, Math.min(across, 100));
    this.fit.ariaPressed = String(isFitted);
    return this.percent / 100;
  }
}

/** The zoom button for `key`: in the pane that has the focus, or else the first of `view`.
 * @param {string} key @param {HTMLElement} view */
export function zoomButton(key, view) {
  // On many keyboards, + is = with Shift.
  const shortcut = key === "=" ? "+" : key;
  for (const within of [document.activeElement?.closest(".pane"), view]) {
    for (const element of within?.querySelectorAll(":not(.folded) > .bar > .zoom > button") ?? []) {
      if (element instanceof HTMLElement && element.ariaKeyShortcuts === shortcut) return element;
    }
  }
  return undefined;
}
