import type { Kind } from "../../model/kind.ts";
import { LIVENESS, READINESS } from "../routes/health.ts";
import type { Call, Operation, Route } from "../routes/route.ts";

type Needs = Pick<Operation, "role" | "itemRole">;

/** A request about objects that is served, in Kubernetes' words, and the role that it takes. */
export interface ResourcePermission extends Needs {
  verb: string;
  group: string;
  version: string;
  /** Such as `clusters`, or `clusters/status`. */
  resource: string;
  /** Whether its path names a namespace. If not, the role is needed in all of them. */
  namespaced: boolean;
}

export interface PathPermission extends Needs {
  /** The HTTP method, in lower case. */
  verb: string;
  /** A final `*` stands for any rest. */
  path: string;
}

export interface Permissions {
  resources: ResourcePermission[];
  paths: PathPermission[];
}

const RESOURCE_PATH =
  /^\/(?:api|apis\/(?<group>[\w.-]+))\/(?<version>\w+)(?<scope>\/namespaces\/:namespace)?\/(?<plural>\w+)(?<name>\/:name)?(?<subresource>\/[\w-]+)?$/;
const DISCOVERY_PATH = /^(\/(?:api|apis|openapi)\/).+/;
const VERBS: Record<string, string> = { POST: "create", PUT: "update" };

/** What these routes serve. Each of the providers' kinds must have routes of its own among them. */
export function permissionsIn(
  routes: readonly [path: string, route: Route<Call>][],
  kinds: readonly Kind[],
): Permissions {
  const resources: ResourcePermission[] = [];
  const paths = [...LIVENESS, READINESS].map((path): PathPermission => {
    return { verb: "get", path, role: "any" };
  });
  for (const [path, route] of routes) {
    const parts = RESOURCE_PATH.exec(path)?.groups;
    if (parts) resources.push(...resourcePermissions(parts, route, kinds));
    else if (!path.includes(":plural")) paths.push(...pathPermissions(path, route));
  }
  return { resources, paths };
}

function resourcePermissions(
  {
    group = "",
    version = "",
    scope,
    plural,
    name,
    subresource = "",
  }: Partial<Record<string, string>>,
  route: Route<Call>,
  kinds: readonly Kind[],
): ResourcePermission[] {
  const kind = kinds.find((each) => each.group === group && each.plural === plural);
  const common = { group, version, resource: `${plural}${subresource}`, namespaced: !!scope };
  return Object.entries(route).flatMap(([method, { role }]) => {
    // Every write takes an admin, and is refused even to an admin if the kind is read-only.
    if (kind?.readOnly && role === "admin") return [];
    const verbs =
      method === "GET" && !name ? ["list", "watch"] : [VERBS[method] ?? method.toLowerCase()];
    return verbs.map((verb) => ({ ...common, verb, role }));
  });
}

function pathPermissions(pattern: string, route: Route<Call>): PathPermission[] {
  const path = pattern.replace(DISCOVERY_PATH, "$1*");
  return Object.entries(route).map(([method, { role, itemRole }]) => {
    return { verb: method.toLowerCase(), path, role, itemRole };
  });
}
