// One round of graph colouring, replayed from the allocator's log to any of its steps.

/** Adds both directions of each pair. @param {number[][]} pairs */
function adjacency(pairs) {
  /** @type {number[][]} */
  const lists = [];
  for (const [one, other] of pairs) {
    lists[one] ??= [];
    lists[other] ??= [];
    lists[one].push(other);
    lists[other].push(one);
  }
  return lists;
}

export class Replay {
  /** From the bottom up. @type {number[]} */
  stack = [];
  /** Where each node is that is not in the graph. @type {Map<number, "stacked" | "victim" | "no register" | "spilled" | "recomputed">} */
  removed = new Map();
  /** @type {Map<number, string>} */
  colours = new Map();
  /** The node that each coalesced one became part of. @type {Map<number, number>} */
  mergedInto = new Map();
  /** The nodes that each node has taken in. @type {Map<number, number[]>} */
  members = new Map();

  /** @param {Round} round @param {Value[]} values @param {number} build */
  constructor({ nodes, palettes, edges, moves, steps }, values, build) {
    this.build = build;
    /** How many colours each node may take. */
    this.choices = new Map(nodes);
    /** Which those are. */
    this.palettes = new Map(palettes.flatMap(([registers, members]) => members.map((node) => [node, registers])));
    this.edges = adjacency(edges);
    this.moves = adjacency(moves);
    // The log ends with the register of every value. That only repeats what the pops have shown.
    this.steps = steps.some((step) => step.action === "pop") ? steps.filter((step) => step.action !== "assign") : steps;
    /** The registers, by first use. */
    this.registers = [...new Set(steps.flatMap((step) => step.register ?? []))];
    this.values = new Map(values.map((value) => [value.id, value]));
    this.labels = nodeLabels(nodes.map(([id]) => [id, this.name(id).split(" ")[0]]));
  }

  /** The node with the most edges, where a graph too large to show whole is first shown. */
  mostCrowded() {
    /** @param {number} node */
    const degree = (node) => this.edges[node]?.length ?? 0;
    return [...this.choices.keys()].reduce((most, node) => (degree(node) > degree(most) ? node : most));
  }

  /** Goes to the state after the first `count` steps. @param {number} count */
  seek(count) {
    this.stack = [];
    for (const table of [this.removed, this.colours, this.mergedInto, this.members]) table.clear();
    for (const step of this.steps.slice(0, count)) this.apply(step);
  }

  /** @param {Step} step */
  apply({ action, value, other, register }) {
    if (["simplify", "fold", "push"].includes(action)) {
      this.stack.push(value);
      this.removed.set(value, "stacked");
    } else if (action === "coalesce" && other !== null) {
      this.mergedInto.set(value, other);
      this.members.set(other, [...this.group(other), ...this.group(value)]);
    } else if (action === "spill" || action === "rematerialise") {
      this.removed.set(value, action === "spill" ? "spilled" : "recomputed");
    } else if (action !== "freeze") {
      if (action === "pop") this.stack.splice(this.stack.lastIndexOf(value), 1);
      if (register === null) this.removed.set(value, action === "victim" ? "victim" : "no register");
      else {
        this.colours.set(value, register);
        this.removed.delete(value);
      }
    }
  }

  /** @param {number} node */
  group(node) {
    return this.members.get(node) ?? [node];
  }

  /** The node that stands for `value` now. @param {number} value */
  find(value) {
    let node = value;
    for (let next = this.mergedInto.get(node); next !== undefined; next = this.mergedInto.get(node)) node = next;
    return node;
  }

  /** The nodes that `lists`, the edges or the moves, join to `node`, in the graph or not. @param {number} node */
  neighbours(node, lists = this.edges) {
    const all = new Set(
      this.group(node)
        .flatMap((member) => lists[member] ?? [])
        .map((other) => this.find(other)),
    );
    all.delete(node);
    return [...all];
  }

  /** @param {number} node */
  degree(node) {
    return this.neighbours(node).filter((other) => !this.removed.has(other)).length;
  }

  /** The registers that every member of `node` may take. @param {number} node */
  allowed(node) {
    const [first, ...others] = this.group(node).map((member) => this.palettes.get(member) ?? []);
    return first.filter((register) => others.every((palette) => palette.includes(register)));
  }

  /** The registers that its neighbours have. @param {number} node */
  taken(node) {
    return [...new Set(this.neighbours(node).flatMap((other) => this.colours.get(other) ?? []))];
  }

  /** @param {number} node */
  name(node) {
    return this.values.get(node)?.name ?? `v${node}`;
  }

  /** @param {number} node */
  label(node) {
    return this.labels.get(node) ?? this.name(node).split(" ")[0];
  }
}

/** Nodes that share a name are numbered: f₁, f₂. @param {[number, string][]} names */
function nodeLabels(names) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  const numbered = names.map(([id, name]) => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return { id, name, subscript: String(counts.get(name)).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]) };
  });
  return new Map(numbered.map(({ id, name, subscript }) => [id, counts.get(name) === 1 ? name : name + subscript]));
}
