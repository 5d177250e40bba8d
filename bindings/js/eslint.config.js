// Paths are from the top of the repository, where `make lint-bindings` runs this.

import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["**/dist/", "bindings/js/src/wasm/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      // CCC's interface returns promises where a signer has nothing to wait for.
      "@typescript-eslint/require-await": "off",
    },
  },
);
