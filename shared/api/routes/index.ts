import type { Kind } from "../../model/kind.ts";
import { rootOf } from "../discovery/resources.ts";
import { discoveryRoutes } from "../discovery/routes.ts";
import { EVENT_ROUTES } from "../events/routes.ts";
import { kindRoutes } from "./kinds.ts";
import { providerRoutes } from "./providers.ts";
import type { Call, Route } from "./route.ts";
import { SERVICE_ROUTES } from "./service.ts";

/** Every path that is served, with what it serves. The first match wins. */
export function routesFor(kinds: readonly Kind[]): [path: string, route: Route<Call>][] {
  return [
    ...Object.entries(SERVICE_ROUTES),
    ...Object.entries(discoveryRoutes(kinds)),
    // Ahead of the kinds, or a namespace's Events would be taken for those of the Namespace object.
    ...Object.entries(EVENT_ROUTES),
    ...kinds.flatMap((kind) =>
      kind.versions.flatMap((version) =>
        kindRoutes(rootOf(kind, version), kind, async (call) => ({ call, kind, version })),
      ),
    ),
    ...providerRoutes(),
  ];
}
