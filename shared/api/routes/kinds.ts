import type { Kind } from "../../model/kind.ts";
import { forbiddingRecreation } from "../recreation.ts";
import { withServedStatus } from "../served-status.ts";
import { READ_ROUTES } from "./reads.ts";
import type { Call, Operation, Route } from "./route.ts";
import { writeRoutes } from "./writes.ts";

/** A call, with the kind and version that it is about. */
export interface Resolved {
  call: Call;
  kind: Kind;
  version: string;
}

/** The paths under `root` for kinds shaped like `template`. `resolve` runs after authorization. */
export function kindRoutes(
  root: string,
  template: Kind,
  resolve: (call: Call, path: string) => Promise<Resolved>,
): [string, Route<Call>][] {
  const { plural, namespaced } = template;
  const collection = namespaced ? `${root}/namespaces/:namespace/${plural}` : `${root}/${plural}`;
  const writes = writeRoutes(template);
  const paths = new Set([...Object.keys(READ_ROUTES), ...Object.keys(writes)]);
  const routes = [...paths].map((path): [string, Route] => [
    collection + path,
    { ...READ_ROUTES[path], ...writes[path] },
  ]);
  if (namespaced) routes.push([`${root}/${plural}`, { ...READ_ROUTES[""] }]);

  const bind = (path: string, operation: Operation): Operation<Call> => ({
    ...operation,
    async handle(unresolved) {
      const { call, kind, version } = await resolve(unresolved, path);
      const { namespace = "", name = "" } = call.params;
      const resolved = { ...call, target: { kind, version, namespace, name } };
      const answer = await operation.handle(resolved).catch((error: unknown) => {
        throw forbiddingRecreation(resolved, error);
      });
      return withServedStatus(resolved, answer);
    },
  });
  return routes.map(([path, route]) => [
    path,
    Object.fromEntries(Object.entries(route).map(([method, each]) => [method, bind(path, each)])),
  ]);
}
