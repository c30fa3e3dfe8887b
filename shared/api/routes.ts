import type { Kind } from "../objects/kind.ts";
import { rootOf } from "./discovery/resources.ts";
import { discoveryRoutes } from "./discovery/routes.ts";
import { EVENT_ROUTES } from "./events/routes.ts";
import { READ_ROUTES } from "./read-routes.ts";
import type { Call, Operation, Route } from "./route.ts";
import { SERVICE_ROUTES } from "./service-routes.ts";
import { writeRoutes } from "./write-routes.ts";

/** Every path that is served, with what it serves. The first that matches a request has it. */
export function routesFor(kinds: readonly Kind[]): [path: string, route: Route<Call>][] {
  return [
    ...Object.entries(SERVICE_ROUTES),
    ...Object.entries(discoveryRoutes(kinds)),
    // Ahead of the kinds, or a namespace's Events would be taken for those of the Namespace object.
    ...Object.entries(EVENT_ROUTES),
    ...kinds.flatMap((kind) => kind.versions.flatMap((version) => routesOf(kind, version))),
  ];
}

function routesOf(kind: Kind, version: string): [string, Route<Call>][] {
  const { plural, namespaced } = kind;
  const root = rootOf(kind, version);
  const collection = namespaced ? `${root}/namespaces/:namespace/${plural}` : `${root}/${plural}`;
  const writes = writeRoutes(kind);
  const paths = new Set([...Object.keys(READ_ROUTES), ...Object.keys(writes)]);
  const routes = [...paths].map((path): [string, Route] => [
    collection + path,
    { ...READ_ROUTES[path], ...writes[path] },
  ]);
  if (namespaced) routes.push([`${root}/${plural}`, { ...READ_ROUTES[""] }]);

  const bind = (operation: Operation): Operation<Call> => ({
    ...operation,
    handle(call) {
      const { namespace = "", name = "" } = call.params;
      return operation.handle({ ...call, target: { kind, version, namespace, name } });
    },
  });
  return routes.map(([path, route]) => [
    path,
    Object.fromEntries(Object.entries(route).map(([method, each]) => [method, bind(each)])),
  ]);
}
