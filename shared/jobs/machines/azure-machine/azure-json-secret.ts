import { resolveIdentity } from "../../../azure/identity/resolve.ts";
import type { AzureContext } from "../../../azure/reconcile/scope.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { CLONED_FROM_NAME, CLUSTER_NAME } from "../../../model/cluster-api/labels.ts";
import { describeKey, keyOf, type StoredObject } from "../../../model/object.ts";
import { retryOnConflict } from "../../../store/errors.ts";
import { identityKeyOf } from "./azure-cluster.ts";
import { renderAzureJson, sharesClientSecret } from "./azure-json.ts";
import type { VmIdentity } from "./checks/identities.ts";
import type { MachineInput } from "./plan/input.ts";

const KEYS = ["azure.json", "control-plane-azure.json", "worker-node-azure.json"];

/**
 * Writes the Secret `T-azure-json`, for the template that the run's AzureMachine was cloned from, or
 * for the AzureMachine itself. A Secret that a user supplied is left alone.
 */
export async function ensureAzureJson(
  context: AzureContext,
  cluster: StoredObject,
  input: MachineInput,
  identities: VmIdentity[],
): Promise<void> {
  const { object, objects } = context;
  const { spec, network, clusterName } = input;
  const { namespace = "", annotations } = object.metadata;
  const template = annotations?.[CLONED_FROM_NAME];
  const key = {
    group: "",
    kind: "Secret",
    namespace,
    name: `${template ?? input.name}-azure-json`,
  };
  const principal = await resolveIdentity(objects, identityKeyOf(network), namespace);
  const content = Buffer.from(renderAzureJson(spec, network, principal, identities)).toString(
    "base64",
  );
  const owner = template ? cluster : object;
  const {
    apiVersion,
    kind,
    metadata: { name, uid },
  } = owner;

  await retryOnConflict(async () => {
    const live = await objects.get(key);
    if (live && !isOurs(live, clusterName)) return;
    const metadata = {
      ...live?.metadata,
      name: key.name,
      namespace,
      // The second label is CAPZ's mark on a Secret that it generated.
      labels: { ...live?.metadata.labels, [CLUSTER_NAME]: clusterName, [clusterName]: "owned" },
      ownerReferences: [{ apiVersion, kind, name, uid }],
    };
    const data = Object.fromEntries(KEYS.map((each) => [each, content]));
    await context.saveCheckpoint();
    const stored = await objects.apply({ apiVersion: "v1", kind: "Secret", metadata, data }, live);
    if (stored === live || !sharesClientSecret(spec, principal.type)) return;
    const message = `${describeKey(key)} holds the client secret of ${describeKey(identityKeyOf(network))}, which goes onto each VM; use identity: UserAssigned instead`;
    context.record({ type: "Warning", reason: "ClientSecretOnVM", message });
  });
}

/** Throws Blocked for another Cluster's Secret, which would point this cluster's nodes at its network. */
function isOurs(secret: StoredObject, clusterName: string): boolean {
  const { labels = {} } = secret.metadata;
  const other = labels[CLUSTER_NAME];
  if (labels[clusterName] === "owned") return true;
  if (!other || labels[other] !== "owned") return false;
  const message = `${describeKey(keyOf(secret))} was made for Cluster ${other}; give each Cluster an AzureMachineTemplate of its own`;
  throw new Blocked("TemplateInUse", message, { retries: true });
}
