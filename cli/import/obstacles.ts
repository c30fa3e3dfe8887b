import { obstacles } from "../../shared/model/import/findings.ts";
import { isAksControlPlane, isAksInfrastructure } from "../../shared/model/cluster-api/aks.ts";
import { controlPlaneKey, infrastructureKey } from "../../shared/model/cluster-api/cluster.ts";
import { describeKey, keyOf, sameKey, type ObjectKey } from "../../shared/model/object.ts";
import { idOf, nameOf } from "./names.ts";
import { clientSecretOf } from "./identities.ts";
import { hasController } from "./membership.ts";
import { isStorable, type Originals } from "./originals.ts";
import { classKeyOf } from "./uses.ts";

/** Why Slipway cannot run a cluster. `kept` are the ids of the objects that need no copy. */
export function obstaclesTo(originals: Originals, kept: ReadonlySet<string>): string[] {
  const basic = [...basicObstacles(originals)];
  // The areas' rules and admission would only say the same in more words.
  if (basic.length > 0) return basic;
  const known = obstacles(originals.withoutIdentities(kept));
  if (known.length > 0) return known;
  const copied = originals.stored.filter((each) => !kept.has(idOf(each)));
  const secrets = copied.flatMap((each) => clientSecretOf(each) ?? []);
  return [
    ...secrets.flatMap((key) => missing(originals, key)),
    ...copied.flatMap((each) => originals.problemsOf(each)),
  ];
}

function* basicObstacles(originals: Originals): Iterable<string> {
  const { cluster, objects } = originals.source;
  if (cluster.metadata.deletionTimestamp) yield "it is being deleted";
  const [infrastructure, controlPlane] = [infrastructureKey(cluster), controlPlaneKey(cluster)];
  if (infrastructure?.kind !== "AzureCluster" && !isAksInfrastructure(infrastructure)) {
    yield `its infrastructure is ${infrastructure?.kind ?? "not set"}, and Slipway runs AzureCluster and AKS`;
    return;
  }
  if (
    controlPlane &&
    controlPlane.kind !== "KubeadmControlPlane" &&
    !isAksControlPlane(controlPlane)
  ) {
    yield `its control plane is ${controlPlane.kind}, and Slipway runs KubeadmControlPlane and AKS`;
    return;
  }
  for (const key of [infrastructure, controlPlane, classKeyOf(cluster)])
    if (key) yield* missing(originals, key);
  const unknown = objects.filter(
    (each) => hasController(each) && !isStorable(each) && !originals.isShared(each),
  );
  // AKS pools have no Machines, and a scale set's are named with their pool.
  for (const each of unknown.filter(({ kind }) => kind !== "AzureMachinePoolMachine")) {
    yield `${nameOf(each)} is of a kind that Slipway does not run`;
  }
}

function missing({ source }: Originals, key: ObjectKey): string[] {
  const exists = source.objects.some((each) => sameKey(keyOf(each), key));
  return exists ? [] : [`${describeKey(key)} does not exist at the source`];
}
