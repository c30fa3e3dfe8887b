import { setTimeout as delay } from "node:timers/promises";
import type { StoredObject } from "../../shared/objects/object.ts";
import type { Client } from "../client/client.ts";
import { isTransient } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import type { Progress } from "../render/progress.ts";
import { formatDuration } from "../render/text.ts";
import { labelOf } from "./drafts.ts";
import type { Applied } from "./store.ts";
import { Watch } from "./watch.ts";

/** Enough to outlast a worker's restart. */
const MAX_FAILED_POLLS = 40;

export interface WaitOptions {
  /** Both in milliseconds. */
  timeout: number;
  interval: number;
  progress: Progress;
  signal?: AbortSignal;
}

/** Resolves with the objects that Slipway reconciles, once all of them are ready. */
export async function waitUntilReady(
  client: Pick<Client, "get" | "runs" | "reconcile">,
  applied: Applied[],
  { timeout, interval, progress, signal }: WaitOptions,
): Promise<StoredObject[]> {
  const reconciled = ({ address }: Applied): boolean => address.kind.finalizer !== undefined;
  const inputsChanged = applied.some((one) => !reconciled(one) && one.outcome !== "unchanged");
  const watches = applied.filter(reconciled).map((one) => new Watch(client, one, inputsChanged));
  if (watches.length === 0) return [];

  const started = performance.now();
  let failedPolls = 0;
  try {
    for (;;) {
      const error = await pollAll(watches.filter((watch) => !watch.done));
      failedPolls = error === undefined ? 0 : failedPolls + 1;
      if (error && (!isTransient(error) || failedPolls > MAX_FAILED_POLLS)) throw error;

      const elapsed = performance.now() - started;
      progress.update(watches, elapsed);
      const open = watches.filter((watch) => !watch.done);
      const failed = open.filter((watch) => watch.failed);
      if (open.length === 0) return watches.map(({ object }) => object);
      if (failed.length > 0) throw new CliError(failed.map(explain).join("; "));
      if (elapsed >= timeout) {
        const causes = [...open.map(explain), ...(error ? [error.message] : [])].join("; ");
        throw new CliError(`timed out after ${formatDuration(timeout)} (see --timeout): ${causes}`);
      }
      await delay(interval, undefined, { signal });
    }
  } finally {
    progress.close();
  }
}

/** Lets every poll end before it gives the first error, so that two never overlap. */
async function pollAll(watches: Watch[]): Promise<Error | undefined> {
  const results = await Promise.allSettled(watches.map((watch) => watch.poll()));
  return results.find((result) => result.status === "rejected")?.reason as Error | undefined;
}

function explain({ address, ready }: Watch): string {
  if (!ready) return `${labelOf(address)} has not been reconciled yet`;
  const cause = ready.message ? `${ready.reason}: ${ready.message}` : ready.reason;
  return `${labelOf(address)} is not ready: ${cause}`;
}
