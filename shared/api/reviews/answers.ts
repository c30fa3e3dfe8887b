import { groupBy } from "../../model/group-by.ts";
import type { Caller } from "../auth/caller.ts";
import type { NonResourceAttributes, ResourceAttributes } from "./kinds.ts";
import type { PathPermission, Permissions, ResourcePermission } from "./permissions.ts";

export interface Access {
  allowed: boolean;
  reason?: string;
}

const NOT_SERVED: Access = { allowed: false, reason: "Slipway serves no such request" };

/** A `*` asks for all that is served, and within a namespace for all that is served there. */
export function resourceAccess(
  caller: Caller,
  { resources }: Permissions,
  asked: ResourceAttributes,
): Access {
  const { namespace, subresource } = asked;
  const resource = subresource ? `${asked.resource}/${subresource}` : asked.resource;
  const meant = resources.filter(
    (each) =>
      matches(asked.verb, each.verb) &&
      matches(asked.group, each.group) &&
      matches(asked.version || "*", each.version) &&
      matches(resource, each.resource),
  );
  const inNamespace = meant.filter(({ namespaced }) => namespaced);
  const judged = namespace && inNamespace.length > 0 ? inNamespace : meant;
  return accessFrom(judged.map((each) => resourceRefusal(caller, each, namespace)));
}

export function pathAccess(
  caller: Caller,
  { paths }: Permissions,
  { verb, path }: NonResourceAttributes,
): Access {
  const covers = (pattern: string): boolean =>
    pattern.endsWith("*") ? path.startsWith(pattern.slice(0, -1)) : matches(path, pattern);
  const method = verb === "head" ? "get" : verb;
  const meant = paths.filter((each) => matches(method, each.verb) && covers(each.path));
  return accessFrom(meant.map((each) => pathRefusal(caller, each)));
}

/** The status of a SelfSubjectRulesReview. */
export function rulesFor(
  caller: Caller,
  { resources, paths }: Permissions,
  namespace: string,
): object {
  const allowed = resources.filter((each) => !resourceRefusal(caller, each, namespace));
  const open = paths.filter((each) => !pathRefusal(caller, each));
  const resourceRules = [...groupBy(allowed, ({ group }) => group)].flatMap(([group, inGroup]) =>
    [...groupBy(inGroup, ({ resource }) => resource)].map(([resource, same]) => {
      return { verbs: verbsIn(same), apiGroups: [group], resources: [resource] };
    }),
  );
  const nonResourceRules = [...groupBy(open, ({ path }) => path)].map(([path, same]) => {
    return { verbs: verbsIn(same), nonResourceURLs: [path] };
  });
  return { resourceRules, nonResourceRules, incomplete: false };
}

function resourceRefusal(
  caller: Caller,
  { role, namespaced }: ResourcePermission,
  namespace: string,
): string | undefined {
  return role === "any" ? undefined : caller.refusal(role, namespaced ? namespace : "");
}

function pathRefusal(caller: Caller, { role, itemRole }: PathPermission): string | undefined {
  if (role !== "any") return caller.refusal(role, "");
  if (!itemRole || caller.isSomewhere(itemRole)) return undefined;
  return `this takes the ${itemRole} role, which ${caller.name} does not have in any namespace`;
}

function accessFrom(refusals: (string | undefined)[]): Access {
  if (refusals.length === 0) return NOT_SERVED;
  const reason = refusals.find((refusal) => refusal !== undefined);
  return reason ? { allowed: false, reason } : { allowed: true };
}

function matches(asked: string, served: string): boolean {
  return asked === "*" || asked === served;
}

function verbsIn(permissions: readonly { verb: string }[]): string[] {
  return [...new Set(permissions.map(({ verb }) => verb))].toSorted();
}
