import { withCapzTags } from "../../../azure/network/capz-tags.ts";
import {
  ACCEPT_CORRECTIONS,
  CorrectionGate,
  describeWithheld,
} from "../../../azure/network/corrections.ts";
import type { Ledger } from "../../../azure/reconcile/ledger/ledger.ts";
import type { ResourcePlan } from "../../../azure/reconcile/plan.ts";
import { virtualNetwork } from "../../../azure/types/virtual-network.ts";
import { isImported, listedIn, type ListOf } from "../../../model/annotations.ts";
import { ADOPT_RESOURCES } from "../../../model/cluster-api/aks.ts";
import { capzTagsIn } from "../../../model/import/capz-tags.ts";
import type { Manifest } from "../../../model/object.ts";
import type { AksObjects } from "../declared.ts";

export const RESOURCE_IDS: ListOf = {
  item: /^\/subscriptions\/[^/]+\/resourceGroups\/\S+$/i,
  expected: "the ARM ids of resources that the cluster's objects declare",
};

/** Lowercased. */
export function adoptedIds(controlPlane: Manifest | undefined): Set<string> {
  return new Set(listedIn(controlPlane?.metadata.annotations?.[ADOPT_RESOURCES]?.toLowerCase()));
}

/** Otherwise whoever may use an identity could have any network that it reaches changed or deleted. */
export function privilegeToAdopt(controlPlane: Manifest, previous?: Manifest): string | undefined {
  const before = adoptedIds(previous);
  if ([...adoptedIds(controlPlane)].every((id) => before.has(id))) return undefined;
  return `${ADOPT_RESOURCES} lets Slipway change and delete resources that lack the cluster's tag, so adding to it`;
}

/** The plan, less the tags that CAPZ never gave an imported cluster's VNet. */
export function withImportedTags(
  plan: ResourcePlan,
  objects: AksObjects,
  ledger: Ledger,
): ResourcePlan {
  const { cluster, controlPlane } = objects;
  if (!isImported(controlPlane)) return plan;
  const applied = capzTagsIn(controlPlane.metadata.annotations);
  const accepted = new Set(listedIn(cluster.metadata.annotations?.[ACCEPT_CORRECTIONS]));
  const gate = new CorrectionGate(ledger, accepted);
  const resources = plan.resources.map((each) =>
    each.type.name === virtualNetwork.name ? withCapzTags(each, applied, gate) : each,
  );
  return {
    ...plan,
    resources,
    withheld: describeWithheld(gate.withheld, "the Cluster"),
    replan: (later) => withImportedTags(plan, objects, later),
  };
}
