// The data of the pages, as far as the scripts read it. src/model.rs and src/html.rs describe each field.

interface Contents {
  builds: Build[];
  files: { name: string; text: string }[];
  functions: { name: string; file: string | null; cycles: number | null }[];
  findings: { spots: { cycles: number; lines: Line[] }[]; remarks: Line[]; advice: Line[] };
}

/** A line of an answer. src/text/answers.rs describes it. */
interface Line {
  text: string;
  link: Link | null;
}

interface Link {
  function?: string;
  place?: Place;
  variable?: string;
  block?: number;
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
  strategy: string | null;
  cycles: number | null;
  variables: { name: string; values: number[]; spills: Tally; reloads: Tally; rematerialised: Tally }[];
  loops: Loop[];
  blocks: Block[];
  points: Point[];
  values: Value[];
  rounds: Round[];
  schedules: Schedule[];
  stages: Stage[];
  answers: { summary: Line[]; variables: string[]; instructions: Record<number, string> };
}

interface Tally {
  written: number;
}

interface Loop {
  place: Place | null;
  depth: number;
  blocks: number[];
  iterations: number | null;
  measured_cycles: number | null;
  bounds: Bounds | null;
}

interface Bounds {
  path: number[];
  scheduled: number;
  latency: number;
  issue_slots: number;
  pipes: number;
  busiest: string;
  steady_share: number;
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

interface Schedule {
  pass: string;
  block: number;
  is_kept: boolean;
  picks: Picked[];
}

interface Picked {
  id: number;
  text: string;
  place: Place | null;
  ready_from: number;
  cycle: number;
  stalled: number;
  reason: string;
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
  palettes: [string[], number[]][];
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
  elsewhere: Record<number, Place | undefined>;
  instructions: (number | null)[];
}

/** A rectangle in a drawing, by its top left corner. */
interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** One part of the page of `mcc explain`. `update` shows what the address says. */
interface View {
  root: HTMLElement;
  update(): void;
  /** What ← and → do, as -1 and 1. */
  step?(direction: number): void;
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
