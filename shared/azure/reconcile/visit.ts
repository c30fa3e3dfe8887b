import type { Arm } from "../client/arm.ts";
import type { Azure } from "../client/azure.ts";
import type { PhaseContext } from "../../engine/pipeline.ts";
import type { ClaimStore } from "../../store/claim-store.ts";
import type { Ledger } from "./ledger/ledger.ts";

export type Claims = Pick<ClaimStore, keyof ClaimStore>;

export interface NetworkServices {
  azure: Azure;
  claims: Claims;
}

/** A job's checkpoint holds its ledger under this name. */
export interface NetworkCheckpoint {
  network: Ledger;
  /** The Cluster that the object belongs to, where it has one. */
  owner?: { skipsMachineCheck?: boolean } | undefined;
}

export type NetworkContext<Checkpoint = NetworkCheckpoint> = PhaseContext<
  NetworkServices,
  Checkpoint
>;

/** One phase's work on one network. */
export interface Visit {
  context: NetworkContext;
  ledger: Ledger;
  arm: Arm;
}
