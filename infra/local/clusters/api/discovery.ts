import type { Json } from "./object.ts";
import { apiVersionOf, PODS, type Resource } from "./resources.ts";

const VERBS = ["create", "delete", "get", "list", "patch", "update"];

/** The discovery document at a path, if there is one. */
export function discover(path: string, resources: Resource[]): Json | undefined {
  if (path === "/api") return { kind: "APIVersions", versions: ["v1"] };
  const groups = [...new Set(resources.map(({ group }) => group))].filter(Boolean);
  const describeGroup = (name: string): Json => {
    const served = new Set(
      resources.filter(({ group }) => group === name).map(({ version }) => version),
    );
    const versions = [...served].map((version) => ({
      groupVersion: `${name}/${version}`,
      version,
    }));
    return { name, versions, preferredVersion: versions[0] };
  };
  if (path === "/apis")
    return { kind: "APIGroupList", apiVersion: "v1", groups: groups.map(describeGroup) };
  const groupVersion = path.replace(/^\/apis?\//, "");
  if (groups.includes(groupVersion))
    return { kind: "APIGroup", apiVersion: "v1", ...describeGroup(groupVersion) };
  const served = resources.filter((resource) => apiVersionOf(resource) === groupVersion);
  if (served.length === 0) return undefined;
  return {
    kind: "APIResourceList",
    apiVersion: "v1",
    groupVersion,
    resources: served.flatMap(describe),
  };
}

function describe(resource: Resource): Json[] {
  const { plural, kind, namespaced, shortNames, hasStatus } = resource;
  const common = { singularName: "", namespaced, kind };
  const eviction = { group: "policy", version: "v1", kind: "Eviction", verbs: ["create"] };
  return [
    { ...common, name: plural, singularName: kind.toLowerCase(), verbs: VERBS, shortNames },
    ...(hasStatus
      ? [{ ...common, name: `${plural}/status`, verbs: ["get", "patch", "update"] }]
      : []),
    ...(resource === PODS ? [{ ...common, name: "pods/eviction", ...eviction }] : []),
  ];
}

export function versionInfo(gitVersion: string): Json {
  const [major, minor] = gitVersion.slice(1).split(".");
  return { major, minor, gitVersion, platform: "linux/amd64" };
}
