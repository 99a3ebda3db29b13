// What both pages are built from. Text reaches the document only as text nodes and attributes, never as markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes `false` leaves one out. */
/** @typedef {Node | string | false | null | undefined} Child */

/** How many colours the style has for registers and for series. */
export const PALETTE = 8;

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
export function html(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/** @template {keyof SVGElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {number} x @param {number} y @param {string} text */
export function words(x, y, text, style = "") {
  return svg("text", { x, y, class: style }, text);
}

/** The names whose condition holds, for a `class` attribute. @param {Record<string, unknown>} conditions */
export function classes(conditions) {
  return Object.keys(conditions)
    .filter((name) => conditions[name])
    .join(" ");
}

/** @param {string} text @param {() => void} press */
export function button(text, press) {
  const element = html("button", { type: "button" }, text);
  element.addEventListener("click", press);
  return element;
}

/** A labelled menu. @param {string} name @param {string[]} options @param {(index: number) => void} choose */
export function menu(name, options, choose) {
  const select = html("select", { "aria-label": name });
  for (const text of options) select.append(html("option", {}, text));
  select.addEventListener("change", () => choose(select.selectedIndex));
  return { select, root: html("label", {}, name, select) };
}

/** @param {Child[]} label @param {boolean} checked @param {(checked: boolean) => void} change */
export function checkbox(label, checked, change) {
  const input = html("input", { type: "checkbox", checked });
  input.addEventListener("change", () => change(input.checked));
  return { input, root: html("label", {}, input, ...label) };
}

/** A table whose first `labels` columns name its rows. @param {string[]} titles @param {Child[][]} rows */
export function table(titles, rows, labels = 1) {
  const body = html("tbody");
  for (const row of rows) {
    const cells = row.map((text, at) => (at < labels ? html("th", { scope: "row" }, text) : html("td", {}, text)));
    body.append(html("tr", {}, ...cells));
  }
  const head = titles.map((text, at) => html("th", { scope: "col", class: classes({ number: at >= labels }) }, text));
  return html("table", {}, html("thead", {}, html("tr", {}, ...head)), body);
}

const DIGITS = new Intl.NumberFormat("en");

/** `1,234`, or a dash for what is not known. @param {number | null} number */
export function grouped(number) {
  return number === null ? "–" : DIGITS.format(number);
}

/** `1 load`, `2 loads`. @param {number} number @param {string} noun */
export function counted(number, noun) {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {string} text @param {number} length */
export function clipped(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** `Control flow` as `control-flow`, for a URL or the name of a file. @param {string} text */
export function slug(text) {
  return (
    text
      .toLowerCase()
      .match(/[\p{L}\d]+/gu)
      ?.join("-") ?? ""
  );
}

/** The greatest `measure` of `items`, or 0. @template T @param {T[]} items @param {(item: T) => number} measure */
export function greatest(items, measure) {
  return items.reduce((most, item) => Math.max(most, measure(item)), 0);
}

/** The data of the block called `id`. @param {string} id */
export function unpack(id) {
  const text = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}
