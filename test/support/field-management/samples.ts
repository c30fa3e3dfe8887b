import fc from "fast-check";

/** A field that writers fight over, and the few values that it takes, so that they often agree. */
export type Slot = [path: string[], values: fc.Arbitrary<unknown>];

export interface Sample {
  apiVersion: string;
  kind: string;
  plural: string;
  /** What the kind requires. No write removes it. */
  base: object;
  slots: Slot[];
  /** Present if the kind has the status and scale subresources. */
  statusSlots?: Slot[];
}

const word = fc.constantFrom("one", "two");
const count = fc.constantFrom(1, 2, 3);
const keysOf = (path: string[], values: fc.Arbitrary<unknown> = word) =>
  ["a", "b", "c"].map((key): Slot => [[...path, key], values]);

/** Some of the items, in any order. */
function listOf<T>(identities: T[], item: (identity: T) => fc.Arbitrary<unknown>) {
  const chosen = fc.shuffledSubarray(identities, { minLength: 1, maxLength: 3 });
  return chosen.chain((each) => fc.tuple(...each.map(item)));
}

function item(
  fixed: object,
  varying: Record<string, fc.Arbitrary<unknown>>,
  required: string[] = [],
) {
  return fc.record(varying, { requiredKeys: required }).map((rest) => ({ ...fixed, ...rest }));
}

const METADATA: Slot[] = [
  ...keysOf(["metadata", "labels"]),
  ...keysOf(["metadata", "annotations"]),
  [
    ["metadata", "finalizers"],
    listOf(["a", "b", "c", "d"], (name) => fc.constant(`example.com/${name}`)),
  ],
  [
    ["metadata", "ownerReferences"],
    listOf(["1", "2", "3"], (uid) =>
      item({ apiVersion: "example.com/v1", kind: "Team", uid }, { name: word }, ["name"]),
    ),
  ],
];

const MACHINE = ["spec", "template", "spec"];
const TAINTS = ["a", "b"].flatMap((key) =>
  ["NoSchedule", "NoExecute"].map((effect) => ({ key, effect, propagation: "Always" })),
);
const FLEET: Slot[] = [
  ...METADATA,
  [["spec", "replicas"], count],
  ...keysOf(["spec", "template", "metadata", "labels"]),
  [[...MACHINE, "version"], fc.constantFrom("v1.33.1", "v1.34.1")],
  [[...MACHINE, "deletion", "nodeDrainTimeoutSeconds"], count],
  [[...MACHINE, "deletion", "nodeDeletionTimeoutSeconds"], count],
  [
    [...MACHINE, "readinessGates"],
    listOf(["A", "B", "C", "D"], (conditionType) =>
      item({ conditionType }, { polarity: fc.constantFrom("Positive", "Negative") }),
    ),
  ],
  [[...MACHINE, "taints"], listOf(TAINTS, (taint) => item(taint, { value: word }))],
];

const CONDITION = { lastTransitionTime: "2030-01-01T00:00:00Z", reason: "Why", status: "True" };
const FLEET_STATUS: Slot[] = [
  [["status", "replicas"], count],
  [["status", "readyReplicas"], count],
  [
    ["status", "conditions"],
    listOf(["A", "B", "C"], (type) => item({ ...CONDITION, type }, { message: word }, ["message"])),
  ],
];

const template = {
  spec: {
    clusterName: "absent",
    bootstrap: { dataSecretName: "data" },
    infrastructureRef: { apiGroup: "infrastructure.cluster.x-k8s.io", kind: "Other", name: "vm" },
  },
};
const fleet = { apiVersion: "cluster.x-k8s.io/v1beta2", statusSlots: FLEET_STATUS };

export const SAMPLES: Sample[] = [
  {
    apiVersion: "v1",
    kind: "ConfigMap",
    plural: "configmaps",
    base: { data: { base: "kept" } },
    slots: [...METADATA, ...keysOf(["data"])],
  },
  {
    apiVersion: "v1",
    kind: "Secret",
    plural: "secrets",
    base: { type: "Opaque", data: { base: "AAAA" } },
    slots: [...METADATA, ...keysOf(["data"], fc.constantFrom("AAAA", "BBBB"))],
  },
  {
    ...fleet,
    kind: "MachineDeployment",
    plural: "machinedeployments",
    base: {
      spec: {
        clusterName: "absent",
        replicas: 2,
        selector: { matchLabels: { a: "one" } },
        template,
      },
    },
    slots: [...FLEET, [["spec", "paused"], fc.boolean()]],
  },
  {
    ...fleet,
    kind: "MachinePool",
    plural: "machinepools",
    base: { spec: { clusterName: "absent", replicas: 2, template } },
    slots: [...FLEET, [["spec", "failureDomains"], listOf(["1", "2", "3"], fc.constant)]],
  },
];
