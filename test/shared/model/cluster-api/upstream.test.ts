import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { readManifests } from "../../../../cli/manifests/read.ts";
import { schemaOf } from "../../../../shared/api/discovery/schemas.ts";
import { fieldProblems } from "../../../../shared/model/admission/field-problems.ts";
import { kinds } from "../../../../shared/kinds.ts";
import { findKind } from "../../../../shared/model/kind.ts";
import { keyOf } from "../../../../shared/model/object.ts";
import { formatProblem } from "../../../../shared/model/problem.ts";
import { referenceData } from "../../../support/reference-data.ts";

const WITH_CRD = [
  "AzureMachine",
  "AzureMachineTemplate",
  "KubeadmConfig",
  "KubeadmConfigTemplate",
  "KubeadmControlPlane",
  "Machine",
  "MachineDeployment",
  "MachineHealthCheck",
  "MachineSet",
];

/** Each field's path and type, as in `spec.files[].path: string`. */
function* fieldsOf(schema, path = "spec") {
  const isEither = schema["x-kubernetes-int-or-string"] || schema.anyOf;
  yield [path, { type: isEither ? "number or string" : schema.type, choices: schema.enum }];
  if (schema.items) yield* fieldsOf(schema.items, `${path}[]`);
  if (schema.additionalProperties) yield* fieldsOf(schema.additionalProperties, `${path}.*`);
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    yield* fieldsOf(field, `${path}.${name}`);
  }
}

describe("the fields of a machine kind", () => {
  it.for(WITH_CRD)("%s: are those of its CRD, in each version that is served", (name, context) => {
    const kind = kinds.find((each) => each.kind === name)!;
    const file = referenceData(context, "crds", `${kind.group}_${kind.plural}.yaml`);
    const served = parse(readFileSync(file, "utf8")).spec.versions.filter((each) => each.served);
    expect(kind.versions).toEqual(served.map((version) => version.name));

    for (const version of served) {
      const theirs = new Map(fieldsOf(version.schema.openAPIV3Schema.properties.spec));
      const ours = new Map(fieldsOf(schemaOf(kind, version.name).properties.spec));
      for (const [path, { type, choices }] of theirs) {
        const field = ours.get(path);
        expect(field?.type, [version.name, path].join(" ")).toBe(type);
        // A condition's status is checked as text first, to catch an unquoted False.
        if (!choices || path.endsWith(".status")) continue;
        expect(field.choices?.toSorted(), path).toEqual(choices.toSorted());
      }
      // A class hands these two on to a health check as it has them.
      const extra = [...ours.keys()].filter((path) => !theirs.has(path));
      expect(extra.filter((path) => !/unhealthyExpressions|templateRef\./.test(path))).toEqual([]);
    }
  });

  it("find no fault with any of upstream's manifests", async (context) => {
    const folder = referenceData(context, "manifests", "clusters");
    const { entries } = await readManifests({
      files: readdirSync(folder)
        .filter((name) => name.endsWith(".yaml"))
        .map((name) => join(folder, name)),
      envFiles: [join(folder, "example.env")],
      environment: {},
    });
    const checked = entries.flatMap((entry) => {
      const kind = findKind(kinds, keyOf(entry.value));
      return kind?.fields ? { entry, problems: fieldProblems(kind, entry.value) } : [];
    });

    expect(checked.length).toBeGreaterThan(40);
    expect(
      checked.flatMap(({ entry, problems }) =>
        problems.map((problem) => `${entry.place(problem).file}: ${formatProblem(problem)}`),
      ),
    ).toEqual([]);
  });
});
