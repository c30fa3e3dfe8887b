import { CLOUDS } from "../../azure/client/clouds.ts";
import { resolveIdentity } from "../../azure/identity/resolve.ts";
import type { NetworkUser } from "../../azure/identity/required-actions.ts";
import { azureClusterKind, identityKey } from "./kind.ts";
import { clusterOf, isObserved } from "./source.ts";

export const azureClusterUser: NetworkUser = {
  kind: azureClusterKind,
  credentialsKey: (object) => identityKey(clusterOf(object)),
  onlyReads: isObserved,

  async access(object, objects) {
    const cluster = clusterOf(object);
    const { metadata, spec } = cluster;
    return {
      principal: await resolveIdentity(objects, identityKey(cluster), metadata.namespace ?? ""),
      cloud: CLOUDS[spec.azureEnvironment],
      subscription: spec.subscriptionID,
      group: spec.resourceGroup,
    };
  },
};
