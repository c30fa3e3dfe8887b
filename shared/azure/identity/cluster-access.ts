import { controlPlaneKey, infrastructureKey } from "../../model/cluster-api/cluster.ts";
import type { Cluster } from "../../model/cluster-api/cluster.ts";
import { failed, type Check } from "../../model/doctor-check.ts";
import { describeKey, keyOf, type StoredObject } from "../../model/object.ts";
import type { Store } from "../../store/store.ts";
import { ArmError } from "../client/arm-error.ts";
import type { Azure } from "../client/azure.ts";
import { checkAccess } from "./access-check.ts";
import { checkpointOf, problemWith } from "./required-access.ts";
import type { AzureUser, Survey } from "./required-actions.ts";

interface Surroundings {
  store: Store;
  azure: Azure;
  users: readonly AzureUser[];
  signal: AbortSignal;
}

/** Whether one Cluster could sign in and do all its work, if it were not observe-only. It only reads. */
export async function checkClusterAccess(
  surroundings: Surroundings,
  named: { namespace: string; name: string },
): Promise<Check[]> {
  const { store, users } = surroundings;
  const key = { group: "cluster.x-k8s.io", kind: "Cluster", ...named };
  const cluster = (await store.objects.get(key)) as Cluster | undefined;
  if (!cluster) return [failed(describeKey(key), "does not exist", "Check its name.")];

  const checks: Check[] = [];
  for (const part of [infrastructureKey(cluster), controlPlaneKey(cluster)]) {
    const user = users.find(({ kind }) => kind.kind === part?.kind && kind.group === part.group);
    const object = user && part && (await store.objects.get(part));
    if (object) checks.push(await checkObject(surroundings, cluster, user, object));
  }
  if (checks.length > 0) return checks;
  const fix = "Store the AzureCluster or the AKS control plane that it refers to.";
  return [failed(describeKey(key), "has nothing that signs in to Azure", fix)];
}

async function checkObject(
  { store, azure, signal }: Surroundings,
  cluster: Cluster,
  user: AzureUser,
  object: StoredObject,
): Promise<Check> {
  const survey: Survey = {
    cluster,
    read: (signIn, work) =>
      work(azure.connect({ ...signIn, uid: object.metadata.uid, signal })).catch(ignoreRefusal),
  };
  try {
    const name = describeKey(user.credentialsKey(object));
    const checkpoint = await checkpointOf(store, object);
    const required = await user.access(object, store.objects, checkpoint, survey);
    return await checkAccess(azure, { ...required, name }, signal);
  } catch (error) {
    return problemWith(describeKey(keyOf(object)), error);
  }
}

/** The check that follows finds the cause of a refusal, and its fix. */
function ignoreRefusal(error: unknown): undefined {
  const causes = ["SignInFailed", "AuthorizationFailed"];
  if (error instanceof ArmError && causes.includes(error.fault.code)) return undefined;
  throw error;
}
