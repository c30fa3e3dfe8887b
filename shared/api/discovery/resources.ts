import { apiVersionOf, type Kind } from "../../model/kind.ts";
import { actionsOf } from "../action-call.ts";
import { definitionKind } from "../definitions/kind.ts";
import { eventKind } from "../events/event.ts";
import { REVIEW_KINDS } from "../reviews/kinds.ts";

/** The kinds that are served at one version of one group. */
export interface GroupVersion {
  group: string;
  version: string;
  apiVersion: string;
  /** Such as `/api/v1`. */
  root: string;
  kinds: Kind[];
}

const READ_VERBS = ["get", "list", "watch"];
const ALL_VERBS = ["create", "delete", "get", "list", "patch", "update", "watch"];
const SUBRESOURCE_VERBS = ["get", "patch", "update"];

export function rootOf({ group }: Kind, version: string): string {
  return group ? `/apis/${group}/${version}` : `/api/${version}`;
}

/** In the order of the table, which makes a group's first version its preferred one. */
export function groupVersionsOf(kinds: readonly Kind[]): GroupVersion[] {
  const found = new Map<string, GroupVersion>();
  for (const kind of [...kinds, eventKind, definitionKind, ...REVIEW_KINDS]) {
    for (const version of kind.versions) {
      const root = rootOf(kind, version);
      const apiVersion = apiVersionOf(kind, version);
      const served = found.get(root) ?? { group: kind.group, version, apiVersion, root, kinds: [] };
      served.kinds.push(kind);
      found.set(root, served);
    }
  }
  return [...found.values()];
}

export function isWritable(kind: Kind): boolean {
  return kind !== eventKind && kind.readOnly === undefined;
}

/** A review is a question, which is posted and answered but never stored. */
export function isReview(kind: Kind): boolean {
  return REVIEW_KINDS.includes(kind);
}

/** As upstream, where `kubectl get cluster-api` lists the objects of every provider. */
export function categoriesOf({ group, plural }: Kind): string[] | undefined {
  // k9s gives a name that two kinds share to either, at random, but none to a kind in its own category.
  if (plural === "clusters" && !isClusterApi(group)) return ["k9s"];
  return isClusterApi(group) ? ["cluster-api"] : undefined;
}

function isClusterApi(group: string): boolean {
  return `.${group}`.endsWith(".cluster.x-k8s.io");
}

export function apiGroup(name: string, served: readonly GroupVersion[]): object {
  const versions = served
    .filter(({ group }) => group === name)
    .map(({ apiVersion, version }) => ({ groupVersion: apiVersion, version }));
  return { name, versions, preferredVersion: versions[0] };
}

export function apiResourceList({ apiVersion, kinds }: GroupVersion): object {
  const resources = kinds.flatMap(resourcesOf);
  return { kind: "APIResourceList", apiVersion: "v1", groupVersion: apiVersion, resources };
}

function verbsOf(kind: Kind): string[] {
  if (isReview(kind)) return ["create"];
  return isWritable(kind) ? ALL_VERBS : READ_VERBS;
}

function resourcesOf(kind: Kind): object[] {
  const { plural, namespaced, shortNames } = kind;
  const singularName = kind.kind.toLowerCase();
  const verbs = verbsOf(kind);
  const categories = categoriesOf(kind);
  const subresource = { singularName: "", namespaced, verbs: SUBRESOURCE_VERBS };
  const status = { name: `${plural}/status`, ...subresource, kind: kind.kind };
  const scale = {
    name: `${plural}/scale`,
    ...subresource,
    group: "autoscaling",
    version: "v1",
    kind: "Scale",
  };
  return [
    { name: plural, singularName, namespaced, kind: kind.kind, verbs, shortNames, categories },
    ...(kind.status ? [status] : []),
    ...(kind.scale ? [scale] : []),
    ...actionsOf(kind).map(([action]) => ({
      name: `${plural}/${action}`,
      ...subresource,
      kind: kind.kind,
      verbs: ["create"],
    })),
  ];
}
