import { IMPORTED } from "../../../model/annotations.ts";
import { asStored, fieldAt } from "../../../model/json/json-values.ts";
import type { JsonObject } from "../../../model/json/merge-patch.ts";
import type { Values, Variables } from "../variables/resolve.ts";
import { mergeObjectMeta } from "./object-meta.ts";
import type { Patcher } from "./patches.ts";
import type { RenderInput } from "./rendering.ts";

/** What every part of one cluster is rendered from. */
export interface RenderContext extends RenderInput {
  variables: Variables;
  patcher: Patcher;
}

/** What patches see: the variables, and under `builtin` the cluster and the part being rendered. */
export function patchData(input: RenderInput, values: Values, part: JsonObject = {}): JsonObject {
  const builtin = asStored({ cluster: clusterBuiltin(input), ...part });
  return { ...Object.fromEntries(values), builtin };
}

function clusterBuiltin({ cluster, topology }: RenderInput): JsonObject {
  const { name, namespace, uid, annotations } = cluster.metadata;
  const network = fieldAt(cluster, ["spec", "clusterNetwork"]);
  return {
    name,
    namespace,
    // What a patch has made from it must not change when the Cluster moves.
    uid: annotations?.[IMPORTED] ?? uid,
    metadata: mergeObjectMeta(cluster.metadata),
    topology: {
      version: topology.version,
      class: topology.class.name,
      classNamespace: topology.class.namespace,
      classRef: topology.class,
    },
    network: network && {
      pods: fieldAt(network, ["pods", "cidrBlocks"]),
      services: fieldAt(network, ["services", "cidrBlocks"]),
      serviceDomain: fieldAt(network, ["serviceDomain"]),
    },
  };
}
