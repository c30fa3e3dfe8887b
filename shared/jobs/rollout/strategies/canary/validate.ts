import type { Findings } from "../../../../model/kind.ts";
import { under, type Problem } from "../../../../model/problem.ts";
import { podsFor } from "../../release/capacity.ts";
import { scaleAt, weightAt } from "../../release/steps.ts";
import { droppedObjects, missingRouter, routersIn } from "../../routers/traffic-routing.ts";
import type { ValidationContext } from "../strategy.ts";
import { pinnedPods, surgeLimits } from "./pod-counts.ts";
import type { Canary } from "./schema.ts";

const SERVICES = ["stableService", "canaryService"] as const;

export function validateCanary(canary: Canary, context: ValidationContext<Canary>): Findings {
  const { namespace, replicas, inUse } = context;
  const fromRouters = (list: keyof Findings): Problem[] =>
    routersIn(canary.trafficRouting).flatMap(({ router, config, path }) =>
      under(["trafficRouting", ...path], router.validate(config, namespace)[list]),
    );
  return {
    problems: [
      ...stepProblems(canary),
      ...routingProblems(canary),
      ...fromRouters("problems"),
      ...(inUse ? changeProblems(canary, inUse) : []),
    ],
    warnings: [
      ...fromRouters("warnings"),
      ...unusedFields(canary),
      ...(replicas === undefined ? [] : podCountWarnings(canary, replicas)),
    ],
  };
}

function* stepProblems({ steps = [], analysis, trafficRouting }: Canary): Iterable<Problem> {
  for (const [index, step] of steps.entries()) {
    const path = ["steps", index];
    const parts = Object.keys(step);
    if (parts.length === 0) {
      yield {
        path,
        message:
          "needs one of setWeight, pause, analysis and setCanaryScale; an endless pause is `pause: {}`",
      };
    } else if (parts.length > 1) {
      yield { path, message: `has ${parts.join(" and ")}; make each a step of its own` };
    }
    if (step.setCanaryScale && !trafficRouting) {
      yield { path: [...path, "setCanaryScale"], message: "needs trafficRouting" };
    }
  }
  if ((analysis?.startingStep ?? 0) > steps.length) {
    const message = `must be at most ${steps.length}, or the analysis would never start`;
    yield { path: ["analysis", "startingStep"], message };
  }
}

function* routingProblems(canary: Canary): Iterable<Problem> {
  if (canary.stableService !== undefined && canary.stableService === canary.canaryService) {
    yield { path: ["canaryService"], message: "must differ from stableService" };
  }
  if (!canary.trafficRouting) {
    for (const field of ["dynamicStableScale", "scaleDownDelaySeconds"] as const) {
      if (canary[field]) yield { path: [field], message: "needs trafficRouting" };
    }
    return;
  }
  for (const field of SERVICES) {
    if (!canary[field]) yield { path: [field], message: "is required with trafficRouting" };
  }
  yield* under(["trafficRouting"], missingRouter(canary.trafficRouting));
  if (canary.dynamicStableScale && canary.scaleDownDelaySeconds) {
    const message = "cannot go with dynamicStableScale, which leaves no stable pods to keep";
    yield { path: ["scaleDownDelaySeconds"], message };
  }
}

function* changeProblems(canary: Canary, inUse: Canary): Iterable<Problem> {
  const message = "cannot be changed while the canary has traffic; finish or abort the release";
  for (const field of SERVICES) {
    if (canary[field] !== inUse[field]) yield { path: [field], message };
  }
  yield* under(["trafficRouting"], droppedObjects(canary.trafficRouting, inUse.trafficRouting));
}

function unusedFields(canary: Canary): Problem[] {
  const fields = canary.trafficRouting
    ? (["maxSurge", "maxUnavailable"] as const)
    : (["abortScaleDownDelaySeconds", "minPodsPerReplicaSet"] as const);
  const message = `has no effect ${canary.trafficRouting ? "with" : "without"} trafficRouting`;
  return fields.flatMap((field) => (canary[field] === undefined ? [] : { path: [field], message }));
}

function* podCountWarnings(canary: Canary, replicas: number): Iterable<Problem> {
  const { steps = [], trafficRouting } = canary;
  if (!trafficRouting && replicas === 1 && surgeLimits(canary, replicas).maxSurge === 0) {
    const message = "leaves no room for a canary beside the one pod, so a release has a gap";
    yield { path: ["maxSurge"], message };
  }
  for (const [index, { setWeight, setCanaryScale }] of steps.entries()) {
    const needed = podsFor(replicas, weightAt(steps, index));
    const pinned = pinnedPods(replicas, scaleAt(steps, index)) ?? needed;
    if (pinned >= needed || (setWeight === undefined && !setCanaryScale)) continue;
    const message = `its weight needs ${needed} canary pods, so it gets those and not setCanaryScale's ${pinned}`;
    yield { path: ["steps", index], message };
  }
}
