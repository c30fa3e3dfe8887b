import type { ObjectReader } from "../../engine/pipeline.ts";
import { textAt } from "../../model/json/json-values.ts";
import { describeKey, type ObjectKey } from "../../model/object.ts";
import type { Problem } from "../../model/problem.ts";
import type { Rollout } from "./schema.ts";

const MAX_LOOKUPS = 20;

/** The fields of a pod's spec that name an object, by that object's kind. */
const KINDS = new Map([
  ...["configMap", "configMapRef", "configMapKeyRef"].map((field) => [field, "ConfigMap"] as const),
  ...["secret", "secretRef", "secretKeyRef"].map((field) => [field, "Secret"] as const),
]);

/** Slipway serves ConfigMaps and Secrets too, so one that is meant for the pods can end up here. */
export async function misplacedObjects(
  { metadata: { namespace = "" }, spec }: Rollout,
  objects: Pick<ObjectReader, "get">,
): Promise<Problem[]> {
  const keys = [...namedIn(spec.template.spec, namespace)];
  const distinct = [...new Map(keys.map((key) => [describeKey(key), key]))].slice(0, MAX_LOOKUPS);
  const stored = await Promise.all(distinct.map(([, key]) => objects.get(key)));
  return distinct
    .filter((_, index) => stored[index])
    .map(([name]) => ({
      path: ["spec", "template"],
      message: `its pods cannot see the ${name} that is stored in Slipway; create that in the workload cluster`,
    }));
}

function* namedIn(value: unknown, namespace: string): Iterable<ObjectKey> {
  if (typeof value !== "object" || value === null) return;
  for (const [field, inner] of Object.entries(value)) {
    const kind = KINDS.get(field);
    const name = textAt(inner, "name") ?? textAt(inner, "secretName");
    if (kind && name) yield { group: "", kind, namespace, name };
    else yield* namedIn(inner, namespace);
  }
}
