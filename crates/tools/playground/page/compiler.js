// mcc, as the page sees it: a worker that does one job at a time.

/** @import { Failure, Job, Request, Work } from "./model" */

/** Downloads the module. It is stored compressed, since not every host compresses what it sends. */
export async function loadModule() {
  const response = await fetch("mcc.bin");
  if (!response.ok || !response.body) throw new Error(`mcc.bin cannot be fetched (${response.status})`);
  const stream = response.body.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(stream, { headers: { "Content-Type": "application/wasm" } }));
}

/** The name that mcc knows the source by. @param {Work} work */
export function sourceName(work) {
  return `program.${work.language}`;
}

/** @param {Job} job @param {Work} work @returns {Request} */
function request(job, work) {
  const flags = [work.level];
  if (work.strategy) flags.push("--strategy", work.strategy);
  if (work.registers) flags.push("--regs", work.registers);
  if (work.core) flags.push(`-mcpu=${work.core}`);
  flags.push(...work.flags.split(/\s+/).filter(Boolean));
  // JSON can hold half of a surrogate pair, but Rust's strings cannot.
  return { job, name: sourceName(work), source: work.source.toWellFormed(), flags, input: work.input.toWellFormed() };
}

export class Compiler {
  #module;
  #worker = new Worker("worker.js");
  /** Ends the job under way. @type {((reply: any) => void) | null} */
  #finish = null;

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    this.#module = module;
  }

  get isBusy() {
    return this.#finish !== null;
  }

  /**
   * Does `job`, in place of any other. The result is null if it is stopped.
   * @template Reply @param {Job} job @param {Work} work @returns {Promise<Reply | Failure | null>}
   */
  ask(job, work) {
    this.stop();
    return new Promise((resolve) => {
      this.#finish = (reply) => {
        this.#finish = null;
        resolve(reply);
      };
      this.#worker.onmessage = (event) => this.#finish?.(event.data);
      this.#worker.onerror = (event) => this.#finish?.({ error: `error: ${event.message}`, diagnostics: [] });
      this.#worker.postMessage({ module: this.#module, request: request(job, work) });
    });
  }

  /** Nothing interrupts WebAssembly but the end of its worker. */
  stop() {
    if (!this.#finish) return;
    this.#worker.onmessage = null;
    this.#worker.terminate();
    this.#worker = new Worker("worker.js");
    this.#finish(null);
  }
}
