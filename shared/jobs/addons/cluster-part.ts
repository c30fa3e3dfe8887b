import { isDeepStrictEqual } from "node:util";
import { waiting } from "../../engine/conditions.ts";
import type { PipelinePart } from "../../engine/pipeline-part.ts";
import type { Outcome, PhaseContext } from "../../engine/pipeline.ts";
import type { ClusterServices } from "../../kube/managed-cluster.ts";
import { isEnrolled, MACHINES_FINALIZER } from "../../model/cluster-api/enrolment.ts";
import { withFinalizer } from "../../model/deletion.ts";
import { keyOf, type StoredObject } from "../../model/object.ts";
import { retryOnConflict } from "../../store/errors.ts";
import { listReleases, PROXY, proxyNameOf } from "./helm/release-proxy.ts";
import { deleteUnselected, syncRelease, wakeDrifted, wakeResumed } from "./helm/sync-releases.ts";
import { addonKey, listAddons } from "./objects.ts";
import { previewAddons } from "./preview.ts";
import { failureOf, outcomeOf, ready, scheduleRetry, worstOf } from "./readiness.ts";
import type { Progress, Readiness } from "./readiness.ts";
import { applySet, type SetProgress } from "./resource-set/apply-set.ts";
import { adoptBinding } from "./resource-set/binding.ts";
import { SET } from "./resource-set/schema.ts";
import { labelWarnings } from "./review.ts";
import { selectsCluster, type AddonStatus } from "./selection.ts";
import { permittedTarget, type Target } from "./target.ts";

interface AddonsState extends Progress, SetProgress {
  addons?: AddonStatus[];
}

type Context = PhaseContext<ClusterServices, AddonsState>;

const ADDONS_READY = "AddonsReady";

/**
 * The phase of a Cluster that installs the add-ons which select it. It applies resource sets
 * itself, and gives each chart a HelmReleaseProxy, whose own job runs Helm.
 */
export const addonsPart: PipelinePart<ClusterServices, AddonsState> = {
  phase: { name: "addons", run, dueAt: ({ dueAt }) => dueAt },
  conditionTypes: [ADDONS_READY],
  statusFields: ["addons"],
  warnings: labelWarnings,
  preview: previewAddons,
  newState: () => ({ dueAt: 0 }),
  refresh(state) {
    state.dueAt = 0;
  },
  report({ readiness = waiting("Pending", "add-ons have not been looked for yet"), addons = [] }) {
    const status = { addons: addons.length > 0 ? addons : undefined };
    return { conditions: [{ type: ADDONS_READY, ...readiness }], status };
  },
};

async function run(context: Context): Promise<Outcome> {
  const { checkpoint } = context;
  let target: Target;
  try {
    target = await permittedTarget(context);
  } catch (error) {
    // A pause changes nothing about what is installed, so the last result stands.
    const { readiness } = failureOf(error);
    checkpoint.readiness ??= readiness;
    checkpoint.dueAt = undefined;
    return outcomeOf(readiness);
  }

  const { addons, retries } = await installAddons(context, target);
  await publish(context, addons);
  const parts = addons.map((addon) => ({ ...addon, subject: `${addon.kind} ${addon.name}` }));
  checkpoint.readiness = worstOf(parts) ?? ready(addons.length > 0 ? "Installed" : "NoAddons");
  if (retries) scheduleRetry(context);
  else Object.assign(checkpoint, { dueAt: undefined, failures: 0 });
  return outcomeOf(checkpoint.readiness);
}

/** One add-on's failure holds up no other. */
async function installAddons(
  context: Context,
  target: Target,
): Promise<{ addons: AddonStatus[]; retries: boolean }> {
  const { objects } = context;
  const { cluster } = target;
  const [proxies, sets, releases] = await Promise.all([
    listAddons(objects, cluster, PROXY),
    listAddons(objects, cluster, SET),
    listReleases(objects, cluster),
  ]);
  await adoptBinding(context, cluster);
  const addons = await deleteUnselected(context, target, proxies, releases);
  let retries = false;
  for (const addon of [...proxies, ...sets]) {
    const { kind, metadata } = addon;
    const isSelected = selectsCluster(addon, cluster);
    if (metadata.deletionTimestamp || isSelected === false) continue;
    let readiness: Readiness;
    try {
      await enrol(context, addon);
      // An add-on with a faulty selector says so itself. It concerns only the Clusters that have it.
      const isInstalled = kind === PROXY && releases.map(proxyNameOf).includes(metadata.name);
      if (!isSelected && !isInstalled) continue;
      readiness = await (kind === PROXY
        ? syncRelease(context, target, addon, releases)
        : applySet(context, target, addon));
    } catch (error) {
      const failure = failureOf(error);
      readiness = failure.readiness;
      retries ||= failure.retries;
    }
    addons.push({ kind, name: metadata.name, generation: metadata.generation, ...readiness });
  }
  await wakeResumed(context, releases);
  await wakeDrifted(context, target, releases);
  return { addons, retries };
}

async function enrol(context: Context, addon: StoredObject): Promise<void> {
  if (isEnrolled(addon)) return;
  await retryOnConflict(async () => {
    const live = await context.objects.get(keyOf(addon));
    if (!live || live.metadata.deletionTimestamp || isEnrolled(live)) return;
    await context.saveCheckpoint();
    await context.objects.apply(withFinalizer(live, MACHINES_FINALIZER), live);
  });
}

/** An add-on sums up its Clusters' statuses, so the status is stored before the add-on is woken. */
async function publish(context: Context, addons: AddonStatus[]): Promise<void> {
  const { object, objects, checkpoint } = context;
  const before = checkpoint.addons ?? [];
  const changed = [...missingFrom(before, addons), ...missingFrom(addons, before)];
  if (changed.length === 0) return;
  await context.updateStatus(({ status }) => ({ ...(status as object), addons }));
  const distinct = new Map(changed.map((addon) => [`${addon.kind}/${addon.name}`, addon]));
  for (const { kind, name } of distinct.values()) await objects.wake(addonKey(object, kind, name));
  checkpoint.addons = addons;
}

function missingFrom(list: AddonStatus[], candidates: AddonStatus[]): AddonStatus[] {
  return candidates.filter((addon) => !list.some((other) => isDeepStrictEqual(addon, other)));
}
