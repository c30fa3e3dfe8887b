import { mkdir } from "node:fs/promises";
import { resolve as resolvePath } from "node:path";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { startChild } from "../child.ts";
import { builtFile } from "../package-files.ts";
import { PRIVATE_FOLDER } from "../private-file.ts";
import type { TablesReady } from "./process.ts";

const SAVE_WAIT = MINUTE;

export interface TablesOptions {
  /** The tables are kept in its `tables` folder. */
  dataDir: string;
  log?: (line: string) => void;
}

export interface Tables {
  /** Plain HTTP on loopback, so clients need `allowInsecureConnection`. */
  connectionString: string;
  /** Resolves if Azurite ends without being asked to. */
  failed: Promise<Error>;
  /** Resolves once every acknowledged write is saved. */
  stop(): Promise<void>;
}

/** Starts Azurite with Slipway's tables in it. */
export async function startTables({ dataDir, log = () => {} }: TablesOptions): Promise<Tables> {
  const folder = resolvePath(dataDir, "tables");
  await mkdir(folder, { recursive: true, mode: PRIVATE_FOLDER });

  return new Promise((resolve, reject) => {
    let state: "running" | "stopping" | "failed" = "running";
    const child = startChild<never, TablesReady>(builtFile("local-tables.js"), {
      args: [folder],
      environment: {},
      // Azurite holds recent writes only in memory, so it must outlive a kill of the whole group.
      detached: true,
      onOutput: log,
      onReport: ({ connectionString }) => resolve({ connectionString, failed, stop }),
    });

    const failed = new Promise<Error>((report) => {
      void child.exited.then(({ reason }) => {
        if (state === "stopping") return;
        state = "failed";
        const error = new Error(`table storage stopped: ${reason}`);
        reject(error);
        report(error);
      });
    });

    async function stop(): Promise<void> {
      if (state === "failed") return;
      state = "stopping";
      const { code, reason } = await child.stop(SAVE_WAIT);
      if (code !== 0)
        throw new Error(`table storage may not have saved its last writes: ${reason}`);
    }
  });
}
