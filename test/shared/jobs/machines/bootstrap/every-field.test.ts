import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { bootstrapFindings } from "../../../../../shared/jobs/machines/bootstrap/problems.ts";
import { kubeadmConfigSpec } from "../../../../../shared/model/cluster-api/kubeadm-config.ts";
import { formatPath } from "../../../../../shared/model/problem.ts";
import { referenceData } from "../../../../support/reference-data.ts";
import { render, TASKS } from "./rendering.ts";

type Path = (string | number)[];

/** Two valid values, for fields that take only some. */
const VALUES = {
  permissions: ["0644", "0600"],
  partition: ["auto", "1"],
  partitionType: ["Linux", "LVM"],
  timeout: ["1m", "2m"],
  timeoutForControlPlane: ["1m", "2m"],
  ttl: ["1m", "2m"],
};

/** What must stand beside a field for it to show. */
const COMPANIONS = { contentFormat: { content: "{{ .controlPlane.version }}" } };

/** They only say what the document is. Slipway writes the version that the machine's kubeadm reads. */
const TYPE_MARKS = /^(cluster|init|join)Configuration\.(apiVersion|kind)$/;

function* leaves(schema, path: Path = []): Iterable<Path> {
  if (schema.items) yield* leaves(schema.items, [...path, 0]);
  else if (schema.properties) {
    for (const [name, field] of Object.entries(schema.properties))
      yield* leaves(field, [...path, name]);
  } else yield path;
}

/** The least that the schema takes, with the first or second sample value at the path. */
function sample(schema, path: Path, choice: number, name: string | number = "") {
  const [step, ...rest] = path;
  if (schema.items) return [sample(schema.items, rest, choice, name)];
  if (schema.properties) {
    const required = (schema.required ?? []).map((key) => [
      key,
      sample(schema.properties[key], [], 0, key),
    ]);
    const chosen =
      step === undefined ? {} : { [step]: sample(schema.properties[step], rest, choice, step) };
    return { ...Object.fromEntries(required), ...COMPANIONS[step ?? ""], ...chosen };
  }
  if (schema.type === "object") {
    return { key: sample(schema.additionalProperties, [], choice) };
  }
  const byType = { boolean: [false, true], integer: [10, 20] };
  return (schema.enum ?? VALUES[name] ?? byType[schema.type] ?? ["one", "two"])[choice];
}

async function fateOf(schema, path: Path, apiVersion: string, version: string) {
  const specs = [0, 1].map((choice) => sample(schema, path, choice));
  const problems = specs.flatMap(
    (spec) => bootstrapFindings(spec, apiVersion, { version }).problems,
  );
  const names = ({ path: named, message }) =>
    named.every((step, index) => step === path[index]) && !message.includes("unknown field");
  if (problems.length > 0) return problems.every(names) ? "refused" : "ignored";

  const secrets = (name: string) => ({ one: `${name}-1`, two: `${name}-2` });
  for (const task of TASKS) {
    const rendering = { apiVersion, task, secrets, cluster: { version } };
    const [first, second] = await Promise.all(specs.map((spec) => render(spec, rendering)));
    if (first !== second) return "acted on";
  }
  return "ignored";
}

async function fatesIn(schema, apiVersion: string, version: string) {
  const fates = { refused: [] as string[], ignored: [] as string[], "acted on": [] as string[] };
  for (const path of leaves(schema)) {
    if (TYPE_MARKS.test(formatPath(path))) continue;
    fates[await fateOf(schema, path, apiVersion, version)].push(formatPath(path));
  }
  return fates;
}

const ALWAYS_REFUSED =
  /^(format|ignition|useExperimentalRetryJoin)|etcd\.external|bootstrapTokens|bootstrapToken\.token|tlsBootstrapToken/;

describe.each(["v1beta1", "v1beta2"] as const)(
  "every field of a %s KubeadmConfig",
  (apiVersion) => {
    const ours = () => z.toJSONSchema(kubeadmConfigSpec[apiVersion], { io: "input" });

    it("in upstream's CRD changes the data, or is one of the few that are refused", async (context) => {
      const file = referenceData(context, "crds", "bootstrap.cluster.x-k8s.io_kubeadmconfigs.yaml");
      const { versions } = parse(readFileSync(file, "utf8")).spec;
      const { schema } = versions.find(({ name }) => name === apiVersion);
      const fates = await fatesIn(schema.openAPIV3Schema.properties.spec, apiVersion, "v1.34.0");

      expect(fates.ignored).toEqual([]);
      expect(fates.refused.filter((path) => !ALWAYS_REFUSED.test(path))).toEqual([]);
      expect(fates["acted on"].length).toBeGreaterThan(170);
    });

    it("in our schema does so, or is refused, for a kubeadm that reads only v1beta3", async () => {
      const fates = await fatesIn(ours(), apiVersion, "v1.30.0");
      // It goes into the authorities, which Slipway makes and not kubeadm.
      expect(fates.ignored).toEqual(["clusterConfiguration.caCertificateValidityPeriodDays"]);
      expect(fates["acted on"].length).toBeGreaterThan(100);
    });
  },
);
