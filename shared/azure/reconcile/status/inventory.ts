import { z } from "zod";
import { groupNameOf, nameOf } from "../../client/resource-id.ts";
import type { Entry, Ledger } from "../ledger/ledger.ts";
import { RESOURCE_TYPES, typeNamed } from "../../types/index.ts";
import { isSettled, relevantEntries } from "./resource-conditions.ts";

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

const resource = z.looseObject({
  type: z.string().describe("The type of resource."),
  name: z.string().describe("Its name."),
  resourceGroup: z.string().describe("Its resource group."),
  id: z.string().describe("Its Azure id."),
  ownership: z.string().describe("Owned, or Foreign for one that Slipway never deletes."),
  state: z.string().describe("Ready, Pending, Creating, Updating, Deleting or Failed."),
  address: z.string().optional().describe("Its address or ranges."),
  creation: z
    .string()
    .optional()
    .describe("NotStarted or Failed, while its fields can still change."),
});

export const networkStatus = z
  .looseObject({
    vnetOwned: z.boolean().optional().describe("Whether the VNet is this cluster's own."),
    resources: z.array(resource).describe("Every Azure resource of the network."),
  })
  .optional()
  .describe("What exists in Azure. Only Slipway writes it.");

export function resourcesOf(ledger: Ledger): ResourceStatus[] {
  const order = ({ type }: Entry): number => RESOURCE_TYPES.indexOf(typeNamed(type));
  return relevantEntries(ledger)
    .toSorted((a, b) => order(a) - order(b))
    .map(resourceStatusOf);
}

export function resourceStatusOf(entry: Entry): ResourceStatus {
  return {
    type: entry.type,
    name: nameOf(entry.id),
    resourceGroup: groupNameOf(entry.id),
    id: entry.id,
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
