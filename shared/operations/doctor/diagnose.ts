import pLimit from "p-limit";
import { checkAccess } from "../../azure/identity/access-check.ts";
import { checkClusterAccess } from "../../azure/identity/cluster-access.ts";
import type { Queues } from "../../bus/queues.ts";
import { failed, ok, warning, type Check, type Focus } from "../../model/doctor-check.ts";
import type { Environment } from "../../engine/environment.ts";
import { checkMachinesOn } from "./machines-check.ts";
import { checkQueue } from "./queue-check.ts";
import { checkEncryptionKey, checkTable, checkTimer } from "./store-checks.ts";
import type { Azure } from "../../azure/client/azure.ts";
import type { AzureUser } from "../../azure/identity/required-actions.ts";
import { listRequiredAccess } from "../../azure/identity/required-access.ts";
import { SECOND } from "../../runtime/clock.ts";
import type { MachineSettings } from "../../runtime/machine-settings.ts";
import { messageOf } from "../../runtime/log.ts";
import { withTimeout } from "../../runtime/timeout.ts";
import type { SuspensionStore } from "../../store/suspension.ts";
import type { Tables } from "../../store/store.ts";
import { TABLE_NAMES } from "../../store/table-names.ts";

/** Within the functionTimeout of host.json. */
const TIMEOUT = 90 * SECOND;
const IDENTITIES_AT_ONCE = 8;

type CheckResult = Check | Check[];

export interface Installation {
  environment: Environment<{ azure: Azure; machines: MachineSettings }>;
  /** Not fenced, so that a suspended installation can be checked too. */
  tables: Tables;
  suspensions: SuspensionStore;
  queues: Queues;
  queueNames: readonly string[];
  /** The kinds whose objects sign in to Azure. */
  azureUsers: AzureUser[];
  /** The checks that jobs add, by name. */
  jobChecks: Record<string, () => Promise<CheckResult>>;
}

/** Everything that `slipway doctor` checks on the server. A check that throws does not hide the others. */
export async function diagnose(installation: Installation, focus: Focus): Promise<Check[]> {
  const { environment, tables, suspensions, queues, queueNames, jobChecks } = installation;
  const { clock } = environment;
  const run = (
    name: string,
    check: (signal: AbortSignal) => Promise<CheckResult>,
  ): Promise<CheckResult> =>
    withTimeout(clock, { scope: "call", limit: TIMEOUT }, check).catch((error: unknown) =>
      failed(
        name,
        `could not be checked: ${messageOf(error)}`,
        "Put any failure of the tables right, and run this again.",
      ),
    );
  const { cluster } = focus;
  if (cluster) {
    const { store, services } = environment;
    const surroundings = { store, azure: services.azure, users: installation.azureUsers };
    const check = (signal: AbortSignal): Promise<Check[]> =>
      checkClusterAccess({ ...surroundings, signal }, cluster);
    const machines = focus.machines ? await checkMachinesOn(store, services.machines, cluster) : [];
    return [machines, await run(`Cluster ${cluster.namespace}/${cluster.name}`, check)].flat();
  }
  const checks = await Promise.all([
    checkTable(TABLE_NAMES.objects, tables.objects),
    checkTable(TABLE_NAMES.index, tables.index),
    ...queueNames.map((queue) => run(`queue ${queue}`, () => checkQueue(queues, clock, queue))),
    run("encryption key", () => checkEncryptionKey(environment)),
    run("timer", () => checkTimer(environment, suspensions)),
    run("identities", (signal) => checkIdentities(installation, focus, signal)),
    ...Object.entries(jobChecks).map(([name, check]) => run(name, check)),
  ]);
  return checks.flat();
}

async function checkIdentities(
  { environment: { store, services }, azureUsers }: Installation,
  focus: Focus,
  signal: AbortSignal,
): Promise<Check[]> {
  const { required, problems } = await listRequiredAccess(store, azureUsers, focus);
  const checks = await pLimit(IDENTITIES_AT_ONCE).map(required, (demand) =>
    checkAccess(services.azure, demand, signal),
  );
  if (checks.length + problems.length > 0) return [...problems, ...checks];
  if (!focus.subscription) return [ok("identities", "no object uses one yet")];
  const message = `no object is in subscription ${focus.subscription}, so none was checked`;
  return [warning("identities", message, "Name one with --identity.")];
}
