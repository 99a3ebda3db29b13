// Live ranges and register pressure, in the code that the allocator was given.

import { address } from "../address.js";
import { button, classes, clipped, counted, greatest, html, menu, svg, words } from "../elements.js";
import { isAbout } from "./code.js";
import { Figure, windowStart } from "./figure.js";
import { Listing } from "./listing.js";
import { columns, legend, pane } from "./panes.js";
import { SCROLL_BAR } from "./zoom.js";

/** @import { Study } from "./selection.js" */
/**
 * The points on show, and the size of their plot.
 * @typedef {{ first: number, end: number, cursor: number, x: (point: number) => number } & Room} Stretch
 * @typedef {{ plot: number, width: number, curve: number }} Room In pixels: the plot's width, the whole width, the curve's height.
 */

const CLASSES = ["integer", "floating-point"];
const MOST_POINTS = 64;
const MANY_RANGES = 20;
/** In pixels: the names, the least plot, the registers; the curve's least and greatest height, and a range's. */
const RANGES = { left: 150, plot: 200, right: 130, curve: [60, 120], row: 17 };

/** @param {Study} study */
export function rangesView(study) {
  const { points } = study.first;
  const listing = new Listing(study, "Code before allocation");
  const figure = new Figure(study, "Live ranges");
  const curve = html("div", { class: "curve" });
  const status = html("p", { class: "caption", role: "status" });
  const kind = () => Math.max(0, CLASSES.indexOf(address.text("class") ?? ""));
  const pressures = () => points.map((point) => point.pressure[kind()]);
  const peak = () => pressures().indexOf(greatest(pressures(), Number));
  const list = () =>
    listing.show(
      points.map(({ id, text, place, pressure, block }, at) => ({
        remark: block === points[at - 1]?.block ? undefined : `starts b${block}`,
        margin: String(pressure[kind()]),
        text,
        subject: { instruction: id, place },
        isRelated: () => isAbout(study, text, place),
      })),
    );
  const draw = () => {
    const limit = study.contents.builds[0].registers[kind()];
    const stretch = stretchAround(listing.cursor, points.length, roomIn(chart));
    const { text, place, pressure } = points[listing.cursor];
    const live = counted(pressure[kind()], `${CLASSES[kind()]} value`);
    status.textContent = `${live} live, for ${limit} registers, before ${text}${place ? ` (line ${place.line})` : ""}`;
    const plots = [pressureCurve(points, kind(), limit, stretch, (at) => listing.choose(at))];
    if (points.length > MOST_POINTS) plots.push(overview(pressures(), limit, stretch, (at) => listing.choose(at)));
    curve.replaceChildren(...plots);
    drawRanges(
      figure,
      study.first.values.filter((value) => value.class === CLASSES[kind()]),
      stretch,
    );
  };
  const picker = menu("Class", CLASSES, (index) => study.go({ class: CLASSES[index] }));
  let listed = -1;
  const controls = [
    picker.root,
    button("Go to the peak", () => listing.choose(peak())),
    legend("Hollow: not always in a register."),
  ];
  const code = pane("Before allocation", [], listing.root, legend("The margin counts the live values."));
  const update = () => {
    if (listed !== kind()) list();
    listed = picker.select.selectedIndex = kind();
    listing.update(peak());
    draw();
  };
  const chart = pane("Live ranges", controls, figure.root, curve, status);
  return { root: columns("live-ranges", [chart, code], [2, 1]), update };
}

/** The plot takes the width that there is, so that its text keeps its size. @param {HTMLElement} chart @returns {Room} */
function roomIn({ offsetWidth, offsetHeight }) {
  const plot = Math.max(RANGES.plot, offsetWidth - SCROLL_BAR - RANGES.left - RANGES.right);
  const curve = Math.max(RANGES.curve[0], Math.min(offsetHeight / 5, RANGES.curve[1]));
  return { plot, width: RANGES.left + plot + RANGES.right, curve };
}

/** @param {number} cursor @param {number} count @param {Room} room @returns {Stretch} */
function stretchAround(cursor, count, room) {
  const first = windowStart(cursor, MOST_POINTS, count);
  const end = Math.min(count, first + MOST_POINTS);
  return { ...room, first, end, cursor, x: (point) => RANGES.left + ((point - first) * room.plot) / (end - first) };
}

/** @param {Stretch} stretch @param {number} height */
function cursorBand({ cursor, x }, height) {
  return svg("rect", { class: "cursor", x: x(cursor), width: x(1) - x(0), height });
}

