import { kinds } from "../../shared/kinds.ts";
import type { Condition } from "../../shared/model/condition.ts";
import type { StoredObject } from "../../shared/model/object.ts";

export const CREATED = "2030-01-01T00:00:00Z";

export function kindNamed(name: string) {
  return kinds.find(({ kind }) => kind === name)!;
}

export function condition(type: string, fields: Partial<Condition> = {}): Condition {
  const status = fields.reason ? "False" : "True";
  return {
    type,
    status,
    reason: "",
    observedGeneration: 1,
    lastTransitionTime: CREATED,
    ...fields,
  };
}

export function storedObject(kind: string, fields: object = {}, metadata = {}): StoredObject {
  return {
    apiVersion: "v1",
    kind,
    metadata: {
      name: "demo",
      namespace: "default",
      uid: "1",
      generation: 1,
      resourceVersion: "1",
      creationTimestamp: CREATED,
      ...metadata,
    },
    ...fields,
  };
}

export function clusterWith(...conditions: Condition[]) {
  return storedObject("AzureCluster", { status: { conditions } });
}
