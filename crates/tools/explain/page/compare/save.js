// Saves a plot as an SVG file that needs no style sheet, or figures as CSV.

import { button, html, svg } from "../elements.js";

/** @typedef {string | number | null} Cell */

/** What the style sheet says of the parts of a plot. */
const LOOKS = ["fill", "stroke", "stroke-width", "font-family", "font-size", "text-anchor", "dominant-baseline"];
/** In pixels. */
const HEADING = 28;

/** @param {string} text @param {string} name That of the file. @param {string} type @param {() => string} contents */
function saveButton(text, name, type, contents) {
  return button(text, () => {
    const url = URL.createObjectURL(new Blob([contents()], { type }));
    html("a", { href: url, download: name }).click();
    // The browser reads it after this handler has returned.
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  });
}

/** @param {string} name @param {SVGSVGElement} plot @param {string} title */
export function svgButton(name, plot, title) {
  return saveButton("Save SVG", `${name}.svg`, "image/svg+xml", () => standalone(plot, title));
}

/** @param {string} name @param {Cell[][]} rows */
export function csvButton(name, rows) {
  return saveButton("Save CSV", `${name}.csv`, "text/csv", () => csv(rows));
}

/** `plot` under its title, in the colours that it has on the page. @param {SVGSVGElement} plot @param {string} title */
function standalone(plot, title) {
  const copy = /** @type {SVGSVGElement} */ (plot.cloneNode(true));
  const originals = plot.querySelectorAll("path, rect, text");
  for (const [at, part] of copy.querySelectorAll("path, rect, text").entries()) {
    const style = getComputedStyle(originals[at]);
    for (const name of LOOKS) part.setAttribute(name, style.getPropertyValue(name));
  }
  const { color, backgroundColor } = getComputedStyle(document.documentElement);
  const { width, height } = plot.viewBox.baseVal;
  const file = svg(
    "svg",
    { width, height: height + HEADING, viewBox: `0 ${-HEADING} ${width} ${height + HEADING}` },
    svg("title", {}, title),
    svg("rect", { y: -HEADING, width, height: height + HEADING, fill: backgroundColor }),
    svg("text", { x: 8, y: -10, fill: color, "font-family": "sans-serif", "font-size": 13 }, title),
    ...copy.children,
  );
  return `${new XMLSerializer().serializeToString(file)}\n`;
}

/** As in RFC 4180. @param {Cell[][]} rows */
export function csv(rows) {
  return rows.map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");
}

/** A spreadsheet takes `=name` for a formula and `8:4` for a time, even in quotes. So text that does not start with
 * a letter gets an apostrophe. @param {Cell} cell */
function csvCell(cell) {
  if (typeof cell !== "string") return cell ?? "";
  const text = /^\p{L}/u.test(cell) ? cell : `'${cell}`;
  return `"${text.replaceAll('"', '""')}"`;
}
