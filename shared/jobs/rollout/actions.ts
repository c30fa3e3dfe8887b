import { z } from "zod";
import type { Action, ActionRequest, ActionResult } from "../../model/action.ts";
import { digestOf } from "./release/steps.ts";
import type { Rollout, RolloutSpec } from "./schema.ts";
import type { RolloutStatus, SteeringRequest } from "./status-schema.ts";

const MAX_REQUESTS = 20;

type Content = { spec: RolloutSpec; status?: RolloutStatus };
type RequestFields = Pick<SteeringRequest, "action" | "attempt" | "step">;

const revision = z.int().min(0).describe("The revision that is meant: status.revision.");
const anyRevision = z.strictObject({ revision: revision.optional() });

const promotion = z
  .strictObject({
    revision,
    step: z.int().min(0).optional().describe("The step that is meant: status.currentStepIndex."),
    full: z.boolean().optional().describe("Skips all remaining steps and analyses."),
  })
  .refine(({ step, full }) => full || step !== undefined, {
    path: ["step"],
    error: "is required, so that a repeated promote skips no gate; use status.currentStepIndex",
  });

const promote: Action<Content, z.infer<typeof promotion>> = {
  description: "Ends the pause that the Rollout is in, or with `full` skips all remaining steps.",
  lane: "promote",
  parameters: promotion,
  take(rollout, request) {
    const { status = {}, spec, metadata } = rollout;
    const { step, full } = request.parameters;
    const at = `revision ${status.revision}, step ${status.currentStepIndex}`;
    const isAborting = status.requests?.some(({ action }) => action === "abort");
    const refusal =
      refuseOtherRevision(rollout, request.parameters.revision) ?? refuseIfStable(rollout);
    if (refusal) return { refusal };
    if (status.abort || isAborting) return { refusal: "the release is aborted; retry it first" };
    if (step !== undefined && step !== status.currentStepIndex) {
      return { refusal: `it is at ${at}, not step ${step}; nothing is promoted` };
    }
    if (!full && !status.controllerPause && !spec.paused) {
      return { refusal: `it is not paused at ${at}; only a full promote skips a running step` };
    }

    const { paused: _, ...resumed } = spec;
    const generation = metadata.generation + 1;
    const subject = spec.paused
      ? { ...rollout, metadata: { ...metadata, generation }, spec: resumed }
      : rollout;
    const asked = {
      action: full ? "promote-full" : "promote",
      attempt: status.attempt,
      step,
    } as const;
    return enqueue(subject, request, asked, `${at} is to be promoted${full ? " fully" : ""}`);
  },
};

const abort: Action<Content, z.infer<typeof anyRevision>> = {
  description: "Returns all traffic to the stable revision.",
  lane: "abort",
  parameters: anyRevision,
  take(rollout, request) {
    const refusal =
      refuseOtherRevision(rollout, request.parameters.revision) ?? refuseIfStable(rollout);
    if (refusal) return { refusal };
    if (isAborted(rollout)) return { message: "the release is already aborted" };
    return enqueue(rollout, request, { action: "abort" }, "the release is to be aborted");
  },
};

const retry: Action<Content, z.infer<typeof anyRevision>> = {
  description: "Starts an aborted release again from step 0.",
  lane: "abort",
  parameters: anyRevision,
  take(rollout, request) {
    const refusal = refuseOtherRevision(rollout, request.parameters.revision);
    if (refusal) return { refusal };
    const isRepeat = rollout.status?.requests?.at(-1)?.action === "retry";
    if (!isAborted(rollout) && !isRepeat) return { refusal: "the release is not aborted" };
    return enqueue(rollout, request, { action: "retry" }, "the release is to start again");
  },
};

export const rolloutActions = { promote, abort, retry };

/** Whether the status describes the spec's current pod template. */
function isDescribed({ spec, status }: Rollout): boolean {
  return status?.template === digestOf(spec.template);
}

function refuseOtherRevision(rollout: Rollout, meant: number | undefined): string | undefined {
  const current = rollout.status?.revision;
  if (rollout.metadata.deletionTimestamp) return "it is being deleted";
  if (meant === undefined) return undefined;
  if (!isDescribed(rollout)) return "its latest pod template has no revision yet; look again";
  return meant === current ? undefined : `it is at revision ${current}, not ${meant}`;
}

function refuseIfStable(rollout: Rollout): string | undefined {
  const { currentPodHash, stableRS, revision: current } = rollout.status ?? {};
  if (!isDescribed(rollout) || currentPodHash !== stableRS) return undefined;
  return `no release is under way: revision ${current} is stable; to go back, apply the old template`;
}

/** Whether the release is aborted once the queued requests have been applied. */
function isAborted(rollout: Rollout): boolean {
  const template = digestOf(rollout.spec.template);
  const latest = rollout.status?.requests?.findLast(
    (each) => each.template === template && (each.action === "abort" || each.action === "retry"),
  );
  return latest
    ? latest.action === "abort"
    : isDescribed(rollout) && rollout.status?.abort === true;
}

function enqueue(
  rollout: Rollout,
  { id, by }: ActionRequest<unknown>,
  asked: RequestFields,
  message: string,
): ActionResult {
  const template = digestOf(rollout.spec.template);
  const { requests: waiting = [] } = rollout.status ?? {};
  const last = waiting.at(-1);
  const isRepeat =
    last?.action === asked.action && last.step === asked.step && last.template === template;
  if (isRepeat) return { message };
  if (waiting.length >= MAX_REQUESTS && asked.action !== "abort") {
    return { refusal: `${MAX_REQUESTS} requests are waiting already; see the Rollout's status` };
  }
  const requests = [...waiting, { id, by, template, ...asked }];
  return { object: { ...rollout, status: { ...rollout.status, requests } }, message };
}
