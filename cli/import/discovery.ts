import pLimit from "p-limit";
import { kinds } from "../../shared/kinds.ts";
import { groupBy } from "../../shared/model/group-by.ts";
import type { Transport } from "../client/transport.ts";
import { CliError } from "../errors.ts";

export const AT_ONCE = 8;

/** A kind that an API serves. */
export interface ServedKind {
  group: string;
  kind: string;
  plural: string;
  /** The one to read comes first. */
  versions: readonly string[];
}

interface ApiGroup {
  name: string;
  /** The preferred one first. */
  versions: { version: string }[];
}

interface ApiResource {
  name: string;
  kind: string;
  namespaced: boolean;
  verbs: string[];
}

const CORE_KINDS = kinds.filter(({ group, namespaced }) => group === "" && namespaced);

/** The kinds in Slipway that a cluster's objects can be of. */
export const SLIPWAY_KINDS: readonly ServedKind[] = [
  ...CORE_KINDS.filter(({ kind }) => kind === "Secret" || kind === "ConfigMap"),
  ...kinds.filter(({ group }) => isClusterApiGroup(group)),
];

/** Those of clusterctl and its operator describe the installed providers, and no cluster. */
export function isClusterApiGroup(group: string): boolean {
  return /(^|\.)cluster\.x-k8s\.io$/.test(group) && !/^(clusterctl|operator|runtime)\./.test(group);
}

export function isAsoGroup(group: string): boolean {
  return group.endsWith(".azure.com");
}

/** The kinds at a management cluster that a cluster's objects can be of. */
export async function discoverKinds(send: Transport, server: string): Promise<ServedKind[]> {
  const { groups } = (await send("GET", "/apis")).body as { groups: ApiGroup[] };
  if (!groups.some(({ name }) => name === "cluster.x-k8s.io")) {
    throw new CliError(`${server} does not serve cluster.x-k8s.io, so it is no management cluster`);
  }
  const served = groups
    .filter(({ name }) => isClusterApiGroup(name) || isAsoGroup(name))
    .flatMap(({ name, versions }) => versions.map(({ version }) => ({ group: name, version })));
  const found = await pLimit(AT_ONCE).map(served, async ({ group, version }) => {
    const { body } = await send("GET", `/apis/${group}/${version}`);
    return (body as { resources: ApiResource[] }).resources
      .filter(
        ({ name, namespaced, verbs }) =>
          !name.includes("/") && namespaced && verbs.includes("list"),
      )
      .map(({ name: plural, kind }) => ({ group, kind, plural, version }));
  });
  const byKind = groupBy(found.flat(), ({ group, kind }) => `${kind}.${group}`);
  const discovered = [...byKind.values()].flatMap((all) =>
    all.slice(0, 1).map(({ group, kind, plural }) => {
      const versions = all.map(({ version }) => version);
      return { group, kind, plural, versions: bestFirst(group, kind, versions) };
    }),
  );
  return [...SLIPWAY_KINDS.filter(({ group }) => group === ""), ...discovered];
}

/**
 * A write in one of ASO's public versions changes the version of ARM's API that it uses for the
 * object, and a write in a storage version does not. Other kinds are read as Slipway can store them.
 */
function bestFirst(group: string, kind: string, versions: string[]): string[] {
  const row = kinds.find((each) => each.group === group && each.kind === kind);
  const isGood = (version: string): boolean =>
    isAsoGroup(group) ? version.endsWith("storage") : row?.versions.includes(version) === true;
  return [...versions.filter(isGood), ...versions.filter((version) => !isGood(version))];
}
