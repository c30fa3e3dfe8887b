import { z } from "zod";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { PAUSED } from "../../shared/model/cluster-api/labels.ts";
import { isAso, RECONCILE_POLICY } from "../../shared/model/import/aso.ts";
import { valueAt } from "../../shared/model/json/json-values.ts";
import { mergePatch, type JsonObject } from "../../shared/model/json/merge-patch.ts";
import { parseObject } from "../../shared/model/json/parse-object.ts";
import type { Manifest, StoredObject } from "../../shared/model/object.ts";
import { CliError } from "../errors.ts";
import { nameOf } from "./names.ts";

// What a take-over does to each object at the source. Every patch carries the record of what it
// replaced, so there is no moment at which a change could not be undone.

export const HELD = "import.slipway.dev/held";

/** When it pauses an ASO object, CAPZ keeps the policy here, and puts it back afterwards. */
const PRE_PAUSE_POLICY = "sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy";
export const FLUX_LABEL = "kustomize.toolkit.fluxcd.io/name";
const FLUX_RECONCILE = "kustomize.toolkit.fluxcd.io/reconcile";
const UPSTREAM_FINALIZER = /(^|\.)(cluster\.x-k8s\.io|serviceoperator\.azure\.com)(\/|$)/;

/** This is a stored format. */
const record = z.object({
  version: z.literal(1),
  /** The uid of the Cluster in Slipway, which tells one installation from another. */
  copy: z.string(),
  server: z.string(),
  turn: z.int(),
  /** The earlier value of each annotation that was changed. Null if there was none. */
  annotations: z.record(z.string(), z.string().nullable()),
  /** The earlier `spec.paused`, on a Cluster. */
  paused: z.boolean().nullable().optional(),
  finalizers: z.array(z.string()),
});

export type Hold = z.infer<typeof record>;
export type Holder = Pick<Hold, "copy" | "server" | "turn">;

export function holdOn(object: Manifest): Hold | undefined {
  const text = object.metadata.annotations?.[HELD];
  if (text === undefined) return undefined;
  const { data } = record.safeParse(parseObject(text));
  if (data) return data;
  throw new CliError(
    `${nameOf(object)} has a ${HELD} that this release cannot read; use a newer one`,
  );
}

/** Whether its controller leaves Azure alone, even if someone resets the Cluster's `spec.paused`. */
export function isStopped(object: Manifest): boolean {
  const { annotations = {} } = object.metadata;
  return isAso(object) ? annotations[RECONCILE_POLICY] === "skip" : PAUSED in annotations;
}

/** The patch that stops the object's controller, or undefined if this turn has done so already. */
export function holdPatch(
  object: StoredObject,
  holder: Holder,
  { releasesFinalizers = false } = {},
): JsonObject | undefined {
  const { annotations = {}, labels = {}, finalizers = [] } = object.metadata;
  const earlier = holdOn(object);
  const wanted = {
    ...(isStopped(object)
      ? {}
      : isAso(object)
        ? { [RECONCILE_POLICY]: "skip" }
        : { [PAUSED]: "true" }),
    ...(FLUX_LABEL in labels && { [FLUX_RECONCILE]: "disabled" }),
  };
  const changed = Object.entries(wanted).filter(([name, value]) => annotations[name] !== value);
  const released = releasesFinalizers
    ? finalizers.filter((each) => UPSTREAM_FINALIZER.test(each))
    : [];
  const paused = valueAt(object, "spec.paused") as boolean | undefined;
  const pauses = isCluster(object) && !paused;
  const isDone = changed.length + released.length === 0 && !pauses;
  if (isDone && earlier?.turn === holder.turn) return undefined;

  const replaced = changed.map(([name]) => [name, annotations[name] ?? null] as const);
  const hold: Hold = {
    version: 1,
    ...(pauses && { paused: paused ?? null }),
    ...earlier,
    ...holder,
    annotations: { ...Object.fromEntries(replaced), ...earlier?.annotations },
    finalizers: [...new Set([...(earlier?.finalizers ?? []), ...released])],
  };
  return {
    metadata: {
      annotations: { ...Object.fromEntries(changed), [HELD]: JSON.stringify(hold) },
      ...(released.length > 0 && {
        finalizers: finalizers.filter((each) => !released.includes(each)),
      }),
    },
    ...(pauses && { spec: { paused: true } }),
  };
}

/** The patch that puts back all that a take-over changed, or undefined if it changed nothing. */
export function restorePatch(object: StoredObject): JsonObject | undefined {
  const hold = holdOn(object);
  if (!hold) return undefined;
  const { annotations = {}, finalizers = [] } = object.metadata;
  // If CAPZ paused it later than we did, the policy that it has kept is ours.
  const hasKeptOurs = RECONCILE_POLICY in hold.annotations && PRE_PAUSE_POLICY in annotations;
  return {
    metadata: {
      annotations: {
        ...hold.annotations,
        ...(hasKeptOurs && { [PRE_PAUSE_POLICY]: null }),
        [HELD]: null,
      },
      ...(hold.finalizers.length > 0 && {
        finalizers: [...new Set([...hold.finalizers, ...finalizers])],
      }),
    },
    ...(hold.paused !== undefined && { spec: { paused: hold.paused } }),
  };
}

/** The object as it would be had nothing been paused for a take-over, by us or by CAPZ. */
export function withoutHold<T extends StoredObject>(object: T): T {
  const restored = mergePatch(object, restorePatch(object) ?? {}) as T;
  const policy = restored.metadata.annotations?.[PRE_PAUSE_POLICY];
  if (policy === undefined) return restored;
  const annotations = { [RECONCILE_POLICY]: policy || null, [PRE_PAUSE_POLICY]: null };
  return mergePatch(restored, { metadata: { annotations } }) as T;
}
