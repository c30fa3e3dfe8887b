import { readFile } from "node:fs/promises";
import { parseAllDocuments } from "yaml";
import type { Manifest } from "../../../shared/model/object.ts";

export const HASH_LABEL = "rollouts-pod-template-hash";

interface Metadata {
  name: string;
  uid: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

interface PodSpec {
  containers: { image: string }[];
}

export interface Pod {
  metadata: Metadata;
  spec: PodSpec;
  status: { conditions?: { type: string; status: string }[] };
}

export interface ReplicaSet {
  metadata: Metadata;
  spec: { replicas: number; template: { spec: PodSpec } };
}

export interface Service {
  metadata: Metadata;
  spec: { selector: Record<string, string> };
}

interface Backend {
  name: string;
  weight?: number;
}

export interface Route {
  metadata: Metadata;
  spec: { to: Backend; alternateBackends?: Backend[] };
}

/** The main one first. OpenShift takes an omitted weight for 100. */
export function backendsOf({ spec }: Route) {
  return [spec.to, ...(spec.alternateBackends ?? [])].map(({ name, weight = 100 }) => ({
    name,
    weight,
  }));
}

/** The percentage that is not the main backend's. */
export function canaryWeightOf(route: Route) {
  const weights = backendsOf(route).map(({ weight }) => weight);
  const total = weights.reduce((sum, weight) => sum + weight);
  return (100 * (total - weights[0]!)) / total;
}

/** The tag of its image. */
export function versionOf({ containers }: PodSpec) {
  return containers[0]!.image.split(":")[1] ?? "latest";
}

export async function readManifests(path: string, namespace = ""): Promise<Manifest[]> {
  const text = (await readFile(path, "utf8")).replaceAll("${NAMESPACE}", namespace);
  return parseAllDocuments(text).map((document) => document.toJS());
}
