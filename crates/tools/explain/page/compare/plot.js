// Plots of one figure: lines against the register count, or bars if there is only one count.

import { PALETTE, clipped, greatest, svg, words } from "../elements.js";

/**
 * A variant's figure at each register count. Another compiler has no count, and so one `level` figure.
 * @typedef {{ name: string, number: number, figures: (number | null)[], level: number | null }} Series
 * @typedef {{ name: string, least: number, top: number, series: Series[], format: (figure: number) => string }} Plot
 */

const PLOT = { width: 620, height: 320, left: 64, right: 120, top: 14, bottom: 52, inset: 16 };
const MARKERS = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-4-4h8v8h-8z",
  "M0-5l5 9h-10z",
  "M0-5l5 5l-5 5l-5-5z",
  "M0 5l5-9h-10z",
];
const DASHES = ["none", "7 3", "2 3"];
const LABEL_HEIGHT = 14;
const CHARACTER = 7.25;
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/** A series' line through `points`, in its own colour, dashes and marker. @param {number} number
 * @param {string} path @param {{ x: number, y: number, title?: string }[]} points */
function trace(number, path, points) {
  const markers = points.map(({ x, y, title }) =>
    svg(
      "path",
      { class: "marker", d: MARKERS[number % MARKERS.length], transform: `translate(${x} ${y})` },
      title && svg("title", {}, title),
    ),
  );
  const line = svg("path", { class: "trace", d: path, "stroke-dasharray": DASHES[number % DASHES.length] });
  return svg("g", { class: `colour-${number % PALETTE}` }, line, ...markers);
}

/** The sample of a series for the legend. @param {number} number */
export function sample(number) {
  return svg("svg", { width: 34, height: 12, "aria-hidden": true }, trace(number, "M0 6h34", [{ x: 17, y: 6 }]));
}

/** Round figures that span `least` to `top`, and at least a twentieth of `top`. @param {number} least @param {number} top */
function ticks(least, top) {
  const span = Math.max(top - least, top / 20) || 1;
  const power = 10 ** Math.floor(Math.log10(span / 5));
  const step = power * ([1, 2, 5].find((factor) => 6 * factor * power >= span) ?? 10);
  const first = Math.floor(least / step);
  return Array.from({ length: Math.ceil((least + span) / step) - first + 1 }, (_, at) => (first + at) * step);
}

