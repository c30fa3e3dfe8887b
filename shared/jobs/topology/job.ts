import { hostedPhase, stateOf, type PipelinePart } from "../../engine/pipeline-part.ts";
import type { Job, ManagedKind, Phase, Pipeline } from "../../engine/pipeline.ts";
import { READY_COLUMNS } from "../../model/condition-columns.ts";
import { textAt } from "../../model/json/json-values.ts";
import type { Column } from "../../model/kind.ts";
import type { StoredObject } from "../../model/object.ts";
import { isAksCluster } from "../../model/cluster-api/aks.ts";
import type { Cluster } from "../../model/cluster-api/cluster.ts";
import { HOW_TO_SWITCH_ON } from "../../model/cluster-api/enrolment.ts";
import { resumeAfterPools } from "./awaited-pools.ts";
import { clusterKind } from "./cluster-kind.ts";
import { deletedWith, deletionPhases } from "./deletion-phases.ts";
import { deriveTopology } from "./derive.ts";
import { newCheckpoint, refresh, type TopologyCheckpoint } from "./checkpoint.ts";
import { topologyPhases } from "./phases.ts";
import { isForAks, reviewAksTopology } from "./rules/aks-topology.ts";
import { observeCluster } from "./status/observe.ts";
import { reportCluster, reportDeletion } from "./status/report.ts";
import { clusterStatusSchema } from "./status/schema.ts";
import { deadEndOf } from "./status/dead-end.ts";
import { completionOf } from "./status/completion.ts";
import { statusKeepingDefaults } from "./variables/kept-defaults.ts";

const phaseColumn: Column<unknown> = {
  name: "Phase",
  description: "How far it has come.",
  jsonPath: ".status.phase",
  value: (cluster) => textAt(cluster, "status.phase"),
};

const NO_MACHINES = { path: [], message: "Slipway makes networks in Azure, but no machines" };
const NO_AKS = {
  path: [],
  message: `machines are off, so Slipway builds nothing in Azure for this AKS cluster; to switch them on, ${HOW_TO_SWITCH_ON}`,
};

type ClusterPipeline<Services> = Pipeline<Services, TopologyCheckpoint>;
type Parts<Services> = readonly PipelinePart<Services>[];

/** What other jobs add to a Cluster whose machines Slipway makes. */
export interface MachineParts<Services> {
  appliesTo(cluster: StoredObject): boolean;
  parts: Parts<Services>;
}

/** The Cluster's row in the table of kinds. */
export function managedCluster<Services>(machines: MachineParts<Services>): ManagedKind<Services> {
  return {
    ...clusterKind,
    finalizer: "slipway.dev/topology",
    status: clusterStatusSchema,
    columns: [phaseColumn, ...READY_COLUMNS, ...(clusterKind.columns ?? [])],
    completion: completionOf,
    kstatus: { deadEnd: deadEndOf },
    statusAfter: statusKeepingDefaults,
    async review(cluster, previous, objects) {
      const hasMachinesOn = machines.appliesTo(cluster);
      const edit = { cluster: cluster as Cluster, previous: previous as Cluster | undefined };
      const own = await reviewAksTopology({ ...edit, hasMachinesOn }, objects);
      if (!hasMachinesOn) {
        const warning = (await isForAks(edit.cluster, objects)) ? NO_AKS : NO_MACHINES;
        return { problems: own.problems, warnings: [...own.warnings, warning] };
      }
      const parts = partsFor(machines, cluster);
      const problems = parts.flatMap((part) => part.problems?.(cluster, previous, objects) ?? []);
      const warnings = parts.flatMap(
        (part) => (previous && part.warnings?.(cluster, previous, objects)) ?? [],
      );
      return {
        problems: [own.problems, ...(await Promise.all(problems))].flat(),
        warnings: [own.warnings, ...(await Promise.all(warnings))].flat(),
      };
    },
    job: clusterJob(machines),
  };
}

function partsFor<Services>(
  machines: MachineParts<Services>,
  cluster: StoredObject,
): Parts<Services> {
  if (!machines.appliesTo(cluster)) return [];
  return machines.parts.filter((part) => part.appliesTo?.(cluster) ?? true);
}

