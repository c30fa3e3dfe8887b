import { conditionsOf } from "../../model/condition.ts";
import { textAt, valueAt } from "../../model/json/json-values.ts";
import type { StoredObject } from "../../model/object.ts";
import { excerpt } from "../../runtime/text.ts";

const OPERATION = "gardener.cloud/operation";
const MAX_QUOTED_LENGTH = 500;

/** What one poll found wrong. With no findings, the Etcd objects are ready. */
export interface Inspection {
  findings: string[];
  /** The finding is an Etcd's `lastError`, which fails the wait after `severeThreshold`. */
  isError: boolean;
}

export function inspectEtcds(etcds: StoredObject[], count: number): Inspection {
  if (etcds.length < count) {
    return { findings: [`${etcds.length} of ${count} found`], isError: false };
  }
  const findings: string[] = [];
  for (const etcd of etcds) {
    const name = `Etcd ${etcd.metadata.name}`;
    const error = lastErrorOf(etcd);
    if (error) return { findings: [`${name} reports an error: ${error}`], isError: true };
    const shortfall = whyNotReady(etcd);
    if (shortfall) findings.push(`${name} ${shortfall}`);
  }
  return { findings, isError: false };
}

/** Older versions of etcd-druid report one `lastError`, and newer ones a list of `lastErrors`. */
function lastErrorOf(etcd: StoredObject): string | undefined {
  const errors = [valueAt(etcd, "status.lastError"), valueAt(etcd, "status.lastErrors")]
    .flat()
    .filter(Boolean)
    .map((error) => {
      if (typeof error === "string") return error;
      const words = [textAt(error, "code"), textAt(error, "description")].filter(Boolean);
      return words.join(": ") || "it gives no description";
    });
  return excerpt(errors.join("; "), MAX_QUOTED_LENGTH) || undefined;
}

/** The first reason why an Etcd is not ready, if there is one. */
function whyNotReady(etcd: StoredObject): string | undefined {
  const { deletionTimestamp, generation, annotations } = etcd.metadata;
  if (deletionTimestamp) return "is being deleted";

  const observed = valueAt(etcd, "status.observedGeneration");
  if (typeof observed !== "number") return "has no observedGeneration yet";
  if (observed !== generation) {
    return `has observedGeneration ${observed}, but generation ${generation}`;
  }
  if (annotations?.[OPERATION] !== undefined) return `still has the annotation ${OPERATION}`;

  const updated = conditionsOf(etcd).find((each) => textAt(each, "type") === "AllMembersUpdated");
  if (updated && updated.status !== "True") {
    const said = textAt(updated, "message") ?? textAt(updated, "reason") ?? "";
    const detail = excerpt(said, MAX_QUOTED_LENGTH);
    return `has AllMembersUpdated=${updated.status}${detail && ` (${detail})`}`;
  }
  return valueAt(etcd, "status.ready") === true ? undefined : "is not ready";
}
