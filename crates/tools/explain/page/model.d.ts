// The data of the pages, as far as the scripts read it. src/model.rs and src/html.rs describe each field.

interface Contents {
  builds: Build[];
  files: { name: string; text: string }[];
  functions: { name: string; cycles: number | null }[];
}

interface Build {
  strategy: string;
  core: string;
  pipes: string[];
  registers: number[];
  run: { cycles: number } | null;
  note: string | null;
  distance: [string, string] | null;
}

interface Place {
  file: string;
  line: number;
}

/** One function of one build. */
interface Chapter {
  name: string;
  place: Place | null;
  cycles: number | null;
  variables: { name: string; values: number[]; spills: Tally; reloads: Tally; rematerialised: Tally }[];
  blocks: Block[];
  points: Point[];
  values: Value[];
  rounds: Round[];
  stages: Stage[];
  answers: { summary: string; variables: string[]; instructions: Record<number, string> };
}

interface Tally {
  written: number;
}

interface Block {
  label: string | null;
  successors: number[];
  loop_depth: number;
  frequency: number;
  runs: number | null;
  instructions: Instruction[];
  critical_path: number[];
}

interface Instruction {
  id: number;
  text: string[];
  place: Place | null;
  origin: string | null;
  owner: string | null;
  operands: { register: string; is_result: boolean; variable: string | null }[];
  cycle: number;
  pipe: number;
  latency: number;
  wait: { stall: number; cause: string; register: string | null } | null;
  dependences: { on: number; latency: number }[];
  runs: number | null;
}

interface Point {
  id: number;
  text: string;
  place: Place | null;
  block: number;
  pressure: number[];
}

interface Value {
  id: number;
  name: string;
  class: string;
  ranges: number[][];
  registers: string[];
  is_spilled: boolean;
}

interface Round {
  nodes: [number, number][];
  edges: number[][];
  moves: number[][];
  steps: Step[];
}

interface Step {
  action: string;
  value: number;
  other: number | null;
  register: string | null;
  text: string;
}

interface Stage {
  pass: string;
  text: string;
  lines: number[];
  instructions: (number | null)[];
}

/** A rectangle in a drawing, by its top left corner. */
interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** One part of the page of `mcc explain`. `update` shows the selection. */
interface View {
  root: HTMLElement;
  update(): void;
  /** Takes a key that no control has a use for. */
  press?(event: KeyboardEvent): void;
}

// The JSON of `mcc compare`.

interface Variant {
  variant: string;
  registers: string | null;
  core: string;
  optimal_share: number | null;
  unproved_share: number | null;
}

interface Measurement extends Variant {
  program: string;
  cycles: number | null;
  cycles_ratio: number | null;
  instructions: number | null;
  spills: number | null;
  reloads: number | null;
  moves: number | null;
  code_bytes: number | null;
  fallbacks: number | null;
  cycles_left: number | null;
  cycles_left_at_most: number | null;
  error: string | null;
}

interface Mean extends Variant {
  programs: number;
  cycles_ratio: number | null;
  instructions_ratio: number | null;
  code_ratio: number | null;
  spills_per_thousand: number | null;
  moves_per_thousand: number | null;
  left_share: number | null;
  left_share_at_most: number | null;
}
