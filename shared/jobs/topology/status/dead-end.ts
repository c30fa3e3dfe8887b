import { conditionsOf } from "../../../model/condition.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import type { Completion } from "../../../model/kind.ts";
import type { StoredObject } from "../../../model/object.ts";
import { MINUTE } from "../../../runtime/clock.ts";
import { DUPLICATE_DEPLOYMENT, POOL_UNSUPPORTED } from "../phases.ts";
import { completionOf } from "./completion.ts";
import { NO_REFERENCE, PROVIDER_REPORTS, PROVIDER_WAIT } from "./observe.ts";

const NEEDS_AN_EDIT = [NO_REFERENCE, POOL_UNSUPPORTED, DUPLICATE_DEPLOYMENT];

/** A provider that runs writes its first status within seconds, and so before a network is built. */
const PROVIDER_GRACE = MINUTE;

/** Why a Cluster for which Slipway has done all that it can is never going to be Ready. */
export function deadEndOf(
  cluster: StoredObject,
  now: number,
): Omit<Completion, "state"> | undefined {
  const { state, reason, message = "" } = completionOf(cluster);
  if (state !== "done") return undefined;
  const isAtWork = conditionsOf(cluster).some((each) => each.message?.startsWith(PROVIDER_REPORTS));
  const hasHadTime =
    valueAt(cluster, "status.infrastructureReady") === true ||
    now - Date.parse(cluster.metadata.creationTimestamp) > PROVIDER_GRACE;
  const hasNoProvider = reason === PROVIDER_WAIT && !isAtWork && hasHadTime;
  if (!hasNoProvider && !NEEDS_AN_EDIT.includes(reason)) return undefined;
  return { reason, message: `Slipway has done all that it can for this Cluster: ${message}` };
}
