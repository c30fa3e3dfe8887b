import { randomUUID } from "node:crypto";
import { lstat, open, rename, rm, type FileHandle } from "node:fs/promises";
import { PRIVATE_FILE } from "../../infra/local/private-file.ts";
import manifest from "../../package.json" with { type: "json" };
import type { ExportPage } from "../../shared/operations/backups.ts";
import { someOf } from "../../shared/model/doctor-check.ts";
import { describeKey, type ObjectKey } from "../../shared/model/object.ts";
import { timestamp } from "../../shared/runtime/clock.ts";
import { OBJECT_ROW } from "../../shared/store/object-store.ts";
import { CliError, codeOf, messageOf } from "../errors.ts";
import { markExported } from "./cluster-hold.ts";
import { clusterPage } from "./cluster-page.ts";
import { EXPORT_FORMAT, EXPORT_KIND, ExportKeys, type Header, type Trailer } from "./format.ts";
import { ask, type Server } from "./server.ts";

export interface ExportOptions {
  passphrase: string;
  /** Replace a file that is there. */
  force?: boolean | undefined;
  skipUnreadable?: boolean | undefined;
  /** Only this Cluster, and what it uses. */
  cluster?: ObjectKey | undefined;
}

export interface Exported extends Trailer {
  /** The Secrets that were left out. */
  skipped: string[];
}

/** The file appears whole or not at all, and only its owner can read it. */
export async function exportTo(
  server: Server,
  path: string,
  options: ExportOptions,
): Promise<Exported> {
  const existing = await lstat(path).catch(() => undefined);
  if (existing && !existing.isFile()) throw new CliError(`${path} is not a regular file`);
  if (existing && !options.force) {
    throw new CliError(`${path} exists; choose another name, or replace it with --force`);
  }
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  let file: FileHandle | undefined;
  try {
    file = await open(partial, "wx", PRIVATE_FILE);
    const exported = await copy(server, file, options);
    await file.sync();
    await file.close();
    // First, so that no file exists of a cluster that could be resumed here by mistake.
    if (options.cluster) await markExported(server, options.cluster);
    await rename(partial, path);
    return exported;
  } catch (error) {
    if (file) await file.close().finally(() => rm(partial, { force: true }));
    if (error instanceof CliError || codeOf(error) === undefined) throw error;
    throw new CliError(`cannot write ${path}: ${messageOf(error)}`);
  }
}

async function copy(server: Server, file: FileHandle, options: ExportOptions): Promise<Exported> {
  const keys = new ExportKeys(options.passphrase);
  const sign = keys.signer();
  const write = (records: object[]): Promise<void> =>
    file.appendFile(records.map((record) => `${sign(record)}\n`).join(""));

  const { cluster } = options;
  let page = cluster
    ? await clusterPage(server, cluster)
    : await ask<ExportPage>(server, "GET", "/export");
  const { rowFormat, frozenSince } = page;
  const header: Header = {
    kind: EXPORT_KIND,
    format: EXPORT_FORMAT,
    id: randomUUID(),
    createdAt: timestamp(Date.now()),
    version: manifest.version,
    rowFormat,
    salt: keys.salt,
    keyId: keys.keyId,
    cluster: cluster && { namespace: cluster.namespace, name: cluster.name },
  };
  await write([header]);

  const trailer: Trailer = { end: true, rows: 0, objects: 0, frozen: frozenSince !== undefined };
  const skipped: string[] = [];
  for (;;) {
    skipped.push(...page.unreadable.map(describeKey));
    if (skipped.length > 0 && !options.skipUnreadable) {
      throw new CliError(
        `the server's keys do not open ${someOf(skipped)}. Add the earlier key to SLIPWAY_DECRYPTION_KEYS, or leave such Secrets out with --skip-unreadable.`,
      );
    }
    await write(page.rows.map((row) => keys.seal(row)));
    trailer.rows += page.rows.length;
    trailer.objects += page.rows.filter(({ row }) => row === OBJECT_ROW).length;
    trailer.frozen &&= page.frozenSince === frozenSince;
    if (!page.next) break;
    page = await ask(server, "GET", `/export?continue=${encodeURIComponent(page.next)}`);
  }
  await write([trailer]);
  return { ...trailer, skipped };
}
