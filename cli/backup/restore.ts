import { deflateRawSync } from "node:zlib";
import { MAX_BATCH_ROWS } from "../../shared/api/routes/operations.ts";
import type { RestoreProgress } from "../../shared/operations/backups.ts";
import { isTransient } from "../client/transport.ts";
import { CliError, messageOf } from "../errors.ts";
import type { ExportFile } from "./export-file.ts";
import { ask, type Server } from "./server.ts";

/** Fits a request even uncompressed. A longer row is sent alone, and must compress to fit. */
const BATCH_BYTES = 2 ** 20;

export interface RestoreOptions {
  /** First erase an earlier restore, if it was never resumed. */
  startOver?: boolean | undefined;
  note(text: string): void;
}

/** Leaves the server suspended. It carries on where an earlier try with the same file stopped. */
export async function restoreFrom(
  server: Server,
  file: ExportFile,
  options: RestoreOptions,
): Promise<void> {
  for (let more = options.startOver; more;) {
    ({ more } = await ask<{ more: boolean }>(server, "DELETE", "/restore"));
  }
  const { id, rows, rowFormat } = file;
  const begin = (): Promise<RestoreProgress> =>
    ask(server, "POST", "/restore", { id, rows, rowFormat });
  let progress = await begin();
  while (progress.wait > 0) {
    options.note(`Waiting ${Math.ceil(progress.wait / 1000)}s for every worker to stop.`);
    await server.sleep(progress.wait);
    progress = await begin();
  }
  if (progress.done > 0) options.note(`${progress.done} of ${rows} rows are there already.`);

  let from = progress.done;
  try {
    for await (const batch of batchesOf(file, from)) {
      const deflated = deflateRawSync(`[${batch.join()}]`).toString("base64");
      await ask(server, "PUT", "/restore", { id, from, deflated });
      from += batch.length;
    }
  } catch (error) {
    if (!isTransient(error)) throw error;
    throw new CliError(
      `the restore stopped after ${from} of ${rows} rows, and nothing acts on them. Run it again to carry on. The cause: ${messageOf(error)}`,
    );
  }
}

/** Each row as JSON, after the first `skip`. */
async function* batchesOf(file: ExportFile, skip: number): AsyncGenerator<string[]> {
  let batch: string[] = [];
  let size = 0;
  let seen = 0;
  for await (const row of file.read()) {
    seen += 1;
    if (seen <= skip) continue;
    const text = JSON.stringify(row);
    const bytes = Buffer.byteLength(text);
    if (batch.length === MAX_BATCH_ROWS || (batch.length > 0 && size + bytes > BATCH_BYTES)) {
      yield batch;
      batch = [];
      size = 0;
    }
    batch.push(text);
    size += bytes;
  }
  if (batch.length > 0) yield batch;
}
