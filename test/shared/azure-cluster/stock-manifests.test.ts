import { readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { describe, expect, it } from "vitest";
import { parseAllDocuments } from "yaml";
import { admit } from "../../../shared/api/admission.ts";
import { kinds } from "../../../shared/kinds.ts";
import { formatProblem } from "../../../shared/objects/problem.ts";
import { referenceData } from "../../support/reference-data.ts";

const INNERMOST_VARIABLE = /\$\{(\w+)(?::[=-]([^{}]*))?\}/g;

function expand(text: string, variables: Record<string, string | undefined>): string {
  const next = text.replaceAll(
    INNERMOST_VARIABLE,
    (_, name: string, fallback = "") => variables[name] ?? fallback,
  );
  return next === text ? text : expand(next, variables);
}

describe("CAPZ's own templates", () => {
  it.for(["default", "custom-vnet", "ipv6", "dual-stack", "private", "bastion"])(
    "finds nothing wrong in %s, beyond what is not supported yet",
    (name, context) => {
      const read = (file: string) =>
        readFileSync(referenceData(context, "manifests", "clusters", file), "utf8");
      const text = expand(read(`capz-${name}.yaml`), { ...parseEnv(read("example.env")) });
      const results = parseAllDocuments(text).map((document) => admit(kinds, document.toJS()));

      const problems = results.flatMap((result) =>
        result.ok ? [] : result.problems.map(formatProblem),
      );
      expect(results.length).toBeGreaterThan(3);
      expect(problems.filter((problem) => !problem.includes("not supported yet"))).toEqual([]);
    },
  );
});