/** @param {Figure} figure @param {Value[]} values @param {Stretch} stretch */
function drawRanges(figure, values, stretch) {
  const { first, end, cursor, x, width } = stretch;
  // Where there are many rows, those that make up the pressure at the cursor come first, to be in sight.
  const rank = (/** @type {Value} */ { ranges }) =>
    Number(values.length > MANY_RANGES && !ranges.some(([start, last]) => start <= cursor && cursor <= last));
  const rows = values
    .map((value) => ({ ...value, ranges: value.ranges.filter(([start, last]) => start < end && last >= first) }))
    .filter(({ ranges }) => ranges.length > 0)
    .sort((a, b) => rank(a) - rank(b) || a.ranges[0][0] - b.ranges[0][0]);
  const recomputed = new Set(
    figure.study.first.variables.filter((it) => it.rematerialised.written > 0).map((it) => it.name),
  );
  const shapes = rows.map(({ id, name, ranges, registers, is_spilled }, row) => {
    const isRecomputed = !is_spilled && recomputed.has(name);
    const home = [is_spilled && "spilled", isRecomputed && "recomputed", ...registers].filter(Boolean).join(" ");
    const style = classes({
      range: true,
      spilled: is_spilled,
      recomputed: isRecomputed,
      related: name === figure.study.selected.variable,
    });
    const bars = ranges.map(([start, last]) => {
      const [left, right] = [x(Math.max(start, first)), x(Math.min(last + 1, end))];
      return svg("path", { class: "span", d: `M${left} 4H${right}v9H${left}z` });
    });
    return figure.shape(
      { key: id, title: `${name}: ${home}`, subject: { variable: name }, style, y: 4 + row * RANGES.row },
      svg("rect", { width, height: RANGES.row }),
      words(RANGES.left - 8, 9, clipped(name, 19), "end"),
      ...bars,
      words(x(end) + 8, 9, clipped(home, 16), is_spilled ? "warning" : "faint"),
    );
  });
  const height = rows.length * RANGES.row + 8;
  figure.draw(width, height, [cursorBand(stretch, height), ...shapes]);
}

/** The outline of a bar for each of `counts`. @param {number[]} counts
 * @param {(at: number) => number} x @param {(count: number) => number} y */
function skyline(counts, x, y) {
  return `M${x(0)} ${y(0)}${counts.map((count, at) => `V${y(count)}H${x(at + 1)}`).join("")}V${y(0)}`;
}

/** Pressure with the limit drawn across it. A click chooses a position in `counts`.
 * @param {{ counts: number[], limit: number, top: number, height: number, name: string, room: Room }} plot
 * @param {(at: number) => void} choose @param {(y: (count: number) => number) => Element[]} marks */
function pressurePlot({ counts, limit, top, height, name, room }, choose, marks) {
  const x = (/** @type {number} */ at) => RANGES.left + (at * room.plot) / counts.length;
  const y = (/** @type {number} */ count) => 8 + (height - 26) * (1 - count / top);
  const plot = svg(
    "svg",
    { width: room.width, height, viewBox: `0 0 ${room.width} ${height}`, role: "img", "aria-label": name },
    svg("path", { class: "excess", d: skyline(counts, x, y) }),
    svg("path", {
      class: "pressure",
      d: skyline(
        counts.map((count) => Math.min(count, limit)),
        x,
        y,
      ),
    }),
    svg("path", { class: "limit", d: `M${x(0)} ${y(limit)}h${room.plot}` }),
    words(8, y(top / 2), name),
    ...marks(y),
  );
  plot.addEventListener("click", (event) => {
    const { left, width } = plot.getBoundingClientRect();
    const across = ((event.clientX - left) * room.width) / width - RANGES.left;
    if (across >= 0 && across < room.plot) choose(Math.floor((across / room.plot) * counts.length));
  });
  return plot;
}

/** @param {Point[]} points @param {number} kind @param {number} limit @param {Stretch} stretch @param {(at: number) => void} choose */
function pressureCurve(points, kind, limit, stretch, choose) {
  const { first, end, x } = stretch;
  const counts = points.slice(first, end).map((point) => point.pressure[kind]);
  const most = greatest(counts, Number);
  const plot = { counts, limit, top: Math.max(most, limit), height: stretch.curve, name: "pressure", room: stretch };
  return pressurePlot(
    plot,
    (at) => choose(first + at),
    (y) => {
      /** @type {Element[]} */
      const marks = [
        cursorBand(stretch, y(0)),
        words(x(end) + 8, y(limit), `${limit} registers`, "strong"),
        ...[...new Set([0, most])].map((count) => words(RANGES.left - 8, y(count), String(count), "end faint")),
      ];
      let labelled = 0;
      for (let at = first; at < end; at++) {
        if (at > first && points[at].block === points[at - 1].block) continue;
        marks.push(svg("path", { class: "grid", d: `M${x(at)} 0V${y(0) + 6}` }));
        if (x(at) < labelled) continue;
        marks.push(words(x(at) + 2, y(0) + 10, `b${points[at].block}`, "faint"));
        labelled = x(at) + 40;
      }
      return marks;
    },
  );
}

/** The whole function, with a frame round the stretch on show.
 * @param {number[]} counts @param {number} limit @param {Stretch} stretch @param {(at: number) => void} choose */
function overview(counts, limit, stretch, choose) {
  const { first, end } = stretch;
  const scale = stretch.plot / counts.length;
  const plot = {
    counts,
    limit,
    top: Math.max(greatest(counts, Number), limit),
    height: 46,
    name: "whole function",
    room: stretch,
  };
  return pressurePlot(plot, choose, (y) => [
    svg("rect", { class: "frame", x: RANGES.left + first * scale, y: 3, width: (end - first) * scale, height: y(0) }),
  ]);
}
