import type { Entry } from "../../../azure/reconcile/ledger/entry.ts";
import { entriesOf, type Ledger } from "../../../azure/reconcile/ledger/ledger.ts";
import type { ResourceType } from "../../../azure/types/resource-type.ts";
import type { Placement } from "./placement.ts";
import type { SizeFacts } from "./plan/input.ts";

/** This is a stored format: add fields, never change them. */
export interface MachineCheckpoint {
  ledger: Ledger;
  /** Fixed once the VM's create has been sent. */
  placement?: Placement | undefined;
  size?: SizeFacts | undefined;
  sshPort?: number | undefined;
  /** A digest of the identities and role that the VM was last allowed. */
  allowedRights?: string | undefined;
  /** Its Cluster is to be orphaned. */
  orphans?: boolean | undefined;
  /** CAPZ made its resources. */
  isImported?: boolean | undefined;
  /** The deletion of an imported machine has claimed what there is to delete. */
  isClaimed?: boolean | undefined;
}

export function entriesOfType(ledger: Ledger, { name }: ResourceType): Entry[] {
  return entriesOf(ledger).filter(({ type }) => type === name);
}
