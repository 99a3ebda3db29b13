import js from "@eslint/js";
import globals from "globals";

// Source text must never be read as markup.
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({ property }));

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "no-eval": "error",
      "prefer-const": ["error", { destructuring: "all" }],
    },
  },
  {
    files: ["crates/tools/*/page/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: { "no-restricted-properties": ["error", ...markup] },
  },
  {
    files: ["tests/{pages,playground}/*.js", "crates/tools/playground/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