/** @param {string} name @param {number} height @param {Element[]} parts */
function canvas(name, height, parts) {
  return svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${PLOT.width} ${height}`, role: "img", "aria-label": name },
    ...parts,
  );
}

/** Where each count goes, from 0 to 1: in proportion, or evenly if two would coincide, as `8:4` and `8:8` do.
 * @param {number[]} amounts Rising. */
function spread(amounts) {
  const places = new Set(amounts).size === amounts.length ? amounts : [...amounts.keys()];
  return places.map((place) => (place - places[0]) / (places[places.length - 1] - places[0]));
}

/** @param {Plot} plot @param {string[]} counts @param {number[]} amounts How many integer registers each count is. */
export function linePlot({ name, least, top, series, format }, counts, amounts) {
  const [right, bottom] = [PLOT.width - PLOT.right, PLOT.height - PLOT.bottom];
  const scale = ticks(least, top);
  const places = spread(amounts);
  const x = (/** @type {number} */ at) => PLOT.left + PLOT.inset + places[at] * (right - PLOT.left - 2 * PLOT.inset);
  const y = (/** @type {number} */ figure) =>
    bottom - ((figure - scale[0]) / (scale[scale.length - 1] - scale[0])) * (bottom - PLOT.top);
  /** @type {Element[]} */
  const parts = [
    ...scale.map((tick) => svg("path", { class: "grid", d: `M${PLOT.left} ${y(tick)}H${right}` })),
    ...scale.map((tick) => words(PLOT.left - 8, y(tick), SHORT.format(tick), "end faint")),
    ...countLabels(
      counts.map((count, at) => ({ text: count === "all" ? `all (${amounts[at]})` : count, x: x(at) })),
      bottom,
    ),
    words((PLOT.left + right) / 2, bottom + 42, "registers", "middle faint"),
  ];
  const ends = series.flatMap(({ name, number, figures, level }) => {
    const points = figures.flatMap((figure, at) =>
      figure === null
        ? []
        : [{ at, x: x(at), y: y(figure), title: `${name}, ${counts[at]} registers: ${format(figure)}` }],
    );
    // A failed run leaves a gap.
    const path = points
      .map(({ at, x, y }, index) => `${points[index - 1]?.at === at - 1 ? "L" : "M"}${x} ${y}`)
      .join("");
    if (level !== null) points.push({ at: 0, x: right - 6, y: y(level), title: `${name}: ${format(level)}` });
    parts.push(trace(number, level === null ? path : `M${PLOT.left} ${y(level)}H${right}`, points));
    return points.slice(-1).map(({ y }) => ({ name, number, y }));
  });
  if (ends.length * LABEL_HEIGHT <= PLOT.height - PLOT.top)
    return canvas(name, PLOT.height, [...parts, ...endLabels(ends, right + 6)]);
  // Too many names to go beside the lines go below them.
  for (const [at, { name, number }] of ends.entries()) {
    const [x, y] = [20 + (at % 3) * (PLOT.width / 3), PLOT.height + (Math.floor(at / 3) + 0.5) * LABEL_HEIGHT];
    parts.push(trace(number, `M${x - 14} ${y}h28`, [{ x, y }]), words(x + 20, y, clipped(name, 22)));
  }
  return canvas(name, PLOT.height + Math.ceil(ends.length / 3) * LABEL_HEIGHT, parts);
}

/** Ticks and their labels. A label that would touch the last one goes on a second line.
 * @param {{ text: string, x: number }[]} labels @param {number} y */
function countLabels(labels, y) {
  const parts = [];
  let taken = 0;
  for (const { text, x } of labels) {
    const half = (text.length * CHARACTER) / 2;
    const isLow = x - half < taken;
    if (!isLow) taken = x + half + 3;
    parts.push(
      svg("path", { class: "grid", d: `M${x} ${y}v${isLow ? 19 : 5}` }),
      words(x, y + (isLow ? 27 : 14), text, "middle"),
    );
  }
  return parts;
}

/** Names beside the ends of the lines, moved apart.
 * @param {{ name: string, number: number, y: number }[]} ends @param {number} x */
function endLabels(ends, x) {
  let floor = PLOT.height - PLOT.bottom + LABEL_HEIGHT;
  return ends
    .sort((a, b) => b.y - a.y)
    .map(({ name, number, y }, at) => {
      floor = Math.max(Math.min(y, floor - LABEL_HEIGHT), (ends.length - at - 0.5) * LABEL_HEIGHT);
      return svg("g", {}, trace(number, "", [{ x: x + 4, y: floor }]), words(x + 14, floor, clipped(name, 13)));
    });
}

/** The least first. @param {Plot} plot */
export function barPlot({ name, top, series, format }) {
  const bars = series.flatMap(({ name, figures, level }) => {
    const figure = level ?? figures[0] ?? null;
    return figure === null ? [] : [{ name, figure }];
  });
  const left =
    20 +
    CHARACTER *
      Math.min(
        greatest(bars, (bar) => bar.name.length),
        24,
      );
  const parts = bars
    .sort((a, b) => a.figure - b.figure)
    .flatMap(({ name, figure }, at) => {
      const [y, width] = [12 + 18 * at, (figure / (top || 1)) * (PLOT.width - left - PLOT.right)];
      return [
        words(left - 8, y, clipped(name, 24), "end"),
        svg("rect", { class: "amount", x: left, y: y - 6, width, height: 12 }),
        words(left + width + 6, y, format(figure)),
      ];
    });
  return canvas(name, 18 * bars.length + 8, parts);
}
