import { isDeepStrictEqual } from "node:util";
import type { Kind } from "../../model/kind.ts";
import { isJsonObject } from "../../model/json/merge-patch.ts";
import type { Manifest } from "../../model/object.ts";
import type { Problem } from "../../model/problem.ts";
import { countAt } from "./reconcile/provider-reports.ts";

const MIN_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
const MAX_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";
const SIZE = /^\+?\d{1,9}$/;
const AUTOSCALED_KINDS = ["MachineDeployment", "MachinePool"];

/** Gives the kinds that the cluster autoscaler resizes Cluster API's default for `replicas`. */
export function withDefaultReplicas<K extends Kind>(kind: K): K {
  if (!AUTOSCALED_KINDS.includes(kind.kind)) return kind;
  return {
    ...kind,
    defaults(given, previous) {
      const object = kind.defaults?.(given, previous) ?? given;
      const { spec } = object;
      if (!isJsonObject(spec) || (spec["replicas"] ?? null) !== null) return object;
      const replicas = defaultReplicas(object, previous);
      return replicas === undefined ? object : { ...object, spec: { ...spec, replicas } };
    },
    validate(object, previous) {
      const { problems = [], warnings = [] } = kind.validate?.(object, previous) ?? {};
      return { problems: [...problems, ...sizeProblems(object, previous)], warnings };
    },
  };
}

/** The autoscaler leaves alone a group whose size is outside its range. */
function defaultReplicas(object: Manifest, previous: Manifest | undefined): number | undefined {
  const count = countAt(previous, "spec.replicas");
  const [min, max] = rangeOf(object);
  if (min === undefined || max === undefined) return previous ? count : 1;
  if (!previous || count !== undefined) return Math.max(min, Math.min(count ?? min, max));

  // The first release stored no default. Such an object gets one only when its range is edited.
  if (isDeepStrictEqual(rangeOf(previous), [min, max])) return undefined;
  return Math.max(min, countAt(previous, "status.replicas") ?? min);
}

function rangeOf({ metadata }: Manifest): (number | undefined)[] {
  return [MIN_SIZE, MAX_SIZE].map((annotation) => {
    const text = metadata.annotations?.[annotation] ?? "";
    return SIZE.test(text) ? Number(text) : undefined;
  });
}

/** An invalid value that is already stored is accepted, so that the object can still be edited. */
function sizeProblems(object: Manifest, previous: Manifest | undefined): Problem[] {
  return [MIN_SIZE, MAX_SIZE].flatMap((name) => {
    const text = object.metadata.annotations?.[name];
    if (text === undefined || SIZE.test(text)) return [];
    if (text === previous?.metadata.annotations?.[name]) return [];
    const message = 'must be a whole number of machines, such as "2"';
    return { path: ["metadata", "annotations", name], message };
  });
}
