import js from "@eslint/js";
import globals from "globals";

// File names and metadata must stay text, so nothing may parse a string as HTML.
const parsesHTML = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...parsesHTML.map((property) => ({ property }))],
    },
  },
];
