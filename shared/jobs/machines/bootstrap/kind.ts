import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { CLUSTER_NAME } from "../../../model/cluster-api/labels.ts";
import { storedKind } from "../../../model/cluster-api/stored-kinds.ts";
import { READY_COLUMNS } from "../../../model/condition-columns.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import type { Column, Reference } from "../../../model/kind.ts";
import type { Manifest } from "../../../model/object.ts";
import { enrolledKind } from "../enrolled-kind.ts";
import { bootstrapJob } from "./job.ts";
import { secretKey } from "./resolve-content.ts";
import { parseSpec, secretsNamedBy } from "./spec.ts";
import { machineKeyOf } from "./subject.ts";

const columns: Column<unknown>[] = [
  {
    name: "Cluster",
    description: "The Cluster that it belongs to.",
    value: ({ metadata }) => metadata.labels?.[CLUSTER_NAME],
  },
  {
    name: "Data secret created",
    description: "Whether the bootstrap data exists.",
    value: (config) => valueAt(config, "status.initialization.dataSecretCreated") === true,
  },
  ...READY_COLUMNS.map((column) => ({ ...column, priority: 1 })),
];

export const kubeadmConfigKind = enrolledKind(
  { ...storedKind("KubeadmConfig"), columns, references },
  bootstrapJob,
);

function references(config: Manifest): Reference[] {
  if (!isEnrolled(config)) return [];
  const machine = machineKeyOf(config);
  const { spec } = parseSpec(config["spec"], config.apiVersion);
  const namespace = config.metadata.namespace ?? "";
  const secrets = (spec ? secretsNamedBy(spec) : []).map((name) => secretKey(namespace, name));
  return [...(machine ? [machine] : []), ...secrets].map((target) => ({ target, watches: true }));
}
