import type { Arm } from "./arm.ts";
import type { Cloud } from "./clouds.ts";
import type { Principal } from "../identity/resolve.ts";

export interface Access {
  principal: Principal;
  cloud: Cloud;
  subscription: string;
  /** The uid of the object on whose behalf the calls are made. */
  uid: string;
  signal: AbortSignal;
}

/** Connects to Azure. Phases depend only on this interface, so the table of kinds loads no SDK. */
export interface Azure {
  /** The client id of the app's own managed identity, if it has one. */
  readonly ownClientId?: string | undefined;
  connect(access: Access): Arm;
  /** For a service other than ARM. Throws ArmError if signing in fails. */
  tokenFor(access: Pick<Access, "principal" | "cloud" | "signal">, scope: string): Promise<string>;
}
