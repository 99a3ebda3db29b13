// The page of `mcc compare`: cycles and spills against the register count, for each core, and the figures as a table.

import { address } from "../address.js";
import { PALETTE, checkbox, counted, greatest, grouped, html, menu, slug, table, unpack } from "../elements.js";
import { barPlot, linePlot, sample } from "./plot.js";
import { csvButton, svgButton } from "./save.js";

/**
 * The means, or one program.
 * @template {Variant} Row
 * @typedef {object} Topic
 * @property {string} name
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
/** @type {number} */
const allRegisters = await unpack("all-registers");
const amount = (/** @type {string} */ count) => Math.min(Number.parseInt(count, 10) || allRegisters, allRegisters);
const counts = distinct(means.flatMap((it) => it.registers ?? [])).sort((a, b) => amount(a) - amount(b));
const hasLines = counts.length > 1;

/** More lines than colours are hard to read, so the rest wait to be asked for. @param {string} variant */
function isPlotted(variant) {
  const choice = address.text(`plot.${variant}`);
  return choice === undefined ? !hasLines || variants.indexOf(variant) < PALETTE : choice === "yes";
}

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
    name: "means",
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
    name: program,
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

/** Cores differ more than variants do, so each has its own scale unless one is asked for.
 * @template {Variant} Row @param {Topic<Row>} topic @param {string} core */
function corePlots({ name: topic, rows, plots }, core) {
  const shown = rows.filter((row) => isPlotted(row.variant));
  const own = shown.filter((row) => row.core === core);
  const figures = plots.map(({ title, figure, format }) => {
    const series = variants.flatMap((name, number) => {
      const line = own.filter((row) => row.variant === name);
      const at = (/** @type {string | null} */ count) =>
        line.filter((row) => row.registers === count).map(figure)[0] ?? null;
      return line.length > 0 ? [{ name, number, figures: counts.map(at), level: at(null) }] : [];
    });
    const known = (address.text("scale") === "shared" ? shown : own).flatMap((row) => figure(row) ?? []);
    const top = greatest(known, Number);
    const plot = { name: `${title}, on ${core}`, least: Math.min(top, ...known), top, series, format };
    const drawing = hasLines ? linePlot(plot, counts, counts.map(amount)) : barPlot(plot);
    const file = slug(`${topic} ${title.split(/[ ,]/)[0]} ${core}`);
    const cells = own.map((row) => [row.variant, registersCell(row), core, figure(row)]);
    const caption = html(
      "figcaption",
      {},
      html("span", {}, title),
      svgButton(file, drawing, `${topic}: ${plot.name}`),
      csvButton(file, [["variant", "registers", "core", title], ...cells]),
    );
    return html("figure", {}, caption, drawing);
  });
  return html("section", {}, html("h2", {}, `On ${core}`), html("div", { class: "plots" }, ...figures));
}

/** A plain count is a number, and `all` or `8:4` is text. @param {Variant} row */
function registersCell({ registers }) {
  return registers && /^\d+$/.test(registers) ? Number(registers) : registers;
}

/** Every field of the JSON, in full precision. @param {Variant[]} rows */
function allCells(rows) {
  const cells = rows.map((row) => Object.values({ ...row, registers: registersCell(row) }));
  return [Object.keys(rows[0]), ...cells];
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
    html(
      "div",
      { class: "heading" },
      html("h2", {}, "Figures"),
      csvButton(slug(`${topic.name} figures`), allCells(topic.rows)),
    ),
    html("div", { class: "figures" }, figures),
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

/** Draws what the address says. */
function refresh() {
  const program = programs.length === 1 ? programs[0] : programs.find((name) => name === address.text("program"));
  picker.select.selectedIndex = program === undefined ? 0 : all.length + programs.indexOf(program);
  for (const [at, { input }] of switches.entries()) input.checked = isPlotted(variants[at]);
  scale.input.checked = address.text("scale") === "shared";
  if (program === undefined) present(meansTopic());
  else present(programTopic(program));
}

const failed = results.filter((it) => it.error);
const main = html("main", { "aria-busy": "false" });
const all = programs.length > 1 ? [`means over ${counted(means[0].programs, "program")}`] : [];
const picker = menu("Program", [...all, ...programs], (index) => address.go({ program: programs[index - all.length] }));
const switches = variants.map((name, number) =>
  checkbox([hasLines && sample(number), name], false, (checked) =>
    address.go({ [`plot.${name}`]: checked ? "yes" : "no" }),
  ),
);
const scale = checkbox(["One scale for all cores"], false, (checked) =>
  address.go({ scale: checked ? "shared" : undefined }),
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
    cores.length > 1 && scale.root,
    html("p", { class: "legend" }, hint),
    failed.length > 0 &&
      html("p", { class: "warning" }, `${counted(failed.length, "run")} failed: see the end of the page.`),
  ),
  html("fieldset", {}, html("legend", {}, "Plot"), ...switches.map((it) => it.root)),
  main,
);
address.changed = refresh;
refresh();
