// A drawing that scrolls and zooms, and whose shapes are selected by a click, or by the arrow keys and Enter.

import { classes, clipped, html, svg, words } from "../elements.js";
import { isSpillCode } from "./assembly.js";
import { oneLine } from "./selection.js";
import { Zoom } from "./zoom.js";

/** @import { Child } from "../elements.js" */
/** @import { Study, Subject } from "./selection.js" */

/** The width of a character in a drawing, in pixels. */
export const CHARACTER = 7.25;

export class Figure {
  root = html("div", { class: "figure" });

  /** @param {Study} study @param {string} name */
  constructor(study, name) {
    this.study = study;
    this.name = name;
    this.zoom = new Zoom(name, this.root);
    this.root.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step === undefined) return;
      event.preventDefault();
      const shapes = this.shapes();
      shapes[shapes.findIndex((shape) => shape === event.target) + step]?.focus();
    });
  }

  shapes() {
    return /** @type {SVGElement[]} */ ([...this.root.querySelectorAll(".shape")]);
  }

  /** A shape that can be selected. `key` tells it from the others from one drawing to the next.
   * @param {{ key: number, title: string, subject: Subject, style: string, x?: number, y?: number }} shape
   * @param {Child[]} children */
  shape({ key, title, subject, style, x = 0, y = 0 }, ...children) {
    const attributes = {
      class: `shape ${style}`,
      role: "button",
      tabindex: -1,
      "data-key": key,
      transform: `translate(${x} ${y})`,
    };
    const element = svg("g", attributes, svg("title", {}, title), ...children);
    element.addEventListener("click", () => this.study.select(subject));
    element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.study.select(subject);
    });
    return element;
  }

  /** A box with the text of an instruction.
   * @param {Instruction} instruction @param {Box} box @param {boolean} isCritical */
  instruction(instruction, { x, y, width, height }, isCritical) {
    const { id, place } = instruction;
    const style = classes({
      selected: this.study.isSelected(id),
      related: this.study.isRelated(instruction),
      critical: isCritical,
      costly: isSpillCode(instruction),
    });
    const text = oneLine(instruction);
    return this.shape(
      {
        key: id,
        title: isCritical ? `${text}, on the critical path` : text,
        subject: { instruction: id, place },
        style,
        x,
        y,
      },
      svg("rect", { width, height, rx: 4 }),
      words(6, height / 2, clipped(text, Math.round((width - 12) / CHARACTER))),
    );
  }

  /** Replaces the drawing. It keeps the keyboard's place, and brings the selection into sight.
   * @param {number} width @param {number} height @param {Child[]} children */
  draw(width, height, children) {
    const focused = this.shapes().find((shape) => shape === document.activeElement);
    const { root, zoom } = this;
    const before = zoom.percent;
    const scale = zoom.scale(width, height);
    const middle = [
      (root.scrollLeft + root.clientWidth / 2) / root.scrollWidth,
      (root.scrollTop + root.clientHeight / 2) / root.scrollHeight,
    ];
    const drawing = svg("svg", {
      width: width * scale,
      height: height * scale,
      viewBox: `0 0 ${width} ${height}`,
      role: "group",
      "aria-label": this.name,
    });
    for (const child of children) if (child) drawing.append(child);
    const isZoomed =
      zoom.percent !== before && root.firstElementChild?.getAttribute("viewBox") === drawing.getAttribute("viewBox");
    root.replaceChildren(drawing);
    const shapes = this.shapes();
    const marked = (/** @type {string} */ style) => shapes.find((shape) => shape.classList.contains(style));
    const same = shapes.find((shape) => shape.dataset.key === focused?.dataset.key);
    const entry = same ?? marked("selected") ?? marked("related") ?? marked("critical") ?? shapes[0];
    if (!entry) return;
    entry.tabIndex = 0;
    if (focused) entry.focus({ preventScroll: true });
    // Zooming keeps the middle of the frame where it is.
    if (isZoomed)
      root.scrollTo(
        middle[0] * root.scrollWidth - root.clientWidth / 2,
        middle[1] * root.scrollHeight - root.clientHeight / 2,
      );
    else this.reveal(entry);
  }

  /** @param {Element} shape */
  reveal(shape) {
    const [box, frame] = [shape, this.root].map((element) => element.getBoundingClientRect());
    if (box.top < frame.top || box.bottom > frame.bottom)
      this.root.scrollTop += box.top - frame.top - (frame.height - box.height) / 2;
    if (box.left < frame.left || box.right > frame.right)
      this.root.scrollLeft += box.left - frame.left - (frame.width - box.width) / 2;
  }
}

/** The first of `length` items, out of `count`, to show around item `cursor`. It moves by a quarter of the length, and so
 * stands still for small steps. @param {number} cursor @param {number} length @param {number} count */
export function windowStart(cursor, length, count) {
  const quarter = length / 4;
  return Math.max(0, Math.min((Math.round(cursor / quarter) - 2) * quarter, count - length));
}
