import { apiVersionOf, findKind, versionOf, type Kind } from "../kind.ts";
import type { JsonObject } from "../json/merge-patch.ts";
import { groupOf } from "../object.ts";
import type { Problem } from "../problem.ts";
import { intendedKind, isProviderGroup, providerKind } from "../provider-kinds.ts";
import { isWorkloadKind } from "../workload-kinds.ts";
import { anyOf, closest, quote, REQUIRED, typeOf } from "./wording.ts";

export interface IdentifiedKind {
  /** Known even under a wrong apiVersion, so that the other fields can still be checked. */
  kind: Kind | undefined;
  problems: Problem[];
}

/** Finds the kind that a document's apiVersion and kind name: in the table, or a provider's. */
export function identify(
  kinds: readonly Kind[],
  { apiVersion, kind: name }: JsonObject,
): IdentifiedKind {
  const sameName = kinds.filter((candidate) => candidate.kind === name);
  // Cluster API and Gardener both have a Cluster. Where the group does not tell, the first is meant.
  const inGroup = sameName.find(
    ({ group }) => group === (typeof apiVersion === "string" && groupOf(apiVersion)),
  );
  const named = inGroup ? [inGroup] : sameName.slice(0, 1);
  const served = named.find((kind) => apiVersionsOf(kind).some((known) => known === apiVersion));
  if (served) return { kind: served, problems: [] };
  const isReserved = named.some((kind) => !kind.sharesName);
  if (!isReserved && typeof apiVersion === "string" && typeof name === "string") {
    if (isProviderGroup(groupOf(apiVersion))) return identifyProviderKind(kinds, apiVersion, name);
  }

  const problems: Problem[] = [];
  if (typeof apiVersion !== "string") {
    problems.push(notText("apiVersion", apiVersion));
  } else if (named.length > 0) {
    const choices = anyOf(named.flatMap(apiVersionsOf).map(quote));
    const message = `${String(name)} is not served in ${quote(apiVersion)}; use ${choices}`;
    problems.push({ path: ["apiVersion"], message });
  }
  if (typeof name !== "string") {
    problems.push(notText("kind", name));
  } else if (named.length === 0) {
    problems.push(unknownKind(kinds, String(apiVersion), name));
  }
  return { kind: named[0], problems };
}

function identifyProviderKind(
  kinds: readonly Kind[],
  apiVersion: string,
  name: string,
): IdentifiedKind {
  const type = { group: groupOf(apiVersion), kind: name };
  const kind = providerKind(kinds, { ...type, version: versionOf(apiVersion) });
  if (kind) return { kind, problems: [] };

  const atAnotherVersion = findKind(kinds, type);
  if (atAnotherVersion) {
    const message = `${quote(apiVersion)} must end in a version, such as v1beta1`;
    return { kind: atAnotherVersion, problems: [{ path: ["apiVersion"], message }] };
  }
  const meant = intendedKind(kinds, name);
  const advice = meant
    ? `did you mean "${meant}"?`
    : "a kind is a capital and up to 62 more letters and digits";
  const message = `unknown kind ${quote(name)}; ${advice}`;
  return { kind: undefined, problems: [{ path: ["kind"], message }] };
}

function apiVersionsOf(kind: Kind): string[] {
  return kind.versions.map((version) => apiVersionOf(kind, version));
}

function notText(field: string, value: unknown): Problem {
  const message = value === undefined ? REQUIRED : `must be a string, not ${typeOf(value)}`;
  return { path: [field], message };
}

function unknownKind(kinds: readonly Kind[], apiVersion: string, name: string): Problem {
  if (isWorkloadKind(apiVersion, name)) {
    const message = `unknown kind ${quote(name)}; it belongs in the workload cluster, not in Slipway`;
    return { path: ["kind"], message };
  }
  const names = [...new Set(kinds.map(({ kind }) => kind))];
  const meant = closest(name, names);
  const advice = meant ? `did you mean "${meant}"?` : `remove it, or use ${anyOf(names)}`;
  return { path: ["kind"], message: `unknown kind ${quote(name)}; ${advice}` };
}
