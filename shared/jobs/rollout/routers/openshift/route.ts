import { isDeepStrictEqual } from "node:util";
import { Blocked } from "../../../../engine/blocked.ts";
import { KubeError, type KubeClient } from "../../../../kube/client.ts";
import type { Stored } from "../../../../model/object.ts";
import { notFound } from "../../cluster/objects.ts";
import type { Backends, Shares, TrafficSplit } from "../router.ts";

interface Backend {
  name?: string;
  weight?: number;
}

type Route = Stored<{ spec?: { to?: Backend; alternateBackends?: Backend[] } }>;

export async function readRoute(
  client: KubeClient,
  { namespace, stableService, canaryService }: Backends,
  name: string,
): Promise<TrafficSplit | Blocked> {
  const routes = { apiVersion: "route.openshift.io/v1", plural: "routes", namespace };
  const alternates = (weight: number): object[] => [
    { kind: "Service", name: canaryService, weight },
  ];
  const splitOf = (route: Route): TrafficSplit => ({
    label: `Route ${name}`,
    shares: sharesOf(route, canaryService),
    hasWeight: (weight) =>
      route.spec?.to?.weight === 100 - weight &&
      isDeepStrictEqual(route.spec.alternateBackends, alternates(weight)),
    async setWeight(weight) {
      // Both weights are always written, because one that is left out is 100.
      const spec = { to: { weight: 100 - weight }, alternateBackends: alternates(weight) };
      await client.patch(routes, route, { spec });
      const written = await client.get<Route>(routes, name);
      if (!written) throw new KubeError("Conflict", `Route ${name} has just been deleted`, 409);
      return splitOf(written);
    },
  });

  const route = await client.get<Route>(routes, name);
  const subject = `Route ${namespace}/${name}`;
  if (!route) return notFound("RouteNotFound", subject);
  const main = route.spec?.to?.name;
  if (main === stableService) return splitOf(route);
  const message = `${subject} leads to Service ${main}; its spec.to.name must be ${stableService}`;
  return new Blocked("RouteMismatch", message);
}

function sharesOf({ spec }: Route, canaryService: string): Shares {
  const sum = (backends: Backend[]): number =>
    backends.reduce((all, { weight = 100 }) => all + weight, 0);
  const { to = {}, alternateBackends: others = [] } = spec ?? {};
  const total = sum([to, ...others]);
  const share = (backends: Backend[]): number => total && Math.round((100 * sum(backends)) / total);
  return {
    stable: share([to]),
    canary: share(others.filter(({ name }) => name === canaryService)),
  };
}
