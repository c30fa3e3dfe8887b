import { sameName } from "../../../azure/network/names.ts";
import type { Identified } from "../resource-ids.ts";

/** Keeps an id that Slipway filled in, until the resource's name changes. */
export function keptId(
  { id, name }: Identified,
  previous: Identified | undefined,
): string | undefined {
  if (id !== undefined && !sameName(id, previous?.id)) return id;
  return sameName(name, previous?.name) ? previous?.id : undefined;
}
