import type { Json } from "./object.ts";
import { apiVersionOf, type Resource } from "./resources.ts";

const ROOT = "/openapi/v3";

/**
 * Just enough OpenAPI to tell kubectl that the server takes `fieldValidation`. Otherwise it would
 * want every kind's schema before it applies anything.
 */
export function openApiAt(path: string, resources: Resource[]): Json | undefined {
  if (path === ROOT) {
    const paths = resources
      .map(prefixOf)
      .map((prefix) => [prefix, { serverRelativeURL: `${ROOT}/${prefix}` }]);
    return { paths: Object.fromEntries(paths) };
  }
  const served = resources.filter((resource) => path === `${ROOT}/${prefixOf(resource)}`);
  if (served.length === 0) return undefined;
  const info = { title: "Kubernetes", version: "simulated" };
  return {
    openapi: "3.0.0",
    info,
    paths: Object.fromEntries(served.map(patchOperation)),
    components: { schemas: {} },
  };
}

function prefixOf(resource: Resource): string {
  return `${resource.group ? "apis" : "api"}/${apiVersionOf(resource)}`;
}

function patchOperation(resource: Resource): [string, Json] {
  const { group, version, kind, plural, namespaced } = resource;
  const patch = {
    "x-kubernetes-group-version-kind": { group, version, kind },
    parameters: [{ name: "fieldValidation", in: "query", schema: { type: "string" } }],
    requestBody: { content: { "application/merge-patch+json": {} } },
  };
  return [
    `/${prefixOf(resource)}${namespaced ? "/namespaces/{namespace}" : ""}/${plural}/{name}`,
    { patch },
  ];
}
