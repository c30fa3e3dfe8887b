import { mergePatch } from "../../../shared/model/json/merge-patch.ts";

// What Cluster API's and CAPZ's controllers do about a pause, written from their source.

export const PAUSED = "cluster.x-k8s.io/paused";
export const POLICY = "serviceoperator.azure.com/reconcile-policy";
export const BLOCK_MOVE = "clusterctl.cluster.x-k8s.io/block-move";
const PRE_PAUSE = "sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy";
const CLUSTER_NAME = "cluster.x-k8s.io/cluster-name";
const REPORTS_PAUSE = /^(Cluster|KubeadmCon(trolPlane|fig)|Machine(Deployment|Set|Pool)?)$/;
const BLOCKS_MOVE = /^Azure(Cluster|Managed(ControlPlane|MachinePool)|ASOManaged\w+)$/;

export type Held = ReturnType<typeof JSON.parse>;

export function isAso(object: Held): boolean {
  return object.apiVersion.includes(".azure.com/");
}

export function hasController(object: Held): boolean {
  const isPassive = /(Template|Class|Identity|ChartProxy|ResourceSet)$/.test(object.kind);
  return object.apiVersion.includes("cluster.x-k8s.io/") && !isPassive;
}

export function clusterOf(object: Held, all: Held[]): Held {
  const { namespace, labels, ownerReferences = [] } = object.metadata;
  if (object.kind === "Cluster") return object;
  const near = all.filter(({ metadata }) => metadata.namespace === namespace);
  const name = labels?.[CLUSTER_NAME];
  if (name) return near.find(({ kind, metadata }) => kind === "Cluster" && metadata.name === name);
  const owner = near.find(({ metadata }) => metadata.uid === ownerReferences[0]?.uid);
  return owner && clusterOf(owner, all);
}

function isPaused(object: Held, all: Held[]) {
  return (
    Boolean(clusterOf(object, all)?.spec.paused) || PAUSED in (object.metadata.annotations ?? {})
  );
}

/** The objects of a cluster for which the source could write to Azure now. */
export function activeAtSource(all: Held[], cluster: string): string[] {
  return all
    .filter((each) => clusterOf(each, all)?.metadata.name === cluster)
    .filter((each) =>
      isAso(each)
        ? each.metadata.annotations?.[POLICY] !== "skip"
        : hasController(each) && !isPaused(each, all),
    )
    .map(({ kind, metadata }) => `${kind} ${metadata.name}`);
}

/** The merge patches of one reconcile of each object. One with a status has nothing else. */
export function reactionsTo(all: Held[]): [object: Held, patch: Held][] {
  return all.flatMap((object) =>
    [...reconcile(object, all)]
      .filter((patch) => JSON.stringify(mergePatch(object, patch)) !== JSON.stringify(object))
      .map((patch): [Held, Held] => [object, patch]),
  );
}

function* reconcile(object: Held, all: Held[]): Iterable<Held> {
  const { annotations = {}, finalizers = [], ownerReferences = [] } = object.metadata;
  const annotate = (changes: object) => ({ metadata: { annotations: changes } });
  if (isAso(object)) {
    const controller = ownerReferences.find((each: Held) => each.controller);
    const owner = all.find(({ metadata }) => metadata.uid === controller?.uid);
    if (!owner) return;
    if (isPaused(owner, all) && !(PRE_PAUSE in annotations)) {
      yield annotate({ [POLICY]: "skip", [PRE_PAUSE]: annotations[POLICY] ?? "" });
    } else if (!isPaused(owner, all) && PRE_PAUSE in annotations) {
      yield annotate({ [POLICY]: annotations[PRE_PAUSE] || null, [PRE_PAUSE]: null });
    }
  }
  if (!hasController(object)) return;
  const paused = isPaused(object, all);
  if (BLOCKS_MOVE.test(object.kind)) yield annotate({ [BLOCK_MOVE]: paused ? null : "true" });
  // It adds its finalizer before it looks at the pause.
  if (object.kind === "Machine" && finalizers.length === 0 && !object.metadata.deletionTimestamp) {
    yield { metadata: { finalizers: ["machine.cluster.x-k8s.io"] } };
  }
  if (!REPORTS_PAUSE.test(object.kind) || !object.apiVersion.endsWith("v1beta2")) return;
  const conditions: Held[] = object.status?.conditions ?? [];
  const [status, reason] = paused ? ["True", "Paused"] : ["False", "NotPaused"];
  if (conditions.some((each) => each.type === "Paused" && each.status === status)) return;
  const condition = {
    type: "Paused",
    status,
    reason,
    message: "",
    lastTransitionTime: "2025-06-02T09:00:00Z",
  };
  yield {
    status: { conditions: [...conditions.filter(({ type }) => type !== "Paused"), condition] },
  };
}
