// Runs mcc, away from the page, so that typing goes on and a runaway job can be stopped.

/**
 * @typedef {object} Exports What src/lib.rs exports.
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => void} reserve
 * @property {() => number} address
 * @property {() => number} length
 * @property {() => void} answer
 */

/** @type {Exports | undefined} */
let mcc;

/**
 * The solver behind the `ilp` strategy reads a clock, for a time limit that mcc never sets. Its imports are all that
 * the module has, and they are given a clock that stands still. A look-up of one says that it has found it.
 * @param {WebAssembly.Module} module
 */
function imports(module) {
  /** @type {Record<string, Record<string, () => number>>} */
  const all = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    all[from] ??= {};
    all[from][name] = () => Number(name.includes("static_accessor"));
  }
  return all;
}

/** @param {Exports} exports */
function buffer({ memory, address, length }) {
  return new Uint8Array(memory.buffer, address() >>> 0, length() >>> 0);
}

/** @param {unknown} trap @param {Exports} exports */
function describe(trap, exports) {
  if (!(trap instanceof WebAssembly.RuntimeError)) return "error: the program is nested too deeply for a browser";
  const panic = new TextDecoder().decode(buffer(exports));
  return panic ? `error: a fault in mcc: ${panic}` : "error: this needs more memory or stack than the browser gives";
}

addEventListener("message", (/** @type {MessageEvent<{ module: WebAssembly.Module, request: object }>} */ event) => {
  const { module, request } = event.data;
  mcc ??= /** @type {Exports} */ (/** @type {unknown} */ (new WebAssembly.Instance(module, imports(module)).exports));
  const exports = mcc;
  const bytes = new TextEncoder().encode(JSON.stringify(request));
  exports.reserve(bytes.length);
  buffer(exports).set(bytes);
  try {
    exports.answer();
    postMessage(JSON.parse(new TextDecoder().decode(buffer(exports))));
  } catch (trap) {
    // A trap leaves the module's memory in any state.
    mcc = undefined;
    postMessage({ error: describe(trap, exports), diagnostics: [] });
  }
});
