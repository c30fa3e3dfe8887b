import { z } from "zod";
import { isCorrelatedWith } from "../azure/correlation.ts";
import { groupIdOf, topLevelIdOf } from "../azure/resource-id.ts";
import { MalformedMessageError, parseMessage } from "../bus/messages.ts";
import type { ObjectKey } from "../objects/object.ts";
import type { ClaimStore, Holder } from "../store/claim-store.ts";

/** The queue that an Event Grid subscription delivers to. */
export const RESOURCE_EVENTS = "resource-events";

const CHANGES = [
  "Microsoft.Resources.ResourceWriteSuccess",
  "Microsoft.Resources.ResourceDeleteSuccess",
];

/** Event Grid's own schema has `eventType` and `eventTime`; CloudEvents, `type` and `time`. */
const event = z.object({
  eventType: z.string().optional(),
  type: z.string().optional(),
  eventTime: z.string().optional(),
  time: z.string().optional(),
  subject: z.string().optional(),
  data: z
    .object({ resourceUri: z.string().optional(), correlationId: z.string().optional() })
    .catch({}),
});

export interface DriftDependencies {
  claims: ClaimStore;
  /** Starts a full run, unless one that began after the change has seen it or will. */
  wakeFor(key: ObjectKey, changedAt: number): Promise<void>;
}

/** Reconciles the owners of the resources that someone else has written to or deleted. */
export async function receiveResourceEvents(
  dependencies: DriftDependencies,
  body: unknown,
): Promise<void> {
  for (const each of parseMessage(z.array(event), [body].flat())) {
    const type = each.eventType ?? each.type;
    if (type === undefined) throw new MalformedMessageError("an event needs eventType or type");
    if (!CHANGES.includes(type)) continue;
    const id = each.data.resourceUri ?? each.subject;
    if (id === undefined) throw new MalformedMessageError("an event needs a subject");

    const owner = await ownerOf(dependencies.claims, id);
    if (!owner || isCorrelatedWith(each.data.correlationId ?? "", owner.uid)) continue;
    const changedAt = Date.parse(each.eventTime ?? each.time ?? "");
    await dependencies.wakeFor(owner.key, Number.isNaN(changedAt) ? Infinity : changedAt);
  }
}

/** A rule or a route has its own id in an event, and its parent's claim. */
async function ownerOf(claims: ClaimStore, eventId: string): Promise<Holder | undefined> {
  // The tags API names a resource by a path below it.
  const id = eventId.replace(/\/providers\/Microsoft\.Resources\/tags\/default$/i, "");
  if (!/^\/subscriptions\/[^/]+\/resourceGroups\/[^/]+$/i.test(groupIdOf(id))) return undefined;
  for (const candidate of new Set([id, topLevelIdOf(id)])) {
    const claim = await claims.get({ id: candidate });
    if (claim) return claim.holder;
  }
  return undefined;
}
