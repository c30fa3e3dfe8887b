import { groupIdOf } from "../../../azure/client/resource-id.ts";
import type { RequiredAction } from "../../../azure/identity/access-check.ts";
import { credentialsKey, resolveCredentials } from "../../../azure/identity/credentials.ts";
import {
  manageActions,
  readAction,
  type AzureUser,
  type Survey,
} from "../../../azure/identity/required-actions.ts";
import { entryOf, newLedger, type Ledger } from "../../../azure/reconcile/ledger/ledger.ts";
import type { PlannedResource } from "../../../azure/reconcile/plan.ts";
import { surveyed } from "../../../azure/reconcile/preview/read.ts";
import { managedCluster } from "../../../azure/types/managed-cluster.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { AKS_GROUP, AKS_KINDS } from "../../../model/cluster-api/aks.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import type { StoredObject } from "../../../model/object.ts";
import { apiOf } from "../apis.ts";
import { readEnrolled } from "../preview/members.ts";
import { AKS_TYPES } from "../types.ts";
import type { AksCheckpoint } from "./checkpoint.ts";
import { isObserved } from "./gate.ts";
import { readInputs } from "./inputs.ts";
import { planFor } from "./plan.ts";

/** The action that Azure checks on a resource of each type when a written body names it. */
const RIGHTS_TO_REFER = {
  "Microsoft.Network/virtualNetworks/subnets": "join",
  "Microsoft.Network/publicIPAddresses": "join",
  "Microsoft.Network/publicIPPrefixes": "join",
  "Microsoft.ManagedIdentity/userAssignedIdentities": "assign",
};

/** An ARM id as a value or a key in JSON. */
const QUOTED_ID = /(?<=")\/subscriptions\/[^"\\]+(?=")/gi;

/** For doctor: who builds the AKS clusters of each API, and what that takes. */
export function aksUsers(objects: ObjectReader): AzureUser[] {
  return Object.values(AKS_KINDS).map(({ controlPlane }) => ({
    kind: { group: AKS_GROUP, kind: controlPlane },
    appliesTo: (object) => isEnrolled(object) && !object.metadata.deletionTimestamp,
    credentialsKey: (object) => credentialsKey(apiOf(object).accessOf(object).credentials),
    access: (object, cached, checkpoint, survey) =>
      accessOf(object, { ...objects, ...cached }, checkpoint as AksCheckpoint | undefined, survey),
  }));
}

async function accessOf(
  object: StoredObject,
  objects: ObjectReader,
  checkpoint: AksCheckpoint = { azure: newLedger() },
  survey?: Survey,
): ReturnType<AzureUser["access"]> {
  const { credentials, cloud, subscriptionId } = apiOf(object).accessOf(object);
  const resolved = await resolveCredentials(objects, credentials, object.metadata.namespace ?? "");
  const subscription = subscriptionId ?? resolved.subscriptionId ?? "";
  const signIn = { principal: resolved.principal, cloud, subscription };
  const inputs = await (survey
    ? readEnrolled(survey.cluster, objects)
    : readInputs(object, objects));
  const observes = !survey && (await isObserved({ object, objects }, inputs.cluster));
  const { plan } = planFor(inputs, subscription, checkpoint);
  const found = await survey?.read(signIn, (arm) =>
    surveyed({ types: AKS_TYPES, ledger: checkpoint.azure, arm }, plan, object.metadata.uid),
  );
  const ledger = found ?? checkpoint.azure;
  const needs = plan.resources.flatMap((resource) =>
    observes
      ? [{ action: readAction(resource.type.name), scope: groupIdOf(resource.id) }]
      : [...actionsFor(resource, ledger), ...credentialActions(resource, ledger)],
  );
  return { ...signIn, needs };
}

function actionsFor(resource: PlannedResource, ledger: Ledger): RequiredAction[] {
  const { id, type, external, held, desired } = resource;
  if (external || held || entryOf(ledger, id)?.standing === "foreign") {
    return [{ action: readAction(type.name), scope: id }];
  }
  const references = JSON.stringify(desired).match(QUOTED_ID) ?? [];
  return [
    ...manageActions(type.name).map((action) => ({ action, scope: groupIdOf(id) })),
    ...references.flatMap(actionToReferTo),
  ];
}

function actionToReferTo(id: string): RequiredAction[] {
  const [provider = "", ...path] = id.toLowerCase().split("/providers/")[1]?.split("/") ?? [];
  const type = [provider, ...path.filter((_, index) => index % 2 === 0)].join("/");
  return Object.entries(RIGHTS_TO_REFER)
    .filter(([name]) => name.toLowerCase() === type)
    .map(([name, verb]) => ({ action: `${name}/${verb}/action`, scope: id }));
}

/** As in a run, the cluster in Azure decides. The manifest stands in until that has been read. */
function credentialActions(
  { id, type, desired }: PlannedResource,
  ledger: Ledger,
): RequiredAction[] {
  if (type.name !== managedCluster.name) return [];
  const { hasLocalAccounts, usesEntraId } =
    entryOf(ledger, id)?.facts ?? type.facts?.(desired) ?? {};
  const actions = [
    ...(hasLocalAccounts ? ["listClusterAdminCredential"] : []),
    ...(usesEntraId || !hasLocalAccounts ? ["listClusterUserCredential"] : []),
  ];
  return actions.map((name) => ({ action: `${type.name}/${name}/action`, scope: groupIdOf(id) }));
}
