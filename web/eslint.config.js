import lingui from "eslint-plugin-lingui";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

/** A string is taken for words unless it looks like code, or stands where only code can. */
const notWords = {
  ignore: [
    "^(?![A-Z][a-z])\\S*$",
    "^(Arrow\\w+|Enter|Escape|Tab|Files|Edge?|Firefox|Chrome|Safari|Android|Windows|Mac|Linux)$",
    "^\\s*(query|mutation) ",
    "^(<script|light-dark)",
    "^Url$",
  ],
  ignoreNames: ["className", "viewBox", "d", "rootMargin", "identity", "BLOCKS"],
  ignoreFunctions: [
    "graphql",
    "later",
    "idOf",
    "all",
    "*.querySelector*",
    "*.closest",
    "*.matches",
  ],
};

export default defineConfig(
  { ignores: ["src/api/schema-types.d.ts"] },
  typescript.configs.recommended,
  {
    plugins: { "react-hooks": hooks },
    rules: { "react-hooks/rules-of-hooks": "error", "react-hooks/exhaustive-deps": "error" },
  },
  {
    files: ["src/**"],
    ignores: ["src/graphiql/**"],
    plugins: { lingui },
    rules: {
      "lingui/no-unlocalized-strings": ["error", notWords],
      "lingui/t-call-in-function": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: "JSXText[value=/[A-Za-z]/]:not(JSXElement[openingElement.name.name=Trans] *)",
          message: "Put these words into t`…` or <Trans>.",
        },
        {
          selector:
            "JSXAttribute[name.name=/^(aria-label|label|title|hint|about|alt|submit)$/] > Literal[value=/./]",
          message: "Put these words into t`…`.",
        },
        {
          selector:
            "JSXElement[openingElement.name.name=Trans] JSXExpressionContainer[expression.type!=Literal]:not(JSXAttribute *)",
          message: "<Trans> reads tags in a value. Use <Verbatim>.",
        },
      ],
    },
  },
);
