import { groupNameOf, nameOf } from "../../azure/resource-id.ts";
import { entriesOf, type Entry, type Ledger } from "../../network/ledger.ts";
import { RESOURCE_TYPES, typeNamed } from "../../network/types/index.ts";
import { isSettled, relevantEntries } from "../../network/verdicts.ts";
import { CAPZ_NAMES } from "./capz-names.ts";

export interface ResourceStatus {
  type: string;
  name: string;
  resourceGroup: string;
  id: string;
  ownership: "Owned" | "Foreign";
  state: "Ready" | "Pending" | "Creating" | "Updating" | "Deleting" | "Failed";
  address?: string | undefined;
}

/** In CAPZ's shape. The run row has the copy that Slipway resumes from. */
export interface OperationState {
  type: string;
  serviceName: string;
  name: string;
  resourceGroup: string;
  data: string;
}

export function resourcesOf(ledger: Ledger): ResourceStatus[] {
  const order = ({ type }: Entry): number => RESOURCE_TYPES.indexOf(typeNamed(type));
  return relevantEntries(ledger)
    .toSorted((a, b) => order(a) - order(b))
    .map((entry) => ({
      type: entry.type,
      name: nameOf(entry.id),
      resourceGroup: groupNameOf(entry.id),
      id: entry.id,
      ownership: entry.standing === "foreign" || entry.external ? "Foreign" : "Owned",
      state: stateOf(entry),
      address: entry.facts?.address,
    }));
}

export function operationsOf(ledger: Ledger): OperationState[] {
  return entriesOf(ledger).flatMap(({ id, type, operation }) => {
    if (!operation) return [];
    const { method, url, header } = operation;
    return {
      type: method,
      serviceName: CAPZ_NAMES.get(typeNamed(type))?.service ?? type,
      name: nameOf(id),
      resourceGroup: groupNameOf(id),
      data: Buffer.from(JSON.stringify({ url, header })).toString("base64url"),
    };
  });
}

function stateOf(entry: Entry): ResourceStatus["state"] {
  if (isSettled(entry)) return "Ready";
  if (entry.operation && entry.activity) return entry.activity;
  if (entry.failure && entry.failure.reason !== "Throttled") return "Failed";
  return entry.wanted === undefined ? "Deleting" : "Pending";
}
