import type { Kind } from "../../model/kind.ts";
import { DEFINITION_ROUTES } from "../definitions/routes.ts";
import { rootOf } from "../discovery/resources.ts";
import { discoveryRoutes } from "../discovery/routes.ts";
import { EVENT_ROUTES } from "../events/routes.ts";
import { derivedFromKinds } from "../provided-kinds.ts";
import { permissionsIn } from "../reviews/permissions.ts";
import { reviewRoutes } from "../reviews/routes.ts";
import { kindRoutes } from "./kinds.ts";
import { providerRoutes } from "./providers.ts";
import type { Call, Route, Routes } from "./route.ts";
import { SERVICE_ROUTES } from "./service.ts";

/** Every path that is served, with what it serves. The first match wins. */
export function routesFor(
  kinds: readonly Kind[],
  installation: Routes<Call> = {},
): [path: string, route: Route<Call>][] {
  // A review reads the routes themselves, so it cannot disagree with a request.
  const reviews = reviewRoutes(
    derivedFromKinds((all) => permissionsIn(routesFor(all, installation), all)),
  );
  return [
    ...Object.entries(installation),
    ...Object.entries(SERVICE_ROUTES),
    ...Object.entries(discoveryRoutes(kinds)),
    ...Object.entries(DEFINITION_ROUTES),
    ...Object.entries(reviews),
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
