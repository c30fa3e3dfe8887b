import { isJsonObject } from "../../../model/json/merge-patch.ts";
import type { Arm, ArmBody } from "../../client/arm.ts";

/** Azure as reads will show it once these resources, and so all references to them, have gone. */
export function withoutResources(arm: Arm, ids: readonly string[]): Arm {
  if (ids.length === 0) return arm;
  const gone = new Set(ids.map((id) => id.toLowerCase()));
  const isGone = (value: unknown): boolean => {
    if (!isJsonObject(value) || typeof value["id"] !== "string") return false;
    const parts = value["id"].toLowerCase().split("/");
    return parts.some((_, index) => gone.has(parts.slice(0, index + 1).join("/")));
  };
  const prune = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.filter((item) => !isGone(item)).map(prune);
    if (!isJsonObject(value)) return value;
    const fields = Object.entries(value).filter(([, field]) => !isGone(field));
    return Object.fromEntries(fields.map(([name, field]) => [name, prune(field)]));
  };
  return {
    budget: arm.budget,
    zones: arm.zones,
    lookups: arm.lookups,
    write: (request) => arm.write(request),
    poll: (operation) => arm.poll(operation),
    get: async (address) =>
      isGone(address) ? undefined : (prune(await arm.get(address)) as ArmBody | undefined),
    async *list(address) {
      for await (const body of arm.list(address)) if (!isGone(body)) yield prune(body) as ArmBody;
    },
  };
}
