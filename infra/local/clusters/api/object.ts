export type Json = Record<string, unknown>;

export interface Metadata {
  name: string;
  namespace?: string;
  generateName?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: {
    apiVersion: string;
    kind: string;
    name: string;
    uid: string;
    controller?: boolean;
  }[];
}

export interface KubeObject extends Json {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}

export function isJson(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value at a dotted path, such as `spec.nodeName`. */
export function valueAt(root: unknown, path: string): unknown {
  return path.split(".").reduce((value, step) => (isJson(value) ? value[step] : undefined), root);
}

/** A scalar as text, and "" for anything else. */
export function textAt(root: unknown, path: string): string {
  const value = valueAt(root, path);
  const isScalar =
    typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  return isScalar ? String(value) : "";
}

export function mapAt(root: unknown, path: string): Json {
  const value = valueAt(root, path);
  return isJson(value) ? value : {};
}

/** The maps in a list. Anything else in it is left out. */
export function listAt<T = Json>(root: unknown, path: string): T[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? (value.filter(isJson) as T[]) : [];
}

export function conditionOf(object: unknown, type: string): Condition | undefined {
  return listAt<Condition>(object, "status.conditions").find((each) => each.type === type);
}

export function isReady(object: unknown): boolean {
  return conditionOf(object, "Ready")?.status === "True";
}
