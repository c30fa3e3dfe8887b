import type { NetworkCheckpoint } from "../../azure/network/checkpoint.ts";
import type { GatewayLayout } from "./layout.ts";
import type { MachineIdentity } from "./machine-identity.ts";
import type { PlanInput } from "./plan.ts";
import type { NetworkResult } from "./result.ts";

/** The checkpoint of an Infrastructure's runs. This is a stored format: add fields, never change them. */
export interface InfrastructureCheckpoint extends NetworkCheckpoint {
  /** The input of the latest plan. */
  site?: PlanInput | undefined;
  /** NAT gateways as they were built, which must be deleted before their names are used again. */
  outdatedGateways?: GatewayLayout[] | undefined;
  identity?: MachineIdentity | undefined;
  /** A digest of the supplied state that the entries were last planned with. */
  restoredFrom?: string | undefined;
  /** Set once a deletion has claimed the resources of an unfinished restore. */
  inherited?: boolean | undefined;
  /** Set from a migration until a restore. It keeps the status from before the claims were released. */
  migrated?: { result: NetworkResult | undefined } | undefined;
}
