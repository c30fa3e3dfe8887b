import { randomUUID } from "node:crypto";
import { describeKey } from "../../model/object.ts";
import { MINUTE } from "../../runtime/clock.ts";
import { messageOf } from "../../runtime/log.ts";
import { describeSuspension, isRestoring, INSTALLATION_PARTITION } from "../../store/suspension.ts";
import type { SuspensionStore } from "../../store/suspension.ts";
import { encodeRow } from "../../store/row-format.ts";
import { failureOf } from "../../store/table-failures.ts";
import type { Table } from "../../store/table.ts";
import { count, failed, ok, someOf, warning, type Check } from "../../model/doctor-check.ts";
import type { Environment } from "../../engine/environment.ts";
import { FAR_BEHIND } from "../../engine/runs/pace.ts";

/** Several ticks of the timer. */
const GRACE = 5 * MINUTE;

/** Reads a table, and writes and deletes a row that nothing else looks at. */
export async function checkTable(tableName: string, table: Table): Promise<Check> {
  const name = `table ${tableName}`;
  const row = `probe-${randomUUID()}`;
  let verb = "read";
  try {
    await table.get(INSTALLATION_PARTITION, row);
    verb = "written";
    const etag = await table.put(INSTALLATION_PARTITION, {
      action: "insert",
      row,
      fields: encodeRow({}),
    });
    await table.delete(INSTALLATION_PARTITION, row, etag);
    return ok(name, "can be read and written");
  } catch (error) {
    const { status, code } = failureOf(error);
    const cause = status === undefined ? messageOf(error) : `HTTP ${status} ${code ?? ""}`.trim();
    return failed(name, `cannot be ${verb}: ${cause}`, tableFix(tableName, status));
  }
}

function tableFix(tableName: string, status: number | undefined): string {
  if (status === 404)
    return `Create the table "${tableName}", or deploy again with "azd provision".`;
  if (status === 401 || status === 403) {
    return "Give the app's identity the Storage Table Data Contributor role, and see that the account's firewall admits the app.";
  }
  return "Check the SLIPWAY_TABLES settings, and that the app can reach the storage account.";
}

export async function checkEncryptionKey({ kinds, store }: Environment): Promise<Check> {
  const name = "encryption key";
  const problems: string[] = [];
  let total = 0;
  for (const kind of kinds.filter(({ secret }) => secret)) {
    for await (const problem of store.objects.decryptionProblems(kind)) {
      total += 1;
      if (problem) problems.push(problem);
    }
  }
  if (problems.length === 0) return ok(name, `opens ${total} of ${count(total, "Secret")}`);
  return failed(
    name,
    `does not open ${count(problems.length, "Secret")} of ${total}: ${someOf(problems, 1)}`,
    'Add the earlier key to SLIPWAY_DECRYPTION_KEYS, or see "A lost encryption key" in docs/operations.md.',
  );
}

/** The timer advances each due time that it handles, so an old due time means that it has not run. */
export async function checkTimer(
  { store, clock }: Environment,
  suspensions: SuspensionStore,
): Promise<Check> {
  const name = "timer";
  const suspension = (await suspensions.read())?.value;
  if (suspension) {
    const cause = describeSuspension(suspension);
    const retry = 'Run "slipway restore" again, with the same file.';
    if (isRestoring(suspension)) return failed(name, cause, retry);
    const fix = 'Once no other Slipway manages these objects, run "slipway resume".';
    return warning(name, `${cause}, so nothing is reconciled`, fix);
  }
  const overdue = new Set<string>();
  const by = clock.now() - GRACE;
  let from: string | undefined;
  do {
    // From the rows themselves, so that work which the due index lacks shows too.
    const { entries, next } = await store.scanDueTimes({ by, from });
    // A wake-up stays due for as long as a run is under way.
    for (const { key, row } of entries) if (row !== "wake") overdue.add(describeKey(key));
    from = next;
  } while (from !== undefined);
  if (overdue.size > 0) {
    return failed(
      name,
      `work is more than ${GRACE / MINUTE} minutes overdue for ${someOf([...overdue])}`,
      'See that the function "timer" is enabled, and search the log for "the timer could not attend to a row". If neither explains it, "slipway suspend" and "slipway resume" rebuild the timer\'s index.',
    );
  }
  const behind = ((await store.due.readProgress()).bookedUntil ?? 0) - clock.now();
  if (behind <= FAR_BEHIND) return ok(name, "no work is overdue");
  return warning(
    name,
    `resyncs start ${Math.floor(behind / MINUTE)} minutes late, as more are due than the bus can take`,
    "Unless Slipway is catching up after an outage, raise SLIPWAY_RESYNC_INTERVAL.",
  );
}
