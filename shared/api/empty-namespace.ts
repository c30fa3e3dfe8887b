import type { Kind } from "../model/kind.ts";
import type { StoredObject } from "../model/object.ts";
import { kindsInUse } from "./provided-kinds.ts";
import type { Call } from "./routes/route.ts";
import { StatusError } from "./status.ts";
import { quote } from "../model/admission/wording.ts";

const MAX_NAMED = 5;

/**
 * In Kubernetes a Namespace takes its contents with it, which here would be whole networks.
 * Leaving them behind would surprise as much, so a Namespace can be deleted only once all that is
 * in it has gone, or is going.
 */
export async function requireEmptyNamespace(call: Call, namespace: string): Promise<void> {
  const kinds = await kindsInUse(call);
  const samples = await Promise.all(
    kinds.filter((kind) => kind.namespaced).map((kind) => firstRemaining(call, kind, namespace)),
  );
  const names = samples.flatMap((object) =>
    object ? `${object.kind} ${object.metadata.name}` : [],
  );
  if (names.length === 0) return;
  const examples = names.slice(0, MAX_NAMED).join(", ");
  throw new StatusError(
    "Conflict",
    `namespace ${quote(namespace)} still holds objects, such as ${examples}; delete them first`,
  );
}

async function firstRemaining(
  { controlPlane }: Call,
  { group, kind }: Kind,
  namespace: string,
): Promise<StoredObject | undefined> {
  let from: string | undefined;
  do {
    const { items, next } = await controlPlane.list({ group, kind, namespace, limit: 20, from });
    const staying = items.find(({ metadata }) => !metadata.deletionTimestamp);
    if (staying) return staying;
    from = next;
  } while (from !== undefined);
  return undefined;
}
