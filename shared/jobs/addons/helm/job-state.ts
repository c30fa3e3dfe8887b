import type { Stored } from "../../../model/object.ts";
import { MINUTE } from "../../../runtime/clock.ts";
import { excerpt } from "../../../runtime/text.ts";
import { failing, type Readiness } from "../readiness.ts";

interface Detail {
  reason?: string;
  message?: string;
}

type Conditions = (Detail & { type: string; status: string })[];

export type HelmJob = Stored<{ status?: { conditions?: Conditions } }>;

export type Pod = Stored<{
  status?: Detail & {
    phase?: string;
    conditions?: Conditions;
    containerStatuses?: {
      state?: { waiting?: Detail; terminated?: Detail & { exitCode?: number } };
    }[];
  };
}>;

export type JobState =
  | { state: "Starting"; obstacle: Readiness | undefined }
  | { state: "Running" }
  | { state: "Succeeded" }
  /** The cause may quote values. */
  | { state: "Failed"; cause: string };

/** Longer than a pod normally takes to be created and scheduled. */
const PATIENCE = MINUTE;
const PULL_PATIENCE = 5 * MINUTE;
const PULL_FAILURES =
  /^(ErrImage|ImagePull|InvalidImageName|ImageInspectError|RegistryUnavailable)/;

export function jobStateOf(job: HelmJob, allPods: Pod[], waited: number): JobState {
  // The pods of the Job before this one may not have been collected yet.
  const pod = allPods.find(({ metadata: { ownerReferences: owners } }) => {
    return owners?.some(({ uid }) => uid === job.metadata.uid) ?? true;
  });
  const holding = job.status?.conditions?.filter(({ status }) => status === "True") ?? [];
  if (holding.some(({ type }) => type === "Complete")) return { state: "Succeeded" };
  // "Failed" follows only when the pod has stopped, which on a dead Node it never does.
  const failure = holding.find(({ type }) => type === "Failed" || type === "FailureTarget");
  if (failure) return { state: "Failed", cause: causeOf(pod) ?? describe(failure) };
  if (pod && (pod.status?.phase ?? "Pending") !== "Pending") return { state: "Running" };
  return { state: "Starting", obstacle: obstacleOf(job, pod, waited) };
}

/** Whether Helm may still be at work in a pod. Its token stops working a minute after its deletion. */
export function isActive({ metadata: { deletionTimestamp }, status }: Pod, now: number): boolean {
  if (status?.phase === "Succeeded" || status?.phase === "Failed") return false;
  return !deletionTimestamp || now < Date.parse(deletionTimestamp) + MINUTE;
}

function causeOf(pod: Pod | undefined): string | undefined {
  const ended = pod?.status?.containerStatuses?.[0]?.state?.terminated;
  const output = ended?.message ?? "";
  const error = /^Error: (.*)/ms.exec(output)?.[1];
  if (error) return error.trim();
  if (pod?.status?.reason) return describe(pod.status);
  if (!ended) return undefined;
  return `it ended with code ${ended.exitCode} (${describe({ ...ended, message: output.trim() })})`;
}

function obstacleOf(job: HelmJob, pod: Pod | undefined, waited: number): Readiness | undefined {
  const name = `Job ${job.metadata.namespace}/${job.metadata.name}`;
  const wait = pod?.status?.containerStatuses?.[0]?.state?.waiting ?? {};
  if (PULL_FAILURES.test(wait.reason ?? "")) {
    const advice = "let the Nodes reach its registry, or set SLIPWAY_HELM_IMAGE to a copy";
    return failing(
      "ImagePullFailed",
      `${name} cannot pull Helm's image (${brief(wait)}); ${advice}`,
    );
  }
  if (waited < PATIENCE) return undefined;
  if (!pod) {
    const advice = "its events say whether a quota or an admission webhook refuses it";
    return failing("PodNotCreated", `${name} has no pod; ${advice}`);
  }
  const unscheduled = pod.status?.conditions?.find(
    ({ type, status }) => type === "PodScheduled" && status === "False",
  );
  if (unscheduled) {
    const cause = `needs a control-plane Node (${brief(unscheduled)})`;
    return failing("PodUnschedulable", `the pod of ${name} cannot be scheduled, and ${cause}`);
  }
  const mayBePulling = !wait.reason || wait.reason === "ContainerCreating";
  if (mayBePulling && waited < PULL_PATIENCE) return undefined;
  const cause = brief(wait) || "its Node reports nothing";
  return failing("PodNotStarted", `the pod of ${name} has not started (${cause}); see its events`);
}

function describe({ reason, message }: Detail): string {
  return [reason, message].filter(Boolean).join(": ");
}

function brief(detail: Detail): string {
  return excerpt(describe(detail), 400);
}
