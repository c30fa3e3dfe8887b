import type { Job, Pipeline } from "../../../engine/pipeline.ts";
import { clusterKeyOf, type ClusterServices } from "../../../kube/managed-cluster.ts";
import { isOrphaning } from "../../../model/annotations.ts";
import { hasMachinesOn, MACHINES_OFF } from "../../../model/cluster-api/enrolment.ts";
import { isObservedCopy } from "../../../model/import/machine-marks.ts";
import { addonKey, readSpec } from "../objects.ts";
import { DELETED, ready, recordProgress, refreshProgress, reportProgress } from "../readiness.ts";
import type { Readiness } from "../readiness.ts";
import { uninstallCommand, upgradeCommand } from "./command.ts";
import { staysInstalled } from "./keeping.ts";
import { PROXY, proxyNameOf } from "./release-proxy.ts";
import { runHelm, type ReleaseCheckpoint, type ReleaseContext } from "./run-helm.ts";
import { releaseSchema } from "./schema.ts";

export const helmReleaseJob: Job<ClusterServices, ReleaseCheckpoint> = {
  newCheckpoint: () => ({ dueAt: 0 }),
  reconcile: pipeline("helm-release", install),
  delete: pipeline("delete-helm-release", uninstall),
};

// helm-release → update-status, which schedules the next poll of the Job
function pipeline(
  name: string,
  work: (context: ReleaseContext) => Promise<Readiness>,
): Pipeline<ClusterServices, ReleaseCheckpoint> {
  return {
    name,
    phases: [
      {
        name: "helm-release",
        dueAt: ({ dueAt }) => dueAt,
        run: (context) => recordProgress(context, () => work(context)),
      },
    ],
    refresh: refreshProgress,
    // The Cluster's own resync checks all its settled releases at once.
    skipsResync: ({ readiness }) =>
      readiness?.status === "True" || readiness?.reason === MACHINES_OFF,
    report: (input) => reportProgress(input, "HelmReleaseReady", { ...input.checkpoint.latest }),
  };
}

async function install(context: ReleaseContext): Promise<Readiness> {
  const spec = readSpec(releaseSchema, context.object);
  return (await runHelm(context, spec, upgradeCommand(spec))) ?? ready("Installed");
}

async function uninstall(context: ReleaseContext): Promise<Readiness> {
  const { object, objects, services } = context;
  const cluster = await objects.get(clusterKeyOf(object));
  if (isOrphaning(object) || !cluster || cluster.metadata.deletionTimestamp) return DELETED;
  if (!hasMachinesOn(cluster, services.machines) || isObservedCopy(cluster)) return DELETED;

  const spec = readSpec(releaseSchema, object);
  const proxy = await objects.get(addonKey(object, PROXY, proxyNameOf(object)));
  const startsJob = !staysInstalled(object, cluster, proxy);
  return (await runHelm(context, spec, uninstallCommand(spec), { startsJob })) ?? DELETED;
}
