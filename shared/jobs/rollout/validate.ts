import { canonicalJson } from "../../model/json/canonical-json.ts";
import { objectName } from "../../model/fields.ts";
import type { Findings } from "../../model/kind.ts";
import { isEmptySelector, matchesSelector } from "../../model/label-selector.ts";
import type { Manifest } from "../../model/object.ts";
import type { Problem } from "../../model/problem.ts";
import { argoMetadataWarnings } from "./argo-metadata.ts";
import { HASH_LABEL } from "./cluster/objects.ts";
import { leewayOf, pinnedPods, podsFor } from "./release/replicas.ts";
import {
  CANARY,
  isRouted,
  listedRoutes,
  routesOf,
  scaleAt,
  stepsOf,
  weightAt,
} from "./release/steps.ts";
import { OPENSHIFT_PLUGIN, type Rollout, type RolloutSpec, type SizedSpec } from "./schema.ts";
import { clusterKeyOf, WORKLOAD_CLUSTER } from "./target.ts";

/** Leaves room for what is added to name a ReplicaSet or an AnalysisRun. */
const MAX_NAME_LENGTH = 200;
const PLUGIN = [...CANARY, "trafficRouting", "plugins", OPENSHIFT_PLUGIN];

type Given = Manifest & { spec: RolloutSpec };

export function validateRollout(rollout: Given, previous?: Rollout): Findings {
  const { spec } = rollout;
  const replicas = spec.replicas ?? previous?.status?.desiredReplicas;
  return {
    problems: [
      ...identityProblems(rollout),
      ...stepProblems(spec),
      ...(isRouted(spec) ? routingProblems(rollout) : unroutedProblems(spec)),
      ...(previous ? changeProblems(rollout, previous) : []),
    ],
    warnings: [
      ...argoMetadataWarnings(rollout),
      ...warningsOf(rollout),
      ...(replicas === undefined ? [] : podCountWarnings({ ...spec, replicas })),
    ],
  };
}

function* identityProblems({ metadata, spec }: Given): Iterable<Problem> {
  const { labels } = spec.template.metadata;
  const { stableService, canaryService } = spec.strategy.canary;
  const labelsPath = ["spec", "template", "metadata", "labels"];
  if (metadata.name.length > MAX_NAME_LENGTH) {
    yield { path: ["metadata", "name"], message: `must be at most ${MAX_NAME_LENGTH} characters` };
  }
  if (isEmptySelector(spec.selector)) {
    yield { path: ["spec", "selector"], message: "must not be empty, or it selects every pod" };
  } else if (!matchesSelector(spec.selector, labels)) {
    yield { path: labelsPath, message: "must match spec.selector" };
  }
  if (HASH_LABEL in labels) {
    yield { path: [...labelsPath, HASH_LABEL], message: "is set by Slipway; remove it" };
  }
  if (stableService !== undefined && stableService === canaryService) {
    yield { path: [...CANARY, "canaryService"], message: "must differ from stableService" };
  }
}

function* stepProblems(spec: RolloutSpec): Iterable<Problem> {
  const steps = stepsOf(spec);
  for (const [index, step] of steps.entries()) {
    const path = [...CANARY, "steps", index];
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
    if (step.setCanaryScale && !isRouted(spec)) {
      yield { path: [...path, "setCanaryScale"], message: "needs trafficRouting" };
    }
  }
  if ((spec.strategy.canary.analysis?.startingStep ?? 0) > steps.length) {
    const message = `must be at most ${steps.length}, or the analysis would never start`;
    yield { path: [...CANARY, "analysis", "startingStep"], message };
  }
}

