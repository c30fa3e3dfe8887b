import { apiVersionOf } from "../../shared/model/kind.ts";
import type { ObjectKey } from "../../shared/model/object.ts";
import type { Plan } from "../../shared/model/preview.ts";
import { kindOf } from "../apply/standalone.ts";
import { requireRoute, type Server } from "../backup/server.ts";

/** What the objects' next runs would do. With `resumed` or `unpaused`, as if nothing held them back. */
export async function planStored(
  server: Server,
  keys: ObjectKey[],
  { timeout, ...asIf }: { timeout: number; resumed?: boolean; unpaused?: boolean },
): Promise<Plan> {
  const items = keys.map((key) => {
    const { kind, namespace, name } = key;
    return { apiVersion: apiVersionOf(kindOf(key)), kind, metadata: { namespace, name } };
  });
  const request = server.send("POST", "/plan/stored", { items, ...asIf }, { timeout });
  return (await requireRoute(request, "plan without files")).body as Plan;
}
