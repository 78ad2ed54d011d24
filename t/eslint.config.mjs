// Run from the project's root, to which the paths are relative.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/", "**/node_modules/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    // These are joined into one script, so each file declares what it takes and gives.
    files: ["share/flame/**"],
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
  { files: ["t/**"], languageOptions: { globals: globals.node } },
  // Parts of these run in the page.
  { files: ["t/lib/flame/**"], languageOptions: { globals: globals.browser } },
];
