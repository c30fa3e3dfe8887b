import { z } from "zod";
import { fieldAt } from "../../../model/json/json-values.ts";
import { formatPath, type FieldPath, type Problem } from "../../../model/problem.ts";
import { unsupported } from "../implementations.ts";
import { ROUTERS } from "./index.ts";
import type { TrafficRouter } from "./router.ts";

// A strategy's `trafficRouting` block. As in Argo, it may configure several routers at once.

export const ROUTER_NOUN = ROUTERS.map(({ noun }) => noun).join(" or ");

const ARGO_ROUTERS = ["alb", "ambassador", "apisix", "appMesh", "istio", "nginx", "smi", "traefik"];
const SUPPORTED = ROUTERS.map((router) => formatPath(pathOf(router))).join(", ");
const otherRouter = unsupported(
  `${ROUTERS.length > 1 ? "the routers are" : "the one router is"} ${SUPPORTED}`,
);

export const trafficRouting = z.strictObject({
  plugins: z
    .object(fieldsOf(ROUTERS.filter(({ isPlugin }) => isPlugin)))
    .catchall(otherRouter)
    .optional()
    .describe("By the plugin's name."),
  maxTrafficWeight: z.literal(100).optional().describe("Weights are percentages."),
  managedRoutes: unsupported(`a ${ROUTER_NOUN} cannot match headers or mirror requests`),
  ...Object.fromEntries(ARGO_ROUTERS.map((name) => [name, otherRouter])),
  ...fieldsOf(ROUTERS.filter(({ isPlugin }) => !isPlugin)),
});

export interface ConfiguredRouter {
  router: TrafficRouter;
  config: unknown;
  /** Of its config, from `trafficRouting`. */
  path: FieldPath;
}

export function routersIn(block: object | undefined): ConfiguredRouter[] {
  return ROUTERS.flatMap((router) => {
    const config = fieldAt(block, pathOf(router));
    return config === undefined ? [] : { router, config, path: pathOf(router) };
  });
}

export function* missingRouter(block: object | undefined): Iterable<Problem> {
  if (!block || routersIn(block).length > 0) return;
  const fields = ROUTERS.map((router) => formatPath([...pathOf(router), router.namesField]));
  yield { path: [], message: `needs ${fields.join(" or ")}` };
}

/** Slipway would lose sight of an object that still sends traffic to the canary. */
export function* droppedObjects(block: object | undefined, previous?: object): Iterable<Problem> {
  for (const { router, config, path } of routersIn(previous)) {
    const current = fieldAt(block, path);
    const kept = current === undefined ? [] : router.names(current);
    const dropped = router.names(config).find((name) => !kept.includes(name));
    if (!dropped) continue;
    const message = `must keep ${dropped} while the canary has traffic; finish or abort the release`;
    yield { path: [...path, router.namesField], message };
  }
}

function pathOf({ name, isPlugin }: TrafficRouter): FieldPath {
  return isPlugin ? ["plugins", name] : [name];
}

function fieldsOf(routers: TrafficRouter[]): Record<string, z.ZodType> {
  return Object.fromEntries(routers.map(({ name, schema }) => [name, schema.optional()]));
}
