import type { Kind } from "../../model/kind.ts";
import { READ_ROUTES } from "./reads.ts";
import type { Call, Operation, Route } from "./route.ts";
import { writeRoutes } from "./writes.ts";

/** A call, with the kind and version that it is about. */
export interface Resolved {
  call: Call;
  kind: Kind;
  version: string;
}

/** The paths under `root` of a kind like `model`. `resolve` runs once the caller is let in. */
export function kindRoutes(
  root: string,
  model: Kind,
  resolve: (call: Call, path: string) => Promise<Resolved>,
): [string, Route<Call>][] {
  const { plural, namespaced } = model;
  const collection = namespaced ? `${root}/namespaces/:namespace/${plural}` : `${root}/${plural}`;
  const writes = writeRoutes(model);
  const paths = new Set([...Object.keys(READ_ROUTES), ...Object.keys(writes)]);
  const routes = [...paths].map((path): [string, Route] => [
    collection + path,
    { ...READ_ROUTES[path], ...writes[path] },
  ]);
  if (namespaced) routes.push([`${root}/${plural}`, { ...READ_ROUTES[""] }]);

  const bind = (path: string, operation: Operation): Operation<Call> => ({
    ...operation,
    async handle(asked) {
      const { call, kind, version } = await resolve(asked, path);
      const { namespace = "", name = "" } = call.params;
      return operation.handle({ ...call, target: { kind, version, namespace, name } });
    },
  });
  return routes.map(([path, route]) => [
    path,
    Object.fromEntries(Object.entries(route).map(([method, each]) => [method, bind(path, each)])),
  ]);
}
