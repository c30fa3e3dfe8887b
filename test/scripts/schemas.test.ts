import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { networkStarter } from "../../cli/init/network.ts";
import { editorSchemas } from "../../scripts/editor-schemas.ts";
import { kinds } from "../../shared/kinds.ts";
import { filesIn } from "../support/files-in.ts";

const committed = new Map(
  filesIn("schemas").map((name) => [name, readFileSync(join("schemas", name), "utf8")]),
);
const ajv = new Ajv({ allowUnionTypes: true, code: { optimize: false } });
for (const [name, text] of committed) ajv.addSchema(JSON.parse(text), name);

const example = (name: string) => readFileSync(join("examples", name), "utf8");

/** What an editor would mark, in a file whose variables have not been replaced. */
function marks(text: string, schema = "slipway.json") {
  return parseAllDocuments(text).flatMap((document) =>
    ajv.validate(schema, document.toJS())
      ? []
      : ajv.errors!.map(({ instancePath, params }) => `${instancePath} ${JSON.stringify(params)}`),
  );
}

test("the committed schemas are those of the kinds", () => {
  const current = editorSchemas(kinds);
  const names = new Set([...current.keys(), ...committed.keys()]);
  const stale = [...names].filter((name) => current.get(name) !== committed.get(name));

  expect(stale, "run `npm run build:schemas`").toEqual([]);
});

test.each(filesIn("examples"))("examples/%s has no marks", (name) => {
  expect(marks(example(name))).toEqual([]);
});

test("the starter has no marks", () => {
  const choices = { name: "no", location: "uksouth", subscription: undefined };

  expect(marks(networkStarter(choices))).toEqual([]);
});

test.each([
  ["cluster.yaml", "additionalTags:", "additonalTags:", "additonalTags"],
  ["cluster.yaml", "priority: 2200", "priority: high", "/priority"],
  ["cluster.yaml", "role: node", "role: worker", "/role"],
  ["plain.yaml", "metadata:", "metadata:\n  lables: {}", "lables"],
  ["plain.yaml", "subscriptionID: 1", "subscriptionID: x", "/subscriptionID"],
  ["plain.yaml", "kind: Cluster\n", "", "kind"],
  ["class.yaml", "machineDeployments:", "machineDeployment:", "machineDeployment"],
  ["infrastructure.yaml", "zoned:", "zonal:", "zonal"],
  ["etcd-readiness.yaml", "workloadClusterRef:", "clusterRef:", "workloadClusterRef"],
  ["rollout.yaml", "setWeight:", "setWieght:", "setWieght"],
])("in %s, %j written as %j is marked", (name, right, wrong, place) => {
  expect(marks(example(name).replace(right, wrong)).join("\n")).toContain(place);
});

test.each([
  ["priority: 2200", "priority: ${PRIORITY}"],
  ["role: node", "role: ${ROLE:=node}"],
  ['destinationPorts: "22"', "destinationPorts: 22"],
])("%j may be written as %j", (usual, other) => {
  const text = example("cluster.yaml").replace(usual, other);

  expect(text).toContain(other);
  expect(marks(text)).toEqual([]);
});

test("a kind's own schema takes that kind only", () => {
  const found = marks(example("etcd-readiness.yaml"), "slipway.dev/etcdreadiness_v1alpha1.json");

  expect(found).toEqual(['/kind {"allowedValue":"EtcdReadiness"}']);
});
