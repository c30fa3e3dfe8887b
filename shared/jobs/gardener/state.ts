import { z } from "zod";
import { sameId } from "../../azure/client/resource-id.ts";
import { Blocked } from "../../engine/blocked.ts";
import { entriesOf, type Ledger } from "../../azure/reconcile/ledger/ledger.ts";
import type { ResourcePlan } from "../../azure/reconcile/plan.ts";
import { listNames } from "../../azure/reconcile/status/list-names.ts";
import { isAsStored, valueAt } from "../../model/json/json-values.ts";
import { isJsonObject } from "../../model/json/merge-patch.ts";
import type { Manifest } from "../../model/object.ts";
import { formatPath } from "../../model/problem.ts";
import { digest } from "../../store/keys.ts";
import { PROVIDER_API } from "./schema.ts";
import { NETWORK_TYPES } from "../../azure/network/types.ts";

const KIND = "InfrastructureState";
const MAX_QUOTED = 300;

const stateSchema = z.strictObject({
  apiVersion: z.literal(PROVIDER_API),
  kind: z.literal(KIND),
  data: z.record(z.string(), z.string()).nullish(),
  managedItems: z
    .array(z.strictObject({ kind: z.string(), id: z.string() }))
    .max(200)
    .nullish(),
});

export type State = z.infer<typeof stateSchema>;

/** Gardener's state: the resources that the shoot owns, including any whose write got no reply. */
export function stateOf(ledger: Ledger): State {
  const managedItems = NETWORK_TYPES.sort(entriesOf(ledger))
    .filter(({ made, handedOver }) => made === true || handedOver === true)
    .map(({ type, id }) => ({ kind: type, id }));
  // Gardener skips the deletion of a shoot's network unless it finds this mark.
  const data: State["data"] = managedItems.length > 0 ? { resources_exist: "true" } : {};
  return { apiVersion: PROVIDER_API, kind: KIND, data, managedItems };
}

export function stateDigest(object: Manifest): string {
  return digest(JSON.stringify(valueAt(object, "status.state") ?? null));
}

/** Whether the object's state is just what the ledger would write. */
export function hasOwnState(object: Manifest, ledger: Ledger): boolean {
  return isAsStored(stateOf(ledger), valueAt(object, "status.state"));
}

/**
 * The plan, with the resources that `status.state` lists marked as this shoot's. State is user
 * input, so it may list only what the plan would create anyway. Throws Blocked if it is unusable.
 */
export function withRestoredState(plan: ResourcePlan, object: Manifest): ResourcePlan {
  const items = managedItemsOf(object);
  const listed = items.map(({ kind, id }) =>
    plan.resources.find(
      (resource) =>
        !resource.external && sameId(resource.id, id) && sameId(resource.type.name, kind),
    ),
  );
  const unplanned = items.filter((_, index) => !listed[index]).map(({ id }) => quote(id));
  if (unplanned.length > 0) {
    throw refusal(
      "StateForeign",
      `status.state lists what this spec would not make: ${listNames(unplanned)}; check the namespace, the Secret's subscription and the spec, or take those out of managedItems`,
    );
  }
  const resources = plan.resources.map((resource) =>
    listed.includes(resource) ? { ...resource, handedOver: true } : resource,
  );
  return { ...plan, resources };
}

/** Throws Blocked if the object's state cannot be read. */
export function managedItemsOf(object: Manifest): NonNullable<State["managedItems"]> {
  return parseState(valueAt(object, "status.state")).managedItems ?? [];
}

function parseState(state: unknown): State {
  if (state === undefined || state === null) {
    const message = "there is no status.state to restore; supply it, or remove the annotation";
    throw refusal("StateMissing", message);
  }
  const { apiVersion, kind, encoding, terraform } = isJsonObject(state) ? state : {};
  if (encoding !== undefined || terraform !== undefined) {
    const message =
      "status.state was written by Gardener's Terraformer, and Slipway does not read that; have Gardener reconcile the shoot with its flow reconciler, and export it again";
    throw refusal("StateFromTerraform", message);
  }
  if (typeof apiVersion === "string" && typeof kind === "string") {
    if (apiVersion !== PROVIDER_API || kind !== KIND) {
      const message = `status.state is a ${quote(kind)} of ${quote(apiVersion)}; it must be an ${KIND} of ${PROVIDER_API}`;
      throw refusal("StateForeign", message);
    }
  }
  const parsed = stateSchema.safeParse(state);
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0] ?? { path: [], message: "is not valid" };
  const steps = path.map((step) => (typeof step === "number" ? step : String(step)));
  const fault = `${formatPath(["status", "state", ...steps])}: ${message}`.slice(0, MAX_QUOTED);
  throw refusal("StateCorrupt", `${fault}; export it again`);
}

/** Retries on a timer, because a corrected `status.state` does not wake the object. */
function refusal(reason: string, message: string): Blocked {
  return new Blocked(reason, message, { retries: true });
}

function quote(text: string): string {
  return JSON.stringify(text.slice(0, MAX_QUOTED));
}
