import pLimit from "p-limit";
import { azureClusterUser } from "../../jobs/azure-cluster/access.ts";
import { checkAccess } from "../../azure/identity/access-check.ts";
import type { Queues } from "../../bus/queues.ts";
import { failed, ok, warning, type Check, type Focus } from "../../model/doctor-check.ts";
import type { Environment } from "../../engine/environment.ts";
import { checkQueue } from "./queue-check.ts";
import { checkEncryptionKey, checkTable, checkTimer } from "./store-checks.ts";
import { infrastructureUser } from "../../jobs/gardener/access.ts";
import type { Services } from "../../kinds.ts";
import { demandsOf } from "../../azure/identity/required-access.ts";
import { SECOND } from "../../runtime/clock.ts";
import { messageOf } from "../../runtime/log.ts";
import { withTimeout } from "../../runtime/timeout.ts";
import type { HoldStore } from "../../store/hold.ts";
import type { Tables } from "../../store/store.ts";
import { TABLE_NAMES } from "../../store/table-names.ts";
import { checkIdentitiesFromClasses } from "../../jobs/topology/identity-check.ts";

/** Within the functionTimeout of host.json. */
const TIMEOUT = 90 * SECOND;
const IDENTITIES_AT_ONCE = 8;

type Found = Check | Check[];

export interface Installation {
  environment: Environment<Services>;
  /** Unfenced, so that a suspended installation can be checked too. */
  tables: Tables;
  holds: HoldStore;
  queues: Queues;
  queueNames: readonly string[];
}

/** Everything that `slipway doctor` checks on the server. No check's trouble hides another's result. */
export async function diagnose(installation: Installation, focus: Focus): Promise<Check[]> {
  const { environment, tables, holds, queues, queueNames } = installation;
  const { clock } = environment;
  const run = (name: string, check: (signal: AbortSignal) => Promise<Found>): Promise<Found> =>
    withTimeout(clock, { scope: "call", limit: TIMEOUT }, check).catch((error: unknown) =>
      failed(
        name,
        `could not be checked: ${messageOf(error)}`,
        "Put any failure of the tables right, and run this again.",
      ),
    );
  const checks = await Promise.all([
    checkTable(TABLE_NAMES.objects, tables.objects),
    checkTable(TABLE_NAMES.index, tables.index),
    ...queueNames.map((queue) => run(`queue ${queue}`, () => checkQueue(queues, clock, queue))),
    run("encryption key", () => checkEncryptionKey(environment)),
    run("timer", () => checkTimer(environment, holds)),
    run("identities", (signal) => checkIdentities(environment, focus, signal)),
    run("identities made from classes", () => checkIdentitiesFromClasses(environment.store)),
  ]);
  return checks.flat();
}

async function checkIdentities(
  { store, services }: Environment<Services>,
  focus: Focus,
  signal: AbortSignal,
): Promise<Check[]> {
  const { demands, problems } = await demandsOf(
    store,
    [azureClusterUser, infrastructureUser],
    focus,
  );
  const checks = await pLimit(IDENTITIES_AT_ONCE).map(demands, (demand) =>
    checkAccess(services.azure, demand, signal),
  );
  if (checks.length + problems.length > 0) return [...problems, ...checks];
  if (!focus.subscription) return [ok("identities", "no object uses one yet")];
  const message = `no object is in subscription ${focus.subscription}, so none was checked`;
  return [warning("identities", message, "Name one with --identity.")];
}
