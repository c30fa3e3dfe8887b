import type { Ledger } from "../reconcile/ledger/ledger.ts";

/** The stored state of a job that builds a network. */
export interface NetworkCheckpoint {
  network: Ledger;
  /** The Cluster that the object belongs to, where it has one. */
  owner?: { skipsMachineCheck?: boolean } | undefined;
}