function* routingProblems({ metadata, spec }: Given): Iterable<Problem> {
  const { canary } = spec.strategy;
  for (const field of ["stableService", "canaryService"] as const) {
    if (!canary[field])
      yield { path: [...CANARY, field], message: "is required with trafficRouting" };
  }
  if (listedRoutes(spec).length === 0) {
    const message = `needs plugins["${OPENSHIFT_PLUGIN}"].routes`;
    yield { path: [...CANARY, "trafficRouting"], message };
  }
  for (const [index, route] of listedRoutes(spec).entries()) {
    const name = route.replace(`${metadata.namespace}/`, "");
    if (objectName.safeParse(name).success) continue;
    const message = `must name a Route in namespace ${metadata.namespace}, where its Services are`;
    yield { path: [...PLUGIN, "routes", index], message };
  }
  if (canary.dynamicStableScale && canary.scaleDownDelaySeconds) {
    const message = "cannot go with dynamicStableScale, which leaves no stable pods to keep";
    yield { path: [...CANARY, "scaleDownDelaySeconds"], message };
  }
}

function* unroutedProblems({ strategy: { canary } }: RolloutSpec): Iterable<Problem> {
  for (const field of ["dynamicStableScale", "scaleDownDelaySeconds"] as const) {
    if (canary[field]) yield { path: [...CANARY, field], message: "needs trafficRouting" };
  }
}

/** Slipway would lose sight of pods, or of a Route that still sends them traffic. */
function* changeProblems(rollout: Given, previous: Rollout): Iterable<Problem> {
  const { spec } = rollout;
  if (!previous.status?.stableRS) return;
  if (canonicalJson(spec.selector) !== canonicalJson(previous.spec.selector)) {
    yield { path: ["spec", "selector"], message: "cannot be changed; make a new Rollout" };
  }
  const cluster = clusterKeyOf(previous).name;
  if (clusterKeyOf(rollout).name !== cluster) {
    const message = `cannot be changed: its pods are in WorkloadCluster ${cluster}`;
    yield { path: ["metadata", "annotations", WORKLOAD_CLUSTER], message };
  }

  if (!previous.status.canary?.weights?.canary.weight) return;
  const message = "cannot be changed while the canary has traffic; finish or abort the release";
  for (const field of ["stableService", "canaryService"] as const) {
    const isSame = spec.strategy.canary[field] === previous.spec.strategy.canary[field];
    if (!isSame) yield { path: [...CANARY, field], message };
  }
  const dropped = routesOf(previous.spec).find((route) => !routesOf(spec).includes(route));
  if (dropped) {
    const rule = `must keep ${dropped} while the canary has traffic; finish or abort the release`;
    yield { path: [...PLUGIN, "routes"], message: rule };
  }
}

function* warningsOf({ metadata, spec }: Given): Iterable<Problem> {
  const { canary } = spec.strategy;
  const namespace = canary.trafficRouting?.plugins?.[OPENSHIFT_PLUGIN]?.namespace;
  if (namespace !== undefined && namespace !== metadata.namespace) {
    const message = `is ignored, as by Argo's plugin: the Routes are those in ${metadata.namespace}`;
    yield { path: [...PLUGIN, "namespace"], message };
  }
  const idle = isRouted(spec)
    ? (["maxSurge", "maxUnavailable"] as const)
    : (["abortScaleDownDelaySeconds", "minPodsPerReplicaSet"] as const);
  for (const field of idle.filter((name) => canary[name] !== undefined)) {
    const message = `has no effect ${isRouted(spec) ? "with" : "without"} trafficRouting`;
    yield { path: [...CANARY, field], message };
  }
}

function* podCountWarnings(spec: SizedSpec): Iterable<Problem> {
  if (!isRouted(spec) && spec.replicas === 1 && leewayOf(spec).surge === 0) {
    const message = "leaves no room for a canary beside the one pod, so a release has a gap";
    yield { path: [...CANARY, "maxSurge"], message };
  }
  for (const [index, { setWeight, setCanaryScale }] of stepsOf(spec).entries()) {
    const needed = podsFor(spec, weightAt(spec, index));
    const pinned = pinnedPods(spec, scaleAt(spec, index)) ?? needed;
    if (pinned >= needed || (setWeight === undefined && !setCanaryScale)) continue;
    const message = `its weight needs ${needed} canary pods, so it gets those and not setCanaryScale's ${pinned}`;
    yield { path: [...CANARY, "steps", index], message };
  }
}
