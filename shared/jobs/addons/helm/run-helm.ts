import { waiting } from "../../../engine/conditions.ts";
import { Blocked } from "../../../engine/blocked.ts";
import type { PhaseContext } from "../../../engine/pipeline.ts";
import type { KubeClient } from "../../../kube/client.ts";
import { connectToCluster, type ClusterServices } from "../../../kube/managed-cluster.ts";
import { isImported } from "../../../model/annotations.ts";
import { isAksCluster } from "../../../model/cluster-api/aks.ts";
import { failing, type Progress, type Readiness } from "../readiness.ts";
import { localApiPort, permittedTarget } from "../target.ts";
import type { HelmCommand } from "./command.ts";
import { installFiles } from "./files.ts";
import { latestRevision, markFailed, type Revision } from "./history.ts";
import { installedUpstream } from "./imported-release.ts";
import { FINGERPRINT, IMAGE, JOB_NAMESPACE, jobManifests, jobNameOf } from "./job-manifests.ts";
import { JobObjects } from "./job-objects.ts";
import { isActive, jobStateOf, type HelmJob, type Pod } from "./job-state.ts";
import { maskValues } from "./masking.ts";
import { nextStep, type RunHistory } from "./next-step.ts";
import { nodesToAvoid, onControlPlane, onSystemPool } from "./placement.ts";
import { ADOPT_RELEASE } from "./release-proxy.ts";
import type { ReleaseSpec } from "./schema.ts";

export interface ReleaseCheckpoint extends Progress, RunHistory {
  latest?: Pick<Revision, "revision" | "status"> | undefined;
  /** Why the last Job failed. It stays in the condition while the same command is tried again. */
  failure?: { fingerprint: string; readiness: Readiness } | undefined;
}

export type ReleaseContext = PhaseContext<ClusterServices, ReleaseCheckpoint>;

interface Scope {
  context: ReleaseContext;
  spec: ReleaseSpec;
  command: HelmCommand;
  client: KubeClient;
  jobs: JobObjects;
  startsJob: boolean;
}

/**
 * Takes a release one step towards the command's result. Undefined once it is there, and no Job is
 * left. With `startsJob` false it only sees a running Job out.
 */
export async function runHelm(
  context: ReleaseContext,
  spec: ReleaseSpec,
  command: HelmCommand,
  { startsJob } = { startsJob: true },
): Promise<Readiness | undefined> {
  const { cluster } = await permittedTarget(context);
  const client = await connectToCluster(context, cluster);
  const jobs = new JobObjects(client, jobNameOf(spec), () => context.saveCheckpoint());
  const scope = { context, spec, command, client, jobs, startsJob };

  const { job, pods } = await jobs.read();
  const progress = job && (await followJob(scope, job, pods));
  if (progress) return pollAgain(context, progress);
  // A crash may have left a Job's rights and files without the Job.
  await jobs.remove();
  if (pods.some((pod) => isActive(pod, context.clock.now()))) {
    return pollAgain(context, waiting("WaitingForPod", "the pod of the last Job has yet to stop"));
  }
  return startsJob ? startIfNeeded(scope) : undefined;
}

/** Undefined if the Job is of no more use. Throws Blocked if it has failed. */
async function followJob(scope: Scope, job: HelmJob, pods: Pod[]): Promise<Readiness | undefined> {
  const { context, spec, command, client, jobs } = scope;
  const { checkpoint, clock, services } = context;
  const { [FINGERPRINT]: fingerprint = "", [IMAGE]: image } = job.metadata.annotations ?? {};
  const isCurrent = fingerprint === command.fingerprint;
  checkpoint.startedAt ??= clock.now();
  const found = jobStateOf(job, pods, clock.now() - checkpoint.startedAt);

  // Helm is never interrupted, but a Job in which it has not begun makes way for a newer one.
  if (found.state === "Running") return progressOf(scope);
  if (found.state === "Starting") {
    const isWanted = scope.startsJob && isCurrent && image === services.machines.helmImage;
    return isWanted ? (found.obstacle ?? progressOf(scope)) : undefined;
  }
  if (!isCurrent) return undefined;
  if (found.state === "Failed") return failJob(scope, found.cause);

  const latest = await latestRevision(client, spec);
  if (command.action === "upgrade" ? latest?.status !== "deployed" : latest) {
    return failJob(scope, `it ended well, but the release is ${latest?.status ?? "missing"}`);
  }
  checkpoint.installed = latest && { fingerprint, revision: latest.revision };
  checkpoint.startedAt = checkpoint.failure = undefined;
  await jobs.remove();
  const reason = latest ? "Installed" : "Uninstalled";
  const message = `release ${nameOf(spec)}${latest ? `, revision ${latest.revision}` : ""}`;
  context.record({ type: "Normal", reason, message });
  return undefined;
}

