import { isImported } from "../../shared/model/annotations.ts";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { TOPOLOGY_OWNED } from "../../shared/model/cluster-api/labels.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { firstFew } from "../../shared/runtime/first-few.ts";
import { differingFields } from "./differences.ts";
import type { Graph } from "./graph.ts";
import { idOf, nameOf } from "./names.ts";
import { hasController } from "./membership.ts";
import type { Originals } from "./originals.ts";

/** Each stands for VMs, which the source would make again, or never know of. */
const MACHINE_KINDS = ["Machine", "MachinePool"];

/** What users write. The rest follows from these, or is each side's own business. */
const DECLARED =
  /^(Cluster|ClusterClass|AzureCluster|KubeadmControlPlane|Machine(Deployment|Pool|HealthCheck)|HelmChartProxy|Azure(ASO)?Managed\w+|\w+Template)$/;

/** Controllers fill these in, each side from what it sees in Azure. */
const REPORTED = /^spec\.(controlPlaneEndpoint|providerIDList)\b/;

/** How the source's picture of a cluster differs from Slipway's. */
export interface Divergence {
  /** What was copied, and has since been deleted at the source. */
  lost: string[];
  /** What either side has begun to delete. */
  going: string[];
  machines: string[];
  specs: string[];
}

export function divergenceOf(originals: Originals, inSlipway: Graph): Divergence {
  const theirs = new Map(originals.stored.map((each) => [idOf(each), each]));
  const ours = new Map([...inSlipway.own, ...inSlipway.shared].map((each) => [idOf(each), each]));
  const isMachine = ({ kind }: StoredObject): boolean => MACHINE_KINDS.includes(kind);
  const onlyHere = [...ours.values()].filter((each) => !theirs.has(idOf(each)));
  const onlyThere = [...theirs.values()].filter((each) => !ours.has(idOf(each)));
  const going = [...inSlipway.own, ...originals.stored].filter(
    (each) => each.metadata.deletionTimestamp && hasController(each),
  );
  const edited = [...theirs.values()].filter(isDeclared).flatMap((original) => {
    const [draft, live] = [originals.draftOf(original), ours.get(idOf(original))];
    const fields =
      draft && live ? differingFields(draft, live).filter((field) => !REPORTED.test(field)) : [];
    return fields.length > 0
      ? `${nameOf(original)} differs in ${firstFew(fields, 3).join(", ")}`
      : [];
  });
  const onOneSide = (counts: (object: StoredObject) => boolean): string[] => [
    ...onlyHere.filter(counts).map((each) => `${nameOf(each)} is only in Slipway`),
    ...onlyThere.filter(counts).map((each) => `${nameOf(each)} is only at the source`),
  ];
  const lost = inSlipway.own.filter((each) => isImported(each) && onlyHere.includes(each));
  return {
    lost: lost.map((each) => `${nameOf(each)} has gone from the source`),
    going: going.map((each) => `${nameOf(each)} is being deleted`),
    machines: onOneSide(isMachine),
    specs: [...edited, ...onOneSide((each) => isDeclared(each) && !isMachine(each))],
  };
}

function isDeclared(object: StoredObject): boolean {
  const isRendered = TOPOLOGY_OWNED in (object.metadata.labels ?? {}) && !isCluster(object);
  return DECLARED.test(object.kind) && !isRendered;
}
