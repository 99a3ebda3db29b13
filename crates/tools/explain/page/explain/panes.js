// Panes that fold, and the dividers that share out the room between them. Both are kept in the address.

import { address } from "../address.js";
import { button, html, slug } from "../elements.js";

/** @import { Child } from "../elements.js" */

/** In percent of the room that a divider shares out: the least that a side keeps, and what an arrow key moves. */
const SHARE = { least: 10, step: 5 };

/** A part of a view, under a bar with its title and controls. What follows a colon in the title may vary.
 * @param {string} title @param {Child[]} controls @param {Child[]} body */
export function pane(title, controls, ...body) {
  const key = `fold.${slug(title.split(":")[0])}`;
  const fold = button(title, () => address.adjust({ [key]: root.classList.contains("folded") ? "no" : "yes" }));
  Object.assign(fold, { className: "fold", title: "Fold or unfold this pane" });
  const bar = html("div", { class: "bar" }, html("h2", {}, fold), ...controls);
  const root = html("section", { class: "pane", "data-key": key }, bar, ...body);
  return root;
}

/** A line that says how to read a pane. @param {string} text */
export function legend(text) {
  return html("p", { class: "legend" }, text);
}

/** Panes in a row. @param {string} name @param {HTMLElement[]} panes @param {number[]} weights Their usual widths. */
export function columns(name, panes, weights = panes.map(() => 1)) {
  const key = `size.${name}`;
  const total = weights.reduce((sum, weight) => sum + weight);
  const root = html("div", { class: "columns", "data-key": key }, panes[0]);
  root.dataset.usual = weights.map((weight) => Math.round((100 * weight) / total)).join();
  for (let at = 1; at < panes.length; at++) {
    const move = (/** @type {number | undefined} */ share) => {
      if (share === undefined) return address.adjust({ [key]: undefined });
      const widths = widthsOf(root);
      const both = widths[at - 1] + widths[at];
      widths[at - 1] = Math.max(1, Math.round((both * share) / 100));
      widths[at] = Math.max(1, both - widths[at - 1]);
      address.adjust({ [key]: widths.join() });
    };
    root.append(divider(`Width of pane ${at}`, "vertical", move), panes[at]);
  }
  return root;
}

/** Views in a row. @param {string} name @param {View[]} parts @param {number[]} [weights] @returns {View} */
export function sideBySide(name, parts, weights) {
  const update = () => {
    for (const part of parts) part.update();
  };
  const panes = parts.map((part) => part.root);
  return { root: columns(name, panes, weights), update };
}

/** The widths of a row's panes, in percent. @param {HTMLElement} row */
function widthsOf({ dataset }) {
  const usual = (dataset.usual ?? "").split(",").map(Number);
  const chosen = (address.text(dataset.key ?? "") ?? "").split(",").map(Number);
  return chosen.length === usual.length && chosen.every((width) => width >= 1 && width <= 100) ? chosen : usual;
}

/** A handle between two elements. It is dragged or moved by the arrow keys; a double click or Enter puts it back.
 * @param {string} name @param {"vertical" | "horizontal"} orientation
 * @param {(share: number | undefined) => void} move Gets the percentage of the room that the first should have. */
export function divider(name, orientation, move) {
  const root = html("div", {
    class: "divider",
    role: "separator",
    tabindex: 0,
    "aria-label": name,
    "aria-orientation": orientation,
  });
  const isVertical = orientation === "vertical";
  const moveTo = (/** @type {number} */ share) => move(Math.max(SHARE.least, Math.min(share, 100 - SHARE.least)));
  root.addEventListener("pointerdown", (event) => root.setPointerCapture(event.pointerId));
  root.addEventListener("pointermove", (event) => {
    if (root.hasPointerCapture(event.pointerId)) moveTo(shareAt(root, isVertical ? event.clientX : event.clientY));
  });
  root.addEventListener("dblclick", () => move(undefined));
  root.addEventListener("keydown", (event) => {
    const direction = isVertical
      ? { ArrowLeft: -1, ArrowRight: 1 }[event.key]
      : { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (direction) moveTo(shareAt(root) + direction * SHARE.step);
    else if (event.key === "Enter") move(undefined);
    else return;
    event.preventDefault();
  });
  return root;
}

/** How far `position` is along the two neighbours of a divider, in percent. By default it is the divider's own.
 * @param {Element} handle @param {number} [position] */
function shareAt(handle, position) {
  const [first, second] = [handle.previousElementSibling, handle.nextElementSibling].map((it) =>
    (it ?? handle).getBoundingClientRect(),
  );
  const [start, middle, end] =
    handle.ariaOrientation === "vertical"
      ? [first.left, first.right, second.right]
      : [first.top, first.bottom, second.bottom];
  return (100 * ((position ?? middle) - start)) / (end - start || 1);
}

/** Folds and sizes every pane as the address says. A pane of the class `shy` is folded unless it says otherwise. */
export function arrangePanes() {
  const all = (/** @type {string} */ selector, /** @type {ParentNode} */ within = document) =>
    /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
  for (const element of all(".pane")) {
    const choice = address.text(element.dataset.key ?? "");
    const isFolded = choice === undefined ? element.classList.contains("shy") : choice === "yes";
    element.classList.toggle("folded", isFolded);
    element.querySelector(".fold")?.setAttribute("aria-expanded", String(!isFolded));
  }
  for (const row of all(".columns")) {
    const widths = widthsOf(row);
    for (const [at, element] of all(":scope > .pane", row).entries()) {
      element.style.setProperty("--weight", String(widths[at]));
    }
  }
  for (const handle of all(".divider")) handle.ariaValueNow = String(Math.round(shareAt(handle)));
}
