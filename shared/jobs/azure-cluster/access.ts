import { CLOUDS } from "../../azure/client/clouds.ts";
import { groupId } from "../../azure/client/resource-id.ts";
import type { RequiredAction } from "../../azure/identity/access-check.ts";
import { resolveIdentity } from "../../azure/identity/resolve.ts";
import { networkActions, type AzureUser } from "../../azure/identity/required-actions.ts";
import { NETWORK_TYPES } from "../../azure/network/types.ts";
import { newLedger } from "../../azure/reconcile/ledger/ledger.ts";
import { surveyed } from "../../azure/reconcile/preview/read.ts";
import type { StoredObject } from "../../model/object.ts";
import type { ClusterCheckpoint } from "./checkpoint.ts";
import { azureClusterKind, identityKey } from "./kind.ts";
import { ownerFrom } from "./owner.ts";
import { clusterOf, isObserved, planFor } from "./source.ts";

/** `moreActions` gives those for what other objects build with its credentials, such as machines. */
export function azureClusterUser(
  moreActions: (object: StoredObject) => Promise<RequiredAction[]>,
): AzureUser {
  return {
    kind: azureClusterKind,
    credentialsKey: (object) => identityKey(clusterOf(object)),

    async access(object, objects, saved, survey) {
      const cluster = clusterOf(object);
      const { metadata, spec } = cluster;
      const checkpoint = saved as ClusterCheckpoint | undefined;
      const signIn = {
        principal: await resolveIdentity(objects, identityKey(cluster), metadata.namespace ?? ""),
        cloud: CLOUDS[spec.azureEnvironment],
        subscription: spec.subscriptionID,
      };
      const found = await survey?.read(signIn, (arm) => {
        const ledger = checkpoint?.network ?? newLedger();
        // Zones have no bearing on rights.
        const plan = planFor(object, ownerFrom(survey.cluster), [], ledger);
        return surveyed({ types: NETWORK_TYPES, ledger, arm }, plan, metadata.uid);
      });
      const group = groupId(spec.subscriptionID.toLowerCase(), spec.resourceGroup);
      const network = networkActions(found ? { network: found } : checkpoint, group);
      const needs = [...network, ...(await moreActions(object))];
      const onlyReads = !survey && isObserved(object, checkpoint?.owner);
      return { ...signIn, needs: onlyReads ? needs.filter(isRead) : needs };
    },
  };
}

function isRead({ action }: RequiredAction): boolean {
  return action.endsWith("/read");
}
