import { Blocked } from "../../engine/blocked.ts";
import { entriesOf, entryOf, type Ledger } from "../../azure/reconcile/ledger/ledger.ts";
import type { ResourcePlan } from "../../azure/reconcile/plan.ts";
import type { Manifest } from "../../model/object.ts";
import { operationOf } from "./annotations.ts";
import { planNetwork, type PlanInput } from "./plan.ts";
import { managedItemsOf, withRestoredState } from "./state.ts";

export interface Planned {
  plan: ResourcePlan;
  /** A warning, if the supplied state was passed over. */
  ignored?: string;
}

/**
 * The plan, with any restored state applied. Unusable state throws Blocked, unless the object
 * already owns its network: an export applied again carries old state, and the ledger is newer.
 */
export function planFor(object: Manifest, input: PlanInput, ledger: Ledger): Planned {
  const plan = planNetwork(input);
  if (operationOf(object) !== "restore") return { plan };
  try {
    return { plan: withRestoredState(plan, object) };
  } catch (error) {
    if (!(error instanceof Blocked) || !ownsNetwork(ledger)) throw error;
    const resources = plan.resources.map((resource) =>
      entryOf(ledger, resource.id)?.handedOver ? { ...resource, handedOver: true } : resource,
    );
    const ignored = `the supplied status.state is ignored (${error.reason}), as this object already holds its network; remove the restore annotation and the status from the manifest`;
    return { plan: { ...plan, resources }, ignored };
  }
}

/** Whether a restore may have resources left to claim, judged without reading the Secret. */
export function mayInherit(object: Manifest, ledger: Ledger): boolean {
  if (operationOf(object) !== "restore") return false;
  return ownsNetwork(ledger) || (unlessBlocked(() => managedItemsOf(object)) ?? []).length > 0;
}

/** Undefined if the supplied state is unusable. */
export function unlessBlocked<T>(useState: () => T): T | undefined {
  try {
    return useState();
  } catch (error) {
    if (error instanceof Blocked) return undefined;
    throw error;
  }
}

function ownsNetwork(ledger: Ledger): boolean {
  return entriesOf(ledger).some(({ claimed, made }) => claimed === "owner" && made);
}
