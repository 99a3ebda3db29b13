// The page of `mcc compare`: cycles and spills against the register count, for each core, and the figures as a table.

import { PALETTE, checkbox, counted, greatest, grouped, html, menu, table, unpack } from "../elements.js";
import { barPlot, linePlot, sample } from "./plot.js";

/**
 * The means, or one program.
 * @template {Variant} Row
 * @typedef {object} Topic
 * @property {Row[]} rows
 * @property {{ title: string, figure: (row: Row) => number | null, format: (figure: number) => string }[]} plots
 * @property {Record<string, (row: Row) => string>} columns
 */

/** @type {{ results: Measurement[], means: Mean[], model: string | null }} */
const { results, means, model } = await unpack("contents");
const distinct = (/** @type {string[]} */ names) => [...new Set(names)];
const programs = distinct(results.map((it) => it.program));
const cores = distinct(means.map((it) => it.core));
const variants = distinct(means.map((it) => it.variant));
const amount = (/** @type {string} */ count) => Number.parseInt(count, 10) || Number.MAX_SAFE_INTEGER;
const counts = distinct(means.flatMap((it) => it.registers ?? [])).sort((a, b) => amount(a) - amount(b));
const hasLines = counts.length > 1;
/** The variants that are plotted. More lines than colours are hard to read. */
const plotted = new Set(hasLines ? variants.slice(0, PALETTE) : variants);

/** @param {number} digits */
function fixed(digits) {
  return (/** @type {number | null} */ figure) => figure?.toFixed(digits) ?? "–";
}

/** @param {number | null} share */
function percentage(share) {
  return share === null ? "–" : `${(100 * share).toFixed(1)}%`;
}

/**
 * The columns of the distance to optimal, if that was measured.
 * @template {Variant} Row
 * @param {(row: Row) => string} left
 * @param {(row: Row) => string} most
 * @returns {Topic<Row>["columns"]}
 */
function distanceColumns(left, most) {
  if (model === null) return {};
  return {
    optimal: (it) => percentage(it.optimal_share),
    unproved: (it) => percentage(it.unproved_share),
    "cycles left": left,
    "at most": most,
  };
}

/** @returns {Topic<Mean>} */
function meansTopic() {
  const { variant, registers } = means[0];
  const base = registers ? `${variant} with ${registers} registers` : variant;
  return {
    rows: means,
    plots: [
      { title: `Cycles, relative to ${base}`, figure: (it) => it.cycles_ratio, format: fixed(3) },
      {
        title: "Spills and reloads run, per 1,000 instructions of that base",
        figure: (it) => it.spills_per_thousand,
        format: fixed(1),
      },
    ],
    columns: {
      "cycles ratio": (it) => fixed(3)(it.cycles_ratio),
      "instructions ratio": (it) => fixed(3)(it.instructions_ratio),
      "code ratio": (it) => fixed(3)(it.code_ratio),
      "spills and reloads per 1,000": (it) => fixed(1)(it.spills_per_thousand),
      "moves per 1,000": (it) => fixed(1)(it.moves_per_thousand),
      ...distanceColumns(
        (/** @type {Mean} */ it) => percentage(it.left_share),
        (it) => percentage(it.left_share_at_most),
      ),
    },
  };
}

/** @param {string} program @returns {Topic<Measurement>} */
function programTopic(program) {
  return {
    rows: results.filter((it) => it.program === program),
    plots: [
      { title: "Cycles", figure: (it) => (it.error ? null : it.cycles), format: grouped },
      {
        title: "Spills and reloads run",
        figure: (it) => (it.error || it.spills === null ? null : it.spills + (it.reloads ?? 0)),
        format: grouped,
      },
    ],
    columns: {
      cycles: (it) => grouped(it.cycles),
      ratio: (it) => (it.error ? "FAILED" : fixed(3)(it.cycles_ratio)),
      instructions: (it) => grouped(it.instructions),
      spills: (it) => grouped(it.spills),
      reloads: (it) => grouped(it.reloads),
      moves: (it) => grouped(it.moves),
      "code bytes": (it) => grouped(it.code_bytes),
      fallbacks: (it) => grouped(it.fallbacks),
      ...distanceColumns(
        (/** @type {Measurement} */ it) => grouped(it.cycles_left),
        (it) => grouped(it.cycles_left_at_most),
      ),
    },
  };
}

/** One figure has one scale on every core. @template {Variant} Row @param {Topic<Row>} topic @param {string} core */
function corePlots({ rows, plots }, core) {
  const shown = rows.filter((row) => plotted.has(row.variant));
  const figures = plots.map(({ title, figure, format }) => {
    const series = variants.flatMap((name, number) => {
      const own = shown.filter((row) => row.core === core && row.variant === name);
      const at = (/** @type {string | null} */ count) =>
        own.filter((row) => row.registers === count).map(figure)[0] ?? null;
      return own.length > 0 ? [{ name, number, figures: counts.map(at), level: at(null) }] : [];
    });
    const known = shown.flatMap((row) => figure(row) ?? []);
    const top = greatest(known, Number);
    const plot = { name: `${title}, on ${core}`, least: Math.min(top, ...known), top, series, format };
    return html("figure", {}, html("figcaption", {}, title), hasLines ? linePlot(plot, counts) : barPlot(plot));
  });
  return html("section", {}, html("h2", {}, `On ${core}`), html("div", { class: "plots" }, ...figures));
}

/** @template {Variant} Row @param {Topic<Row>} topic */
function present(topic) {
  const cells = (/** @type {Row} */ row) => [
    row.variant,
    row.registers ?? "–",
    row.core,
    ...Object.values(topic.columns).map((cell) => cell(row)),
  ];
  const figures = table(["variant", "registers", "core", ...Object.keys(topic.columns)], topic.rows.map(cells), 3);
  main.replaceChildren(
    ...cores.map((core) => corePlots(topic, core)),
    html("h2", {}, "Figures"),
    figures,
    ...(model === null ? [] : [html("p", { class: "legend" }, `The distance to optimal is among ${model}.`)]),
    ...failures(),
  );
}

function failures() {
  const texts = failed.map(({ program, variant, registers, core, error }) =>
    html("pre", {}, `${program}, ${variant}${registers ? ` with ${registers} registers` : ""} on ${core}:\n${error}`),
  );
  return texts.length > 0 ? [html("h2", {}, "Failures"), ...texts] : [];
}

function refresh() {
  const program = programs[picker.select.selectedIndex - (programs.length > 1 ? 1 : 0)];
  if (program === undefined) present(meansTopic());
  else present(programTopic(program));
}

const failed = results.filter((it) => it.error);
const main = html("main", { "aria-busy": "false" });
const all = programs.length > 1 ? [`means over ${counted(means[0].programs, "program")}`] : [];
const picker = menu("Program", [...all, ...programs], refresh);
const switches = variants.map((name, number) =>
  checkbox([hasLines && sample(number), name], plotted.has(name), (checked) => {
    if (checked) plotted.add(name);
    else plotted.delete(name);
    refresh();
  }),
);
const hint = hasLines
  ? "Lower is better."
  : "Lower is better. For lines against the register count, give several, as in --regs 6,12,all.";
document.body.append(
  html(
    "header",
    {},
    html("h1", {}, "mcc compare"),
    picker.root,
    html("p", { class: "legend" }, hint),
    failed.length > 0 &&
      html("p", { class: "warning" }, `${counted(failed.length, "run")} failed: see the end of the page.`),
  ),
  html("fieldset", {}, html("legend", {}, "Plot"), ...switches),
  main,
);
refresh();
