import { network } from "./fixture.ts";

/** The writes that the recorded networks still need, sorted. Every other network needs none. */
export const REMAINING_WRITES = [
  "PUT half-built-node-subnet",
  "PUT pip-unanswered-apiserver",
  "PUT pip-unanswered-node-natgw",
  "PUT unanswered-controlplane-nsg",
  "PUT unanswered-controlplane-subnet",
  "PUT unanswered-node-natgw",
  "PUT unanswered-node-nsg",
  "PUT unanswered-node-routetable",
  "PUT unanswered-node-subnet",
  "PUT unanswered-public-lb",
].sort();

export const BEING_BUILT = ["half-built", "unanswered"].map(network);
export const BEING_DELETED = ["half-deleted", "group-deleting"].map(network);
