import type { Environment } from "../engine/environment.ts";
import type { ObjectKey } from "../model/object.ts";
import { conflictsOf, restoreBatch, type ClusterBatch } from "./cluster-restore.ts";
import { markExported, resumeCluster, suspendCluster, type Resumed } from "./cluster-suspension.ts";

/** What it takes to move one cluster, while the installation runs on. Each call is safe to repeat. */
export interface ClusterMoves {
  suspend(key: ObjectKey, by: string): Promise<number>;
  markExported(key: ObjectKey): Promise<void>;
  resume(key: ObjectKey, options: { by: string; force: boolean }): Promise<Resumed>;
  conflicts(batch: ClusterBatch): Promise<string[]>;
  restore(batch: ClusterBatch, by: string): Promise<void>;
}

export function clusterMoves(environment: Environment): ClusterMoves {
  return {
    suspend: (key, by) => suspendCluster(environment, key, by),
    markExported: (key) => markExported(environment, key),
    resume: (key, options) => resumeCluster(environment, key, options),
    conflicts: (batch) => conflictsOf(environment, batch),
    restore: (batch, by) => restoreBatch(environment, batch, by),
  };
}
