import { z } from "zod";
import { ANY_NAME } from "../../../model/annotations.ts";
import { asStored, isAsStored } from "../../../model/json/json-values.ts";
import type { Kind, Completion } from "../../../model/kind.ts";
import type { Stored } from "../../../model/object.ts";
import type { Problem } from "../../../model/problem.ts";
import { argoMetadataWarnings } from "../argo-metadata.ts";
import { ARGO_GROUP, ARGO_VERSION, WORKLOAD_CLUSTER } from "../target.ts";
import { gateWarnings } from "./warnings.ts";
import { runSpec, templateSpec } from "./schema.ts";
import type { AnalysisRunSpec, AnalysisTemplateSpec } from "./schema.ts";
import { isVerdict, runStatus, type AnalysisRunStatus } from "./status-schema.ts";
import { runProblems, templateFindings } from "./validate.ts";

export type { AnalysisRunSpec, AnalysisRunStatus };
export type AnalysisTemplate = Stored<{ spec: AnalysisTemplateSpec }>;
export type AnalysisRun = Stored<{ spec: AnalysisRunSpec; status?: AnalysisRunStatus }>;

export const analysisTemplateKind: Kind<{ spec: AnalysisTemplateSpec }> = {
  group: ARGO_GROUP,
  versions: [ARGO_VERSION],
  kind: "AnalysisTemplate",
  plural: "analysistemplates",
  shortNames: ["at"],
  namespaced: true,
  schema: z.strictObject({ spec: templateSpec.describe("What to measure, and how to judge it.") }),
  validate(template) {
    const { problems, warnings } = templateFindings(template.spec);
    return { problems, warnings: [...argoMetadataWarnings(template), ...warnings] };
  },
};

export const clusterAnalysisTemplateKind: Kind<{ spec: AnalysisTemplateSpec }> = {
  ...analysisTemplateKind,
  kind: "ClusterAnalysisTemplate",
  plural: "clusteranalysistemplates",
  shortNames: ["cat"],
  namespaced: false,
};

export const analysisRunKind: Kind<{ spec: AnalysisRunSpec }> = {
  group: ARGO_GROUP,
  versions: [ARGO_VERSION],
  kind: "AnalysisRun",
  plural: "analysisruns",
  shortNames: ["ar"],
  namespaced: true,
  schema: z.strictObject({ spec: runSpec.describe("What to measure, and how to judge it.") }),
  status: runStatus,
  // A Rollout promotes on this status, so only Slipway may write it.
  reservedStatus: Object.keys(runStatus.shape),
  annotations: { [WORKLOAD_CLUSTER]: ANY_NAME },
  columns: [
    {
      name: "Status",
      description: "Its phase.",
      value: (run: AnalysisRun) => run.status?.phase ?? "Pending",
    },
    {
      name: "Measurements",
      description: "How many it has taken, errors included.",
      value: (run: AnalysisRun) =>
        (run.status?.metricResults ?? []).reduce((sum, { count, error }) => sum + count + error, 0),
    },
    {
      name: "Message",
      description: "Why the run is in that phase.",
      priority: 1,
      value: (run: AnalysisRun) => run.status?.message,
    },
  ],
  validate(run, previous) {
    const { spec } = run;
    const ignored = argoMetadataWarnings(run);
    if (previous) return { problems: [...changeProblems(spec, previous.spec)], warnings: ignored };
    const problems = runProblems(spec);
    return { problems, warnings: problems.length > 0 ? [] : [...ignored, ...gateWarnings(spec)] };
  },
  completion({ status }: AnalysisRun): Completion {
    const { phase = "Pending", message } = status ?? {};
    if (!isVerdict(phase)) return { state: "waiting", reason: phase, message };
    return { state: phase === "Successful" ? "done" : "failed", reason: phase, message };
  },
};

function* changeProblems(spec: AnalysisRunSpec, before: AnalysisRunSpec): Iterable<Problem> {
  if (before.terminate && !spec.terminate) {
    yield { path: ["spec", "terminate"], message: "cannot be undone; create another run" };
  }
  for (const field of ["metrics", "args", "dryRun", "measurementRetention"] as const) {
    if (isAsStored(spec[field] ?? [], asStored(before[field] ?? []))) continue;
    yield { path: ["spec", field], message: "cannot be changed; create another run" };
  }
}