async function failJob({ context, spec, command, jobs }: Scope, cause: string): Promise<never> {
  const reason =
    command.action === "upgrade" ? "HelmInstallOrUpgradeFailed" : "HelmUninstallFailed";
  const message = `Helm failed on release ${nameOf(spec)}: ${maskValues(cause, spec.values)}`;
  const readiness = failing(reason, message);
  context.checkpoint.failure = { fingerprint: command.fingerprint, readiness };
  await jobs.remove();
  context.record({ type: "Warning", reason, message });
  throw new Blocked(reason, message, { severity: "Warning", retries: true });
}

async function startIfNeeded(scope: Scope): Promise<Readiness | undefined> {
  const { context, spec, command, client, jobs } = scope;
  const { object, objects, checkpoint, clock, services } = context;
  const found = await latestRevision(client, spec);
  // Upstream's revisions lack Slipway's label.
  const latest = found && isImported(object) ? { ...found, isOurs: true } : found;
  checkpoint.installed ??= installedUpstream(object, command, latest);
  checkpoint.latest = latest && { revision: latest.revision, status: latest.status };
  const installsOnce = spec.reconcileStrategy === "InstallOnce";
  const adopts = object.metadata.annotations?.[ADOPT_RELEASE] === "true";
  const step = nextStep({ ...checkpoint, command, latest, installsOnce, adopts, now: clock.now() });
  if (step === "Nothing") return undefined;
  if (step === "Refuse") {
    const message = `the cluster has a release ${nameOf(spec)} that Slipway did not install; uninstall it, change spec.releaseName, or annotate the HelmChartProxy ${ADOPT_RELEASE}: "true"`;
    throw new Blocked("ReleaseExists", message, { retries: true });
  }
  if (step === "Wait") {
    const message = `someone else's run of Helm has left release ${nameOf(spec)} ${latest?.status}`;
    throw new Blocked("HelmReleasePending", message, { severity: "Warning", retries: true });
  }

  const files = command.action === "upgrade" ? await installFiles(objects, object, spec) : {};
  const target = await permittedTarget(context);
  const placement = isAksCluster(target.cluster)
    ? onSystemPool(client.server)
    : onControlPlane(localApiPort(target));
  const avoidedNodes = await nodesToAvoid(client, placement);
  checkpoint.startedAt = clock.now();
  await context.saveCheckpoint();
  if (step === "RecoverAndRun" && latest) await markFailed(client, latest);
  const image = services.machines.helmImage;
  await jobs.create(jobManifests({ spec, command, files, image, placement, avoidedNodes }));
  return pollAgain(context, progressOf(scope));
}

function progressOf({ context, command, jobs }: Scope): Readiness {
  const { failure } = context.checkpoint;
  if (failure?.fingerprint === command.fingerprint) return failure.readiness;
  const reason = command.action === "upgrade" ? "Installing" : "Uninstalling";
  return waiting(reason, `Helm is running as Job ${JOB_NAMESPACE}/${jobs.name}`);
}

/** Polls less often the longer the Job has taken. */
function pollAgain({ checkpoint, clock, timing }: ReleaseContext, readiness: Readiness): Readiness {
  const waited = clock.now() - (checkpoint.startedAt ?? clock.now());
  checkpoint.dueAt =
    clock.now() + Math.min(timing.retryMax, Math.max(timing.poll, Math.round(waited / 8)));
  return readiness;
}

function nameOf({ namespace, releaseName }: ReleaseSpec): string {
  return `${namespace}/${releaseName}`;
}
