// What passes between the page and the WebAssembly module. src/jobs.rs is the other side.

/** All that a link holds. */
export interface Work {
  source: string;
  /** The extension of the source's name. */
  language: string;
  level: string;
  /** Each of these three is empty for the default. */
  strategy: string;
  registers: string;
  core: string;
  /** Further compile options, between spaces. */
  flags: string;
  input: string;
  view: string;
  /** The fragment of the page in the Why view. */
  place: string;
}

export type Job =
  | "catalogue"
  | "compile"
  | "run"
  | "check"
  | { explain: { advises: boolean } }
  | { record: { skip: number; line: number | null; length: number } };

export interface Request {
  job: Job;
  name: string;
  source: string;
  flags: string[];
  input: string;
}

export interface Place {
  file: string;
  line: number;
  column?: number;
}

export interface Diagnostic extends Place {
  is_error: boolean;
  message: string;
  help: string | null;
  length: number;
}

export interface Failure {
  error: string;
  diagnostics: Diagnostic[];
}

export interface Catalogue {
  strategies: { name: string; summary: string }[];
  cores: string[];
}

export interface Compiled {
  lines: { text: string; source: number | null }[];
  messages: string;
  diagnostics: Diagnostic[];
  needs_course: boolean;
}

export interface Ending {
  status: number;
  output: string;
  errors: string;
  crash: string | null;
}

export interface Cost extends Place {
  cycles: number;
  misses: number;
}

export interface Ran {
  ending: Ending;
  /** Cycles and instructions. */
  totals: [number, number];
  costs: Cost[];
}

export interface Fault {
  kind: string;
  message: string;
  help: string | null;
  place: Place | null;
  notes: { message: string; place: Place }[];
}

export interface Checked {
  ending: Ending;
  findings: { fault: Fault | null; leaks: Fault[] };
  report: string;
}

export interface Explained {
  page: string | null;
  summary: string;
  run: { cycles: number } | null;
  spots: { kind: string; place: Place | null; cycles: number; limit: { text: string } }[];
  remarks: { place: Place; text: string; source: string; is_done: boolean; cycles: number | null }[];
  advice: { change: string; edits: { place: Place; text: string }[]; cycles: number | null; note: string }[] | null;
}

export interface Step extends Place {
  number: number;
  skipped: number;
  instruction: string;
  cycles: [number, number];
  stalls: [string, number][];
  registers: [string, string][];
  stack: string[];
}

export interface Recorded {
  steps: Step[];
  ending: Ending | null;
}

/** Something to show at a line of the source. */
export interface Annotation {
  line: number;
  /** The characters to underline, if any. The first column is 1. */
  column?: number;
  length?: number;
  kind: "error" | "warning" | "note";
  text: string;
}

export interface Example {
  name: string;
  source: string;
}
