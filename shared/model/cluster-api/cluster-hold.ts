import { withAnnotation } from "../annotations.ts";
import type { Manifest } from "../object.ts";
import type { Problem } from "../problem.ts";
import { PAUSED } from "./labels.ts";

/**
 * Why a Cluster is held back while it moves between installations. It is the value of the pause
 * annotation, which every job and every release obeys. A stored format.
 */
export interface ClusterHold {
  state: "suspended" | "restoring" | "restored";
  /** The time of a suspension, or the id of the export. */
  mark: string;
}

const HOLD = /^slipway:(suspended|restoring|restored):(.+)$/;

export function holdOn({ metadata }: Manifest): ClusterHold | undefined {
  const [, state, mark] = HOLD.exec(metadata.annotations?.[PAUSED] ?? "") ?? [];
  return mark ? { state: state as ClusterHold["state"], mark } : undefined;
}

export function withHold<T extends Manifest>(cluster: T, { state, mark }: ClusterHold): T {
  return withAnnotation(cluster, PAUSED, `slipway:${state}:${mark}`);
}

export function withoutHold<T extends Manifest>(cluster: T): T {
  const { [PAUSED]: _hold, ...annotations } = cluster.metadata.annotations ?? {};
  return { ...cluster, metadata: { ...cluster.metadata, annotations } };
}

/** A replace, or a GitOps tool that takes over every field, would start both installations on it. */
export function holdProblems(cluster: Manifest, previous: Manifest | undefined): Problem[] {
  if (!previous || !holdOn(previous)) return [];
  const { name, namespace, annotations } = previous.metadata;
  if (cluster.metadata.annotations?.[PAUSED] === annotations?.[PAUSED]) return [];
  const resume = `slipway resume --cluster ${name} -n ${namespace}`;
  const message = `keeps two installations from acting on this cluster, so only "${resume}" lifts it`;
  return [{ path: ["metadata", "annotations", PAUSED], message }];
}
