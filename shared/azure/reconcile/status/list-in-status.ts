import pLimit, { type LimitFunction } from "p-limit";
import type { AzureContext, Scope } from "../scope.ts";
import { resourceStatusOf, type ResourceStatus } from "./inventory.ts";
import { entriesOf, type Ledger } from "../ledger/ledger.ts";
import type { Entry } from "../ledger/entry.ts";
import type { StoredObject } from "../../../model/object.ts";

/** The field of a status that has the list of resources. */
type Field = "network" | "aks";
type Status = Partial<Record<Field, { resources?: ResourceStatus[] }>>;

interface Listing {
  /** The lowercased ids that the stored status lists as this object's. */
  ids: Set<string>;
  /** Entries of one round take turns: their writes would conflict, and one may cover the next. */
  inTurn: LimitFunction;
}

/** For each phase under way. */
const listings = new WeakMap<AzureContext, Listing>();

/**
 * Lists a resource in the object's status before it is made or adopted, so that admission refuses
 * later edits of its name and location. One write covers all resources of its type. The run's
 * report then removes the resources that were not made after all.
 */
export function listingIn(field: Field): (scope: Scope, entry: Entry) => Promise<void> {
  return (scope, entry) => listInStatus(field, scope, entry);
}

async function listInStatus(field: Field, { context, ledger }: Scope, entry: Entry): Promise<void> {
  const listing = listings.get(context) ?? {
    ids: ownedIn(field, context.object),
    inTurn: pLimit(1),
  };
  listings.set(context, listing);
  await listing.inTurn(async () => {
    if (listing.ids.has(entry.id.toLowerCase())) return;
    const batch = entriesOf(ledger).filter(
      (other) => other === entry || (other.type === entry.type && mayBeMade(other)),
    );
    await context.updateStatus((object) => withListed(field, statusOf(object), ledger, batch));
    for (const { id } of batch) listing.ids.add(id.toLowerCase());
  });
}

function mayBeMade({ wanted, external, standing }: Entry): boolean {
  return wanted !== undefined && !external && standing !== "foreign";
}

/** Foreign resources that the run has found are listed too, since ours may refer to them. */
function withListed(field: Field, status: Status, ledger: Ledger, batch: Entry[]): Status {
  const listed = status[field]?.resources ?? [];
  const byId = new Map(listed.map((resource) => [resource.id.toLowerCase(), resource]));
  const add = (entry: Entry, ownership: ResourceStatus["ownership"]): void => {
    const id = entry.id.toLowerCase();
    // Admission copies addresses into the spec, which must not change under the run.
    const resource = byId.get(id) ?? { ...resourceStatusOf(entry), address: undefined };
    byId.set(id, { ...resource, ownership, creation: undefined });
  };
  for (const entry of entriesOf(ledger)) {
    if (entry.standing === "foreign" && entry.usable) add(entry, "Foreign");
  }
  for (const entry of batch) add(entry, "Owned");
  return { ...status, [field]: { ...status[field], resources: [...byId.values()] } };
}

function ownedIn(field: Field, object: StoredObject): Set<string> {
  const resources = statusOf(object)[field]?.resources ?? [];
  const owned = resources.filter(({ ownership, creation }) => ownership === "Owned" && !creation);
  return new Set(owned.map(({ id }) => id.toLowerCase()));
}

function statusOf(object: StoredObject): Status {
  return object["status"] ?? {};
}
