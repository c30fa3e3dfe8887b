import type { Action } from "../../model/action.ts";
import type { Kind } from "../../model/kind.ts";
import { actionsOf } from "../action-call.ts";
import { isReview, isWritable, type GroupVersion } from "./resources.ts";
import { schemaOf, toOpenApi } from "./schemas.ts";
import { SERVER_VERSION } from "./version.ts";

export const GVK = "x-kubernetes-group-version-kind";
const LIST_PARAMETERS = ["labelSelector", "fieldSelector", "limit", "continue", "watch"];
/** On seeing `fieldValidation`, kubectl leaves validation to the server. */
const WRITE_PARAMETERS = ["dryRun", "fieldManager", "fieldValidation"];

export function openApiPath({ root }: GroupVersion): string {
  return `/openapi/v3${root}`;
}

export function openApiIndex(served: readonly GroupVersion[]): object {
  const entries = served.map((each) => [
    each.root.slice(1),
    { serverRelativeURL: openApiPath(each) },
  ]);
  return { paths: Object.fromEntries(entries) };
}

export function openApiDocument(served: GroupVersion): object {
  const schemas = served.kinds.map((kind) => [
    schemaName(served, kind),
    { ...schemaOf(kind, served.version), [GVK]: [gvkOf(served, kind)] },
  ]);
  return {
    openapi: "3.0.0",
    info: { title: "Slipway", version: SERVER_VERSION.gitVersion },
    paths: Object.fromEntries(served.kinds.flatMap((kind) => pathsOf(served, kind))),
    components: { schemas: Object.fromEntries(schemas) },
  };
}

function pathsOf(served: GroupVersion, kind: Kind): [string, object][] {
  const schema = { $ref: `#/components/schemas/${schemaName(served, kind)}` };
  const one = { "application/json": { schema } };
  const items = { type: "array", items: schema };
  const many = { "application/json": { schema: { type: "object", properties: { items } } } };
  // Offered a strategic merge, kubectl would work one out from the schema, which has no merge keys.
  const patches = {
    "application/apply-patch+yaml": { schema: { type: "object" } },
    "application/merge-patch+json": { schema: { type: "object" } },
    "application/json-patch+json": { schema: { type: "array", items: { type: "object" } } },
  };
  const operation = (query: string[], content: object, code = 200): object => ({
    [GVK]: gvkOf(served, kind),
    parameters: query.map((name) => parameter(name, "query")),
    responses: { [code]: { description: "Success", content } },
  });
  const write = (content: object, code?: number): object => ({
    ...operation([...WRITE_PARAMETERS, ...(content === patches ? ["force"] : [])], one, code),
    requestBody: { required: true, content },
  });

  const scope = kind.namespaced ? [parameter("namespace", "path")] : [];
  const path = `${served.root}${kind.namespaced ? "/namespaces/{namespace}" : ""}/${kind.plural}`;
  if (isReview(kind)) return [[path, { post: write(one, 201) }]];
  const collection = { parameters: scope, get: operation(LIST_PARAMETERS, many) };
  const object = { parameters: [...scope, parameter("name", "path")], get: operation([], one) };
  const changes = { put: write(one), patch: write(patches), delete: operation(["dryRun"], one) };
  return [
    [path, isWritable(kind) ? { ...collection, post: write(one, 201) } : collection],
    [`${path}/{name}`, isWritable(kind) ? { ...object, ...changes } : object],
    ...actionsOf(kind).map(([name, action]): [string, object] => [
      `${path}/{name}/${name}`,
      { parameters: object.parameters, post: actionOperation(action) },
    ]),
  ];
}

function actionOperation({ description, parameters }: Action): object {
  return {
    description,
    parameters: [parameter("dryRun", "query")],
    requestBody: { content: { "application/json": { schema: toOpenApi(parameters) } } },
    responses: {
      202: { description: "The request is stored" },
      409: { description: "The object is in no state for it" },
    },
  };
}

function parameter(name: string, place: "path" | "query"): object {
  return { name, in: place, required: place === "path", schema: { type: "string" } };
}

export function gvkOf({ group, version }: GroupVersion, { kind }: Kind): object {
  return { group, version, kind };
}

/** Kubernetes' convention: the group's domain in reverse, the version and the kind. */
export function schemaName({ group, version }: GroupVersion, { kind }: Kind): string {
  return [...(group || "core.api.k8s.io").split(".").toReversed(), version, kind].join(".");
}
