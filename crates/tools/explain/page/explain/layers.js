// Draws a directed graph in layers, after Sugiyama: edges that close a cycle are turned round, each node goes below
// its predecessors, a long edge gets a bend in every layer that it crosses, and sweeps down and up move each node
// towards the mean of its neighbours.

import { greatest, svg, words } from "../elements.js";

/** @typedef {{ from: number, to: number, style?: string, label?: string }} Edge */
/** @typedef {Box & { layer: number, above: Cell[], below: Cell[] }} Cell A node, or a bend, which has no width. */

const SPACE = { across: 22, down: 30, around: 28 };
const SWEEPS = 9;

/** The edges with both ends among `nodes`. @param {number[]} nodes @param {Edge[]} edges */
export function edgesAmong(nodes, edges) {
  return edges.filter(({ from, to }) => nodes.includes(from) && nodes.includes(to));
}

/** The other end of each edge at `node`. @param {number} node @param {Edge[]} edges */
export function adjacent(node, edges) {
  return edges
    .filter(({ from, to }) => from === node || to === node)
    .map(({ from, to }) => (from === node ? to : from));
}

/** @param {number[]} nodes @param {Edge[]} edges @param {(node: number) => number[]} size Its width and height. */
export function layOut(nodes, edges, size) {
  /** @type {Cell[][]} */
  const layers = [];
  /** @param {number} layer @param {number[]} size */
  const addCell = (layer, [width, height]) => {
    /** @type {Cell} */
    const cell = { x: 0, y: 0, width, height, layer, above: [], below: [] };
    layers[layer] ??= [];
    layers[layer].push(cell);
    return cell;
  };
  const depths = layerNumbers(nodes, edges);
  /** @type {Record<number, Cell>} */
  const boxes = Object.fromEntries(nodes.map((node) => [node, addCell(depths[node], size(node))]));
  const routes = edges.map(({ from, to }) => {
    const [top, bottom] = [boxes[from], boxes[to]].sort((a, b) => a.layer - b.layer);
    const route = [top];
    for (let layer = top.layer + 1; layer <= bottom.layer; layer++) {
      const [last, next] = [route[route.length - 1], layer < bottom.layer ? addCell(layer, [0, 0]) : bottom];
      last.below.push(next);
      next.above.push(last);
      route.push(next);
    }
    return route;
  });
  const [width, height] = [placeAcross(layers), placeDown(layers)];
  return { width, height, boxes, arrows: arrows(edges, routes, boxes) };
}

/** The longest path to each node, by the edges that go forwards in reverse postorder and the others turned round.
 * @param {number[]} nodes @param {Edge[]} edges */
function layerNumbers(nodes, edges) {
  /** @type {Record<number, number>} */
  const depths = {};
  /** @type {number[]} */
  const order = [];
  const visit = (/** @type {number} */ node) => {
    if (node in depths) return;
    depths[node] = 0;
    for (const { from, to } of edges) if (from === node) visit(to);
    order.unshift(node);
  };
  nodes.forEach(visit);
  order.forEach((node, position) => {
    for (const other of adjacent(node, edges)) {
      if (order.indexOf(other) < position) depths[node] = Math.max(depths[node], depths[other] + 1);
    }
  });
  return depths;
}

/** @param {Box} box */
function middleOf(box) {
  return box.x + box.width / 2;
}

/** Gives the width of the drawing. @param {Cell[][]} layers */
function placeAcross(layers) {
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const isDown = sweep % 2 === 0;
    for (const layer of isDown ? layers : [...layers].reverse()) {
      const wishes = layer.map((cell) => {
        const others = isDown ? cell.above : cell.below;
        return {
          cell,
          middle: others.length ? others.reduce((sum, it) => sum + middleOf(it), 0) / others.length : middleOf(cell),
        };
      });
      pack(wishes.sort((a, b) => a.middle - b.middle));
    }
  }
  const cells = layers.flat();
  const left = Math.min(...cells.map((cell) => cell.x));
  for (const cell of cells) cell.x += SPACE.around - left;
  return greatest(cells, (cell) => cell.x + cell.width) + SPACE.around;
}

