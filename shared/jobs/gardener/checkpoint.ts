import type { NetworkCheckpoint } from "../../azure/network/checkpoint.ts";
import type { GatewayLayout } from "./layout.ts";
import type { MachineIdentity } from "./machine-identity.ts";
import type { Site } from "./plan.ts";
import type { Result } from "./result.ts";

/** The checkpoint of an Infrastructure's runs. This is a stored format: add fields, never change them. */
export interface InfrastructureCheckpoint extends NetworkCheckpoint {
  /** What the ledger's entries were last planned from. */
  site?: Site | undefined;
  /** NAT gateways as they were built, which must be deleted before their names are used again. */
  outdatedGateways?: GatewayLayout[] | undefined;
  identity?: MachineIdentity | undefined;
  /** A digest of the supplied state that the entries were last planned with. */
  restoredFrom?: string | undefined;
  /** The deletion has claimed what an unfinished restore had left, and must not do so twice. */
  inherited?: boolean | undefined;
  /** Set from a migration until a restore, with how things stood before the claims were released. */
  migrated?: { result: Result | undefined } | undefined;
}
