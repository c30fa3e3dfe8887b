import { AREAS } from "./areas.ts";
import type { SourceCluster } from "./rules.ts";

/** Why Slipway cannot run a cluster. One that has any is left alone. */
export function obstacles(source: SourceCluster): string[] {
  return AREAS.flatMap((area) => area.obstacles?.(source) ?? []);
}

/** What the source has to finish before the cluster can be taken over. */
export function unsettled(source: SourceCluster): string[] {
  return AREAS.flatMap((area) => area.unsettled?.(source) ?? []);
}

export function notes(source: SourceCluster): string[] {
  return AREAS.flatMap((area) => area.notes?.(source) ?? []);
}
