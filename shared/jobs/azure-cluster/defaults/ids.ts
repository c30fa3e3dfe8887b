import { sameName } from "../../../azure/network/names.ts";

interface Identified {
  id?: string | undefined;
  name: string;
}

/** An id that Slipway resolved stays for as long as the name beside it does. */
export function keptId(
  { id, name }: Identified,
  previous: Identified | undefined,
): string | undefined {
  if (id !== undefined && !sameName(id, previous?.id)) return id;
  return sameName(name, previous?.name) ? previous?.id : undefined;
}
