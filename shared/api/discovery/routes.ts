import type { Kind } from "../../objects/kind.ts";
import { json } from "../responses.ts";
import type { Call, Route, Routes } from "../route.ts";
import { openApiDocument, openApiIndex, openApiPath } from "./openapi.ts";
import { apiGroup, apiResourceList, groupVersionsOf } from "./resources.ts";
import { SERVER_VERSION } from "./version.ts";

/** kubectl fetches this as protobuf, in which no bytes at all are a document with no schemas. */
const EMPTY_PROTOBUF = open(
  () => new Response(null, { headers: { "Content-Type": "application/octet-stream" } }),
);

/** What a client reads to learn which kinds there are, all of it drawn from their table. */
export function discoveryRoutes(kinds: readonly Kind[]): Routes<Call> {
  const served = groupVersionsOf(kinds);
  const core = served.filter(({ group }) => !group).map(({ version }) => version);
  const names = [...new Set(served.map(({ group }) => group))].filter(Boolean);
  const routes: Record<string, Route<Call>> = {
    "/version": document(() => SERVER_VERSION),
    "/api": document(() => ({ kind: "APIVersions", versions: core })),
    "/apis": document(() => ({
      kind: "APIGroupList",
      apiVersion: "v1",
      groups: names.map((name) => apiGroup(name, served)),
    })),
    "/openapi/v2": EMPTY_PROTOBUF,
    "/openapi/v3": document(() => openApiIndex(served)),
  };
  for (const name of names) {
    const envelope = { kind: "APIGroup", apiVersion: "v1" };
    routes[`/apis/${name}`] = document(() => ({ ...envelope, ...apiGroup(name, served) }));
  }
  for (const each of served) {
    routes[each.root] = document(() => apiResourceList(each));
    routes[openApiPath(each)] = document(() => openApiDocument(each));
  }
  return routes;
}

/** Built when it is first asked for, so that a cold start does not pay for it. */
function document(build: () => object): Route<Call> {
  let built: object | undefined;
  return open(() => json((built ??= build())));
}

function open(answer: () => Response): Route<Call> {
  return { GET: { role: "any", parameters: [], handle: () => Promise.resolve(answer()) } };
}
