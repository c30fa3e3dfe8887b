import { rmSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { SECOND } from "../../shared/runtime/clock.ts";
import { PRIVATE_FILE, readIfPresent } from "./private-file.ts";
import { hasCode } from "./system-error.ts";

/** A holder renews its lock, so one this old is free even if its process id has been reused. */
const STALE_AFTER = 10 * SECOND;
const RENEW_EVERY = SECOND;
const RETRY_EVERY = 50;

export class LockHeldError extends Error {
  override readonly name = "LockHeldError";

  constructor(
    readonly folder: string,
    readonly holder: number | undefined,
  ) {
    const who = holder === undefined ? "another process" : `process ${holder}`;
    super(`${folder} is in use by ${who}: stop that Slipway, or choose another folder with --data`);
  }
}

export interface LockOptions {
  /** How long to wait for the holder to finish. */
  timeout: number;
  /** Called if the lock is removed or taken while it is held. */
  onLost: (error: Error) => void;
}

/** Makes this process the only user of a folder. Returns the function that releases it. */
export async function lockFolder(
  folder: string,
  { timeout, onLost }: LockOptions,
): Promise<() => Promise<void>> {
  // Loaded on demand, because importing it installs signal handlers.
  const { lock } = await import("proper-lockfile");
  const lockPath = `${folder}/lock`;
  const holderPath = holderPathOf(folder);
  const deadline = Date.now() + timeout;
  const renewedAt = (): number | undefined =>
    statSync(lockPath, { throwIfNoEntry: false })?.mtimeMs;
  const firstSeen = renewedAt();
  let lost = false;
  const onCompromised = (cause: Error): void => {
    lost = true;
    onLost(new Error(`${folder} was removed, or taken over by another process`, { cause }));
  };

  for (;;) {
    try {
      const release = await lock(folder, {
        lockfilePath: lockPath,
        stale: STALE_AFTER,
        update: RENEW_EVERY,
        onCompromised,
      });
      writeFileSync(holderPath, String(process.pid), { mode: PRIVATE_FILE });
      return async () => {
        if (lost) return;
        rmSync(holderPath, { force: true });
        await release();
      };
    } catch (error) {
      if (!hasCode(error, "ELOCKED")) throw error;
    }

    const holder = holderOf(folder);
    if (holder !== undefined && !isRunning(holder)) {
      // The library alone would make a restart after kill -9 wait for the lock to go stale.
      rmSync(holderPath, { force: true });
      rmSync(lockPath, { force: true, recursive: true });
    } else if (Date.now() >= deadline && renewedAt() !== firstSeen) {
      // Only a renewal proves that the process with that id is still the holder.
      throw new LockHeldError(folder, holder);
    } else {
      await delay(RETRY_EVERY);
    }
  }
}

export function isLocked(folder: string): boolean {
  const holder = holderOf(folder);
  const renewedAt = statSync(`${folder}/lock`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return holder !== undefined && isRunning(holder) && Date.now() - renewedAt < STALE_AFTER;
}

function holderOf(folder: string): number | undefined {
  return Number(readIfPresent(holderPathOf(folder))) || undefined;
}

function holderPathOf(folder: string): string {
  return `${folder}/lock.pid`;
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, "ESRCH");
  }
}
