import type { Kind } from "../../model/kind.ts";
import { isProviderGroup } from "../../model/provider-kinds.ts";
import { derivedFromKinds, discoverableKinds } from "../provided-kinds.ts";
import { json } from "../responses.ts";
import { PROVIDER_GROUP, type Call, type Route, type Routes } from "../routes/route.ts";
import { notServed } from "../status.ts";
import { openApiDocument, openApiIndex, openApiPath } from "./openapi.ts";
import { apiGroup, apiResourceList, groupVersionsOf, type GroupVersion } from "./resources.ts";
import { swaggerOf, swaggerProtobuf } from "./swagger.ts";
import { SERVER_VERSION } from "./version.ts";

/** What a client reads to learn which kinds there are: the table's, and then the providers'. */
export function discoveryRoutes(kinds: readonly Kind[]): Routes<Call> {
  const fixed = groupVersionsOf(kinds).filter(({ group }) => !isProviderGroup(group));
  const core = fixed.filter(({ group }) => !group).map(({ version }) => version);
  const routes: Record<string, Route<Call>> = {
    "/version": cachedRoute(() => SERVER_VERSION),
    "/api": cachedRoute(() => ({ kind: "APIVersions", versions: core })),
    "/apis": dynamicRoute((served) => ({
      kind: "APIGroupList",
      apiVersion: "v1",
      groups: groupsOf(served).map((name) => apiGroup(name, served)),
    })),
    "/openapi/v2": signedInRoute(respondWithSwagger),
    "/openapi/v3": dynamicRoute(openApiIndex),
    [`/apis/${PROVIDER_GROUP}`]: dynamicRoute((served, { group = "" }) =>
      groupsOf(served).includes(group) ? groupDocument(group, served) : undefined,
    ),
    [`/apis/${PROVIDER_GROUP}/:version`]: ofGroupVersion(apiResourceList),
    [`/openapi/v3/apis/${PROVIDER_GROUP}/:version`]: ofGroupVersion(openApiDocument),
  };
  for (const name of groupsOf(fixed)) {
    routes[`/apis/${name}`] = cachedRoute(() => groupDocument(name, fixed));
  }
  for (const each of fixed) {
    routes[each.root] = cachedRoute(() => apiResourceList(each));
    routes[openApiPath(each)] = cachedRoute(() => openApiDocument(each));
  }
  return routes;
}

function groupsOf(served: readonly GroupVersion[]): string[] {
  return [...new Set(served.map(({ group }) => group))].filter(Boolean);
}

function groupDocument(name: string, served: readonly GroupVersion[]): object {
  return { kind: "APIGroup", apiVersion: "v1", ...apiGroup(name, served) };
}

/** Built when it is first asked for, so that a cold start does not pay for it. */
function cachedRoute(build: () => object): Route<Call> {
  let built: object | undefined;
  return signedInRoute(async () => json((built ??= build())));
}

/** Built for each request, since any instance may have stored a new kind. */
function dynamicRoute(
  build: (served: GroupVersion[], params: Call["params"]) => object | undefined,
): Route<Call> {
  return signedInRoute(async (call) => {
    const built = build(groupVersionsOf(await discoverableKinds(call)), call.params);
    if (!built) throw notServed(call.request);
    return json(built);
  });
}

const swagger = derivedFromKinds((kinds) => {
  const document = swaggerOf(groupVersionsOf(kinds));
  return { document, bytes: swaggerProtobuf(document) };
});

/** These check a List's items against any schemas, and would refuse fields of which Slipway only warns. */
const VALIDATES_LISTS = /^(kubectl|helm|oc\b)/i;

async function respondWithSwagger(call: Call): Promise<Response> {
  const { headers } = call.request;
  const { document, bytes } = VALIDATES_LISTS.test(headers.get("user-agent") ?? "")
    ? { document: swaggerOf([]), bytes: new Uint8Array() }
    : await swagger(call);
  const accept = headers.get("accept") ?? "";
  if (accept.includes("json") && !accept.includes("protobuf")) return json(document);
  // The type that client-go asks for has an "@", which it cannot parse in an answer.
  return new Response(bytes, { headers: { "Content-Type": "application/octet-stream" } });
}

function ofGroupVersion(build: (served: GroupVersion) => object): Route<Call> {
  return dynamicRoute((served, { group, version }) => {
    const found = served.find((each) => each.group === group && each.version === version);
    return found && build(found);
  });
}

function signedInRoute(handle: (call: Call) => Promise<Response>): Route<Call> {
  return { GET: { role: "any", parameters: [], handle } };
}
