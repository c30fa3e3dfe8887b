// The ledger's fields for ownership and deletion. This is a stored format: add fields, never change them.
declare module "./ledger.ts" {
  interface Entry {
    /** Azure's reply said that our create made it, and gave no GUID. The first read supplies that. */
    justCreated?: boolean | undefined;
    /** For a child with no tags: the ranges or address in a create that may be unanswered. */
    sentAddress?: string | undefined;
    /** Azure took our create as an update of someone else's, which has our owner tag for now. */
    overwritten?: boolean | undefined;
    /** The cluster's cloud provider made it, and it was claimed only to be deleted. */
    leftover?: boolean | undefined;
    /** On a group that is being deleted: since when its listing has lacked a resource of ours. */
    listingLagsSince?: number | undefined;
  }

  interface Ledger {
    /** The deletion's latest check found no machines in the network. */
    vacated?: boolean | undefined;
  }
}

export type { Entry, Ledger } from "./ledger.ts";
