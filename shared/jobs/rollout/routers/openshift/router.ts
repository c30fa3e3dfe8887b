import { z } from "zod";
import { namespaceName, objectName } from "../../../../model/fields.ts";
import type { Findings } from "../../../../model/kind.ts";
import { SECOND } from "../../../../runtime/clock.ts";
import type { TrafficRouter } from "../router.ts";
import { readRoute } from "./route.ts";

const schema = z.strictObject({
  routes: z.array(z.string().min(1)).min(1).max(20).describe("Routes in this namespace."),
  namespace: namespaceName.optional().describe("Ignored, as by Argo's plugin."),
});

type Config = z.infer<typeof schema>;

export const openShift: TrafficRouter<Config> = {
  name: "argoproj-labs/openshift",
  isPlugin: true,
  schema: schema.describe("OpenShift Routes."),
  noun: "Route",
  // OpenShift's router reloads at most this often.
  lag: 5 * SECOND,
  namesField: "routes",
  names,
  validate,
  read: (config, backends, client) =>
    Promise.all(names(config).map((name) => readRoute(client, backends, name))),
};

/** A Route may be listed as `namespace/name`. */
function names({ routes }: Config): string[] {
  return [...new Set(routes.map((route) => route.slice(route.indexOf("/") + 1)))];
}

function validate(config: Config, namespace: string | undefined): Findings {
  const problems = config.routes.flatMap((route, index) => {
    if (objectName.safeParse(route.replace(`${namespace}/`, "")).success) return [];
    const message = `must name a Route in namespace ${namespace}, where its Services are`;
    return { path: ["routes", index], message };
  });
  const isIgnored = config.namespace !== undefined && config.namespace !== namespace;
  const message = `is ignored, as by Argo's plugin: the Routes are those in ${namespace}`;
  return { problems, warnings: isIgnored ? [{ path: ["namespace"], message }] : [] };
}