function clusterJob<Services>(machines: MachineParts<Services>): Job<Services, TopologyCheckpoint> {
  const { parts } = machines;
  const phases = topologyPhases((cluster) => machines.appliesTo(cluster));
  return {
    newCheckpoint,
    reconcile: pipelineOf("topology", phases, parts, parts),
    shorterPipeline(cluster) {
      const hosted = partsFor(machines, cluster);
      return (cluster as Cluster).spec.topology
        ? pipelineOf("topology", phases, hosted, parts)
        : pipelineOf("cluster-status", [], hosted, parts);
    },
    derive: (cluster, objects, admission) =>
      deriveTopology(cluster as Cluster, machines.appliesTo(cluster), objects, admission),
    async preview(context) {
      const hosted = partsFor(machines, context.object);
      const previews = await Promise.all(hosted.flatMap((part) => part.preview?.(context) ?? []));
      const isOff = isAksCluster(context.object as Cluster) && !machines.appliesTo(context.object);
      return {
        resources: previews.flatMap(({ resources }) => resources),
        warnings: isOff ? [NO_AKS.message] : previews.flatMap(({ warnings }) => warnings),
        upgrade: previews.flatMap(({ upgrade = [] }) => upgrade),
        replacement: previews.find(({ replacement }) => replacement)?.replacement,
        blockers: previews.flatMap(({ blockers = [] }) => blockers),
      };
    },
    delete: deletionPipeline(parts),
    deletes: deletedWith,
  };
}

// (infrastructure-cluster → control-plane → machine-deployments) → (the parts) → update-status
function pipelineOf<Services>(
  name: string,
  phases: ClusterPipeline<Services>["phases"],
  parts: Parts<Services>,
  all: Parts<Services>,
): ClusterPipeline<Services> {
  const kept = new Set(parts.flatMap((part) => part.statusFields));
  const dropped = all.flatMap((part) => part.statusFields).filter((field) => !kept.has(field));
  const removal = {
    conditions: [],
    status: Object.fromEntries(dropped.map((field) => [field, undefined])),
  };
  return {
    name,
    phases: [...phases, ...parts.map(hostedPhase)],
    refresh(checkpoint, cause) {
      refresh(checkpoint);
      // Once machines are switched on again, nothing that the parts knew can be trusted.
      if (parts.length === 0 && checkpoint.parts) checkpoint.parts = {};
      for (const part of parts) part.refresh(stateOf(part, checkpoint), cause);
    },
    async observe(cluster, checkpoint, objects) {
      await resumeAfterPools(cluster, checkpoint, objects);
      checkpoint.seen = await observeCluster(cluster as Cluster, objects);
      for (const part of parts) await part.observe?.(cluster, stateOf(part, checkpoint), objects);
    },
    report(input) {
      const { object, checkpoint } = input;
      const reports = parts.map((part) => part.report(stateOf(part, checkpoint), object));
      // In a Cluster that never had machines on, those fields are someone else's.
      if (checkpoint.parts) reports.push(removal);
      return reportCluster(input, reports, conditionTypesOf(all));
    },
  };
}

// (the parts) → machine-deployments → control-plane → infrastructure-cluster → update-status
function deletionPipeline<Services>(all: Parts<Services>): ClusterPipeline<Services> {
  const parts = all.filter(({ runsInDeletion }) => runsInDeletion);
  // A Cluster that never had machines on has no state for the parts, and skips them.
  const hosted = parts.map(hostedPhase).map((phase): Phase<Services, TopologyCheckpoint> => ({
    ...phase,
    isNeeded: (checkpoint) => checkpoint.parts !== undefined,
    dueAt: (checkpoint) => checkpoint.parts && phase.dueAt(checkpoint),
  }));
  return {
    name: "delete-topology",
    phases: [...hosted, ...deletionPhases],
    refresh(checkpoint, cause) {
      refresh(checkpoint);
      if (checkpoint.parts)
        for (const part of parts) part.refresh(stateOf(part, checkpoint), cause);
    },
    report: (input) => reportDeletion(input, conditionTypesOf(all)),
  };
}

function conditionTypesOf<Services>(parts: Parts<Services>): string[] {
  return parts.flatMap(({ conditionTypes }) => conditionTypes);
}
