import { canonicalJson } from "../../model/json/canonical-json.ts";
import type { Findings } from "../../model/kind.ts";
import { isEmptySelector, matchesSelector } from "../../model/label-selector.ts";
import type { Manifest } from "../../model/object.ts";
import { under, type Problem } from "../../model/problem.ts";
import { argoMetadataWarnings } from "./argo-metadata.ts";
import { HASH_LABEL } from "./cluster/objects.ts";
import { selected } from "./implementations.ts";
import type { Rollout, RolloutSpec } from "./schema.ts";
import { STRATEGIES } from "./strategies/index.ts";
import { clusterKeyOf, WORKLOAD_CLUSTER } from "./target.ts";

/** Leaves room for what is added to name a ReplicaSet or an AnalysisRun. */
const MAX_NAME_LENGTH = 200;

type RolloutManifest = Manifest & { spec: RolloutSpec };

export function validateRollout(rollout: RolloutManifest, previous?: Rollout): Findings {
  const { spec, metadata } = rollout;
  const [strategy, config] = selected(STRATEGIES, spec.strategy);
  const path = ["spec", "strategy", strategy.name];
  const hasTraffic = previous?.status?.stableRS && previous.status.canary?.weights?.canary.weight;
  const { problems, warnings } = strategy.validate(config, {
    namespace: metadata.namespace,
    replicas: spec.replicas ?? previous?.status?.desiredReplicas,
    inUse: hasTraffic ? previous.spec.strategy[strategy.name] : undefined,
  });
  return {
    problems: [
      ...nameAndLabelProblems(rollout),
      ...under(path, problems),
      ...(previous ? changeProblems(rollout, previous) : []),
    ],
    warnings: [...argoMetadataWarnings(rollout), ...under(path, warnings)],
  };
}

function* nameAndLabelProblems({ metadata, spec }: RolloutManifest): Iterable<Problem> {
  const { labels } = spec.template.metadata;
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
}

/** Refuses edits after which Slipway could not find the pods that it has made. */
function* changeProblems(rollout: RolloutManifest, previous: Rollout): Iterable<Problem> {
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
}
