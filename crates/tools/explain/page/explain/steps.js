// What the views that go step by step have in common.

import { button, html } from "../elements.js";

/** Back, Next and a slider. @param {(direction: number) => void} step @param {(position: number) => void} seek */
export function stepControls(step, seek) {
  const slider = html("input", { type: "range", min: 0, "aria-label": "Step" });
  slider.addEventListener("input", () => seek(slider.valueAsNumber));
  return { slider, controls: [button("← Back", () => step(-1)), button("Next →", () => step(1)), slider] };
}
