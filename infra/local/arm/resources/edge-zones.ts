import { badRequest, gatewayError } from "../errors.ts";
import type { Envelope, Root } from "../state/model.ts";
import { same } from "../state/resource-id.ts";
import { typeNamed } from "../types/catalog.ts";
import type { ResourceType } from "../types/resource-type.ts";

type EdgeZone = Envelope["extendedLocation"];

export function acceptEdgeZone(
  id: string,
  type: ResourceType,
  wanted: EdgeZone,
  previous: Root | undefined,
): EdgeZone {
  if (wanted && !type.inEdgeZones) {
    throw badRequest("ExtendedLocationNotSupported", `${id} cannot be in an edge zone.`);
  }
  if (wanted && !(wanted.name && same(wanted.type, "EdgeZone"))) {
    const message = `The extendedLocation of ${id} needs a name, and the type EdgeZone.`;
    throw gatewayError(400, "InvalidExtendedLocation", message);
  }
  if (previous && !same(previous.envelope.extendedLocation?.name, wanted?.name)) {
    const message = `${id} cannot move into, out of or between edge zones.`;
    throw gatewayError(409, "InvalidResourceExtendedLocation", message);
  }
  return wanted && { name: wanted.name, type: "EdgeZone" };
}

/** A regional type, such as a security group, can be used from its region's edge zones. */
export function canReach(user: Root, target: Root): boolean {
  if (!typeNamed(target.type)?.inEdgeZones) return true;
  return same(user.envelope.extendedLocation?.name, target.envelope.extendedLocation?.name);
}
