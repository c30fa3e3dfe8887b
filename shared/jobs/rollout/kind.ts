import { z } from "zod";
import { ANY_NAME, DELETION_POLICIES, DELETION_POLICY } from "../../model/annotations.ts";
import { conditionsOf } from "../../model/condition.ts";
import type { Column, Kind } from "../../model/kind.ts";
import { rolloutActions } from "./actions.ts";
import { templateKeysOf } from "./gates.ts";
import { rolloutSpec, type Rollout, type RolloutSpec } from "./schema.ts";
import { rolloutStatus, type RolloutStatus } from "./status-schema.ts";
import { ROUTER_NOUN } from "./routers/traffic-routing.ts";
import { gatesOf, stepsOf } from "./strategies/index.ts";
import { ARGO_GROUP, ARGO_VERSION, clusterKeyOf, WORKLOAD_CLUSTER } from "./target.ts";
import { validateRollout } from "./validate.ts";

type Content = { spec: RolloutSpec; status?: RolloutStatus };

function column(
  name: string,
  description: string,
  value: Column<Content>["value"],
): Column<Content> {
  return { name, description, value };
}

export const rolloutKind: Kind<Content> = {
  group: ARGO_GROUP,
  versions: [ARGO_VERSION],
  kind: "Rollout",
  plural: "rollouts",
  shortNames: ["ro"],
  namespaced: true,
  finalizer: "slipway.dev/rollout",
  schema: z.strictObject({
    spec: rolloutSpec.describe("The pods, and how a change reaches them."),
  }),
  status: rolloutStatus,
  // Argo's kubectl plugin steers by patching the status, which here would be accepted and then lost.
  reservedStatus: Object.keys(rolloutStatus.shape),
  wakingStatus: ["requests"],
  actions: rolloutActions,
  scale: {
    desired: ["spec", "replicas"],
    implied: ["status", "desiredReplicas"],
    observed: ["status", "HPAReplicas"],
    selector: ["status", "selector"],
  },
  annotations: { [WORKLOAD_CLUSTER]: ANY_NAME, [DELETION_POLICY]: DELETION_POLICIES },
  columns: [
    column(
      "Phase",
      "Healthy, Progressing, Paused or Degraded.",
      (it) => current(it)?.phase ?? "Progressing",
    ),
    column("Revision", "Counts the changes of its pod template.", ({ status }) => status?.revision),
    column("Step", "How many steps are done.", ({ spec, status }) => {
      return `${status?.currentStepIndex ?? 0}/${stepsOf(spec).length}`;
    }),
    column(
      "Weight",
      `The canary's share on the ${ROUTER_NOUN}s.`,
      (it) => it.status?.canary?.weights?.canary.weight,
    ),
    column(
      "Desired",
      "spec.replicas, or the count that stands for it.",
      (it) => current(it)?.desiredReplicas ?? it.spec.replicas ?? it.status?.desiredReplicas,
    ),
    column("Available", "Pods of all revisions.", ({ status }) => status?.availableReplicas ?? 0),
    { ...column("Message", "Why it is in that phase.", (it) => current(it)?.message), priority: 1 },
  ],
  validate: validateRollout,
  references: (rollout) => [
    { target: clusterKeyOf(rollout), watches: true, protects: true },
    ...gatesOf(rollout.spec)
      .flatMap((gate) => templateKeysOf(rollout, gate))
      .map((target) => ({ target, watches: true })),
  ],
  // Its observedGeneration is a string, as in Argo, and kstatus can read only a number.
  kstatus: false,
  completion(rollout) {
    const { phase, message, requests } = current(rollout) ?? {};
    const mayRecover = requests?.some(({ action }) => action === "retry");
    if (!phase || (requests && (mayRecover || phase !== "Degraded")))
      return { state: "waiting", reason: "Pending" };
    const reason = conditionsOf(rollout).find(({ type }) => type === "Ready")?.reason ?? phase;
    if (phase === "Healthy") return { state: "done", reason };
    return { state: phase === "Degraded" ? "failed" : "waiting", reason, message };
  },
};

function current({ metadata, status }: Rollout): RolloutStatus | undefined {
  return status?.observedGeneration === String(metadata.generation) ? status : undefined;
}
