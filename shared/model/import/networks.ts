import { withAnnotation } from "../annotations.ts";
import { MANAGED_BY } from "../cluster-api/labels.ts";
import { textAt, valueAt } from "../json/json-values.ts";
import { mergePatch } from "../json/merge-patch.ts";
import { describeKey, keyOf, type Manifest, type StoredObject } from "../object.ts";
import { isSkipped } from "./aso.ts";
import { CAPZ_TAGS } from "./capz-tags.ts";
import { textInSecret } from "./identities.ts";
import type { ImportRules, SourceCluster } from "./rules.ts";

/** Where CAPZ noted a resource group's tags before it made groups through ASO. */
const OLD_GROUP_TAGS = `${CAPZ_TAGS}-rg`;

export const networkRules: ImportRules = {
  copy(copy, _original, source) {
    if (copy.kind !== "AzureCluster") return copy;
    // CAPZ keeps there what it has read from Azure.
    const spec = mergePatch(copy["spec"], { networkSpec: { vnet: { tags: null } } });
    return withCapzRecords({ ...copy, spec }, source);
  },
  obstacles: (source) =>
    azureClustersOf(source)
      .filter(({ metadata }) => MANAGED_BY in (metadata.annotations ?? {}))
      .map(
        (each) =>
          `${describeKey(keyOf(each))} is annotated ${MANAGED_BY}, so another controller than CAPZ keeps its network`,
      ),
  unsettled: (source) => azureClustersOf(source).flatMap(unreadiness),
  notes: (source) => (azureClustersOf(source).length > 0 ? lastingSubnets(source) : []),
};

/**
 * For an AzureCluster or an AzureManagedControlPlane. It gets what CAPZ has noted on objects that
 * stay behind: the tags last applied, and the subscription, which may have come from CAPZ's settings.
 */
export function withCapzRecords(copy: Manifest, { cluster, objects }: SourceCluster): Manifest {
  const named = (kind: string, name: string): StoredObject | undefined =>
    objects.find((each) => each.kind === kind && each.metadata.name === name);
  const credential = named("Secret", `${cluster.metadata.name}-aso-secret`);
  const subscriptionID =
    textAt(copy, "spec.subscriptionID") || textInSecret(credential, "AZURE_SUBSCRIPTION_ID");
  const filled = {
    ...copy,
    spec: mergePatch(copy["spec"], subscriptionID ? { subscriptionID } : {}),
  };
  const tags = objects
    .filter(({ kind }) => kind === "ResourceGroup")
    .map(({ metadata }) => metadata.annotations?.[CAPZ_TAGS])
    .concat(copy.metadata.annotations?.[OLD_GROUP_TAGS])
    .find(Boolean);
  return tags ? withAnnotation(filled, CAPZ_TAGS, tags) : filled;
}

/** For an object of CAPZ's that stands for Azure resources. */
export function unreadiness(object: StoredObject): string[] {
  const isReady = ["status.ready", "status.initialization.provisioned"].some(
    (path) => valueAt(object, path) === true,
  );
  return isReady ? [] : [`${describeKey(keyOf(object))} is not ready`];
}

/** A subnet has no tags, so in a brought VNet nothing in Azure shows whose it is. */
function lastingSubnets({ objects }: SourceCluster): string[] {
  if (!objects.some((each) => each.kind === "VirtualNetwork" && isSkipped(each))) return [];
  return objects
    .filter((each) => each.kind === "VirtualNetworksSubnet" && !isSkipped(each))
    .map(
      (each) =>
        `CAPZ made subnet ${textAt(each, "spec.azureName")} in a VNet that is not the cluster's; Slipway uses it, and never changes or deletes it`,
    );
}

function azureClustersOf({ objects }: SourceCluster): StoredObject[] {
  return objects.filter(({ kind }) => kind === "AzureCluster");
}