/** Puts cells as near to their wishes as they can be without touching: those that collide move as one group.
 * @param {{ cell: Cell, middle: number }[]} wishes From left to right. */
function pack(wishes) {
  /** @type {{ cells: Cell[], left: number, width: number }[]} */
  const groups = [];
  for (const { cell, middle } of wishes) {
    let group = { cells: [cell], left: middle - cell.width / 2, width: cell.width + SPACE.across };
    for (let last = groups.at(-1); last && last.left + last.width > group.left; last = groups.at(-1)) {
      const cells = [...last.cells, ...group.cells];
      const left = (last.left * last.cells.length + (group.left - last.width) * group.cells.length) / cells.length;
      group = { cells, left, width: last.width + group.width };
      groups.pop();
    }
    groups.push(group);
  }
  for (let { cells, left } of groups) {
    for (const cell of cells) {
      cell.x = left;
      left += cell.width + SPACE.across;
    }
  }
}

/** Gives the height of the drawing. @param {Cell[][]} layers */
function placeDown(layers) {
  let y = SPACE.down / 2;
  for (const layer of layers) {
    const height = greatest(layer, (cell) => cell.height);
    for (const cell of layer) Object.assign(cell, { y, height: cell.width ? cell.height : height });
    y += height + SPACE.down;
  }
  return y;
}

/** @param {Edge[]} edges @param {Cell[][]} routes Each from the top down. @param {Record<number, Cell>} boxes */
function arrows(edges, routes, boxes) {
  /** Where `route` meets the side of its cell number `end`; the edges of a side are spread along it.
   * @param {Cell[]} route @param {number} end @param {number} next */
  const port = (route, end, next) => {
    const cell = route.at(end) ?? route[0];
    const towards = (/** @type {Cell[]} */ it) => middleOf(it.at(next) ?? cell);
    const sharing = routes.filter((it) => it.length > 1 && it.at(end) === cell).sort((a, b) => towards(a) - towards(b));
    return cell.x + (cell.width * (sharing.indexOf(route) + 1)) / (sharing.length + 1);
  };
  return edges.map(({ from, style = "", label }, index) => {
    const route = routes[index];
    if (route.length === 1) return selfLoop(route[0]);
    const xs = [port(route, 0, 1), ...route.slice(1, -1).map(middleOf), port(route, -1, -2)];
    const [start, end] = [route[0].y + route[0].height, route[route.length - 1].y];
    let path = `M${xs[0]} ${start}`;
    for (let at = 1; at < route.length; at++) {
      const { y, height } = route[at];
      path += `V${y - SPACE.down}C${xs[at - 1]} ${y - 14} ${xs[at]} ${y - 24} ${xs[at]} ${y - 6}V${at < route.length - 1 ? y + height : y}`;
    }
    const isBack = route[0] !== boxes[from];
    const head = isBack ? `M${xs[0]} ${start}l4 8h-8z` : `M${xs.at(-1)} ${end}l4 -8h-8z`;
    const text = label && words(xs[0] + (xs[1] > xs[0] + 8 ? -12 : 5), start + 8, label, "weight");
    return arrow(isBack ? "back" : style, path, head, text);
  });
}

/** @param {Box} box */
function selfLoop({ x, y, width, height }) {
  const [right, middle] = [x + width, y + height / 2];
  return arrow("back", `M${right} ${middle + 10}c24 4 24 -20 6 -20`, `M${right} ${middle - 10}l8 4v-8z`);
}

/** @param {string} style @param {string} path @param {string} head @param {import("../elements.js").Child} [label] */
function arrow(style, path, head, label) {
  return svg(
    "g",
    { class: `edge ${style}` },
    svg("path", { d: path, class: "line" }),
    svg("path", { d: head, class: "head" }),
    label,
  );
}
