import type { Queues } from "../bus/queues.ts";
import { SECOND, type Clock } from "../runtime/clock.ts";
import { messageOf, type Log } from "../runtime/log.ts";
import { withTimeout } from "../runtime/timeout.ts";
import { INSTALLATION_PARTITION } from "../store/suspension.ts";
import type { Tables } from "../store/store.ts";
import { UPDATE_STATUS } from "../engine/pipeline.ts";

const FRESH_FOR = 5 * SECOND;
const TIMEOUT = 5 * SECOND;

export interface ReadinessOptions {
  tables: Tables;
  queues: Queues;
  clock: Clock;
  log: Log;
}

/** Whether the tables and the bus answer. Anyone may ask, so callers share a cached probe. */
export function readiness(options: ReadinessOptions): () => Promise<boolean> {
  const { tables, queues, clock, log } = options;
  let latest: Promise<boolean> | undefined;
  let staleAt = 0;

  async function probe(): Promise<boolean> {
    try {
      await withTimeout(clock, { scope: "call", limit: TIMEOUT }, () =>
        Promise.all([
          // A missing row is an answer. A missing table throws.
          tables.objects.get(INSTALLATION_PARTITION, "ready"),
          tables.index.get(INSTALLATION_PARTITION, "ready"),
          queues.peek(UPDATE_STATUS, { limit: 1 }),
        ]),
      );
      return true;
    } catch (error) {
      log.warn("not ready", { error: messageOf(error) });
      return false;
    }
  }

  return () => {
    if (latest && clock.now() < staleAt) return latest;
    staleAt = Infinity;
    latest = probe().finally(() => (staleAt = clock.now() + FRESH_FOR));
    return latest;
  };
}
