import type { Entry } from "../ledger/entry.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { isSettled, relevantEntries } from "./resource-conditions.ts";
import type { TypeList } from "../type-list.ts";
import { namesOf } from "./list-names.ts";

export interface ResourceStatus {
  type: string;
  name: string;
  resourceGroup: string;
  id: string;
  ownership: "Owned" | "Foreign";
  state: "Ready" | "Pending" | "Creating" | "Updating" | "Deleting" | "Failed";
  address?: string | undefined;
  /** Absent once the resource exists, and while a write for it may be on its way. */
  creation?: "NotStarted" | "Failed" | undefined;
}

export function resourcesOf(ledger: Ledger, types: TypeList): ResourceStatus[] {
  return types.sort(relevantEntries(ledger)).map(resourceStatusOf);
}

export function resourceStatusOf(entry: Entry): ResourceStatus {
  return {
    ...namesOf(entry),
    ownership: entry.standing === "foreign" || entry.external ? "Foreign" : "Owned",
    state: stateOf(entry),
    address: entry.facts?.address,
    creation: creationOf(entry),
  };
}

/** A resource that someone has deleted still counts as created: it is about to be made again. */
function creationOf(entry: Entry): ResourceStatus["creation"] {
  const { agreed, operation, unanswered, made, activity, failure } = entry;
  if (agreed !== undefined || operation || unanswered) return undefined;
  if (!made) return "NotStarted";
  return activity === "Creating" && failure && failure.reason !== "Throttled"
    ? "Failed"
    : undefined;
}

function stateOf(entry: Entry): ResourceStatus["state"] {
  if (isSettled(entry)) return "Ready";
  if (entry.operation && entry.activity) return entry.activity;
  if (entry.failure && entry.failure.reason !== "Throttled") return "Failed";
  if (entry.unconfirmed?.severity === "Error") return "Failed";
  return entry.wanted === undefined ? "Deleting" : "Pending";
}
