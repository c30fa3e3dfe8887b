import pLimit from "p-limit";
import { conditionsOf } from "../../model/condition.ts";
import { findKind, isReconciled } from "../../model/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../../model/object.ts";
import type { Environment } from "../environment.ts";
import type { ObjectReader } from "../pipeline.ts";
import { objectAccess } from "../writes/object-access.ts";
import { withVerdict } from "./additions.ts";
import { isSettled } from "./settled.ts";
import { ownsStatus, verdictOf, type Verdict } from "./verdict.ts";

const CONCURRENCY = 16;

/** Each check costs reads. Further failures in one answer read as in progress, which is safe. */
const MOST_STALLED = 25;

/** Gives the objects of one answer the statuses with which they are served. It stores none. */
export type ServeStatus = (objects: StoredObject[]) => Promise<StoredObject[]>;

/** For an object that no job has enrolled. Undefined if none is going to. */
export type EnrolmentVerdict = (
  object: StoredObject,
  objects: ObjectReader,
) => Promise<Verdict | undefined>;

export function serveStatus(environment: Environment, unenrolled: EnrolmentVerdict): ServeStatus {
  const { kinds, clock } = environment;
  return (objects) => {
    const reader = readingOnce(objectAccess(environment));
    let stalled = 0;
    const verdictFor = async (object: StoredObject): Promise<Verdict | undefined> => {
      const kind = findKind(kinds, keyOf(object));
      if (!kind?.job || object.metadata.deletionTimestamp) return undefined;
      if (kind.needsEnrolment && !isReconciled(kind, object)) return unenrolled(object, reader);
      if (!ownsStatus(kind, object)) return undefined;
      const verdict = verdictOf(kind, object, clock.now());
      if (verdict?.type !== "Stalled") return verdict;
      stalled += 1;
      if (stalled <= MOST_STALLED && (await isSettled(environment, object))) return verdict;
      const readsAsUnready = conditionsOf(object).some(
        ({ type, status }) => type === "Ready" && status !== "True",
      );
      return readsAsUnready ? undefined : { ...verdict, type: "Reconciling" };
    };
    return pLimit(CONCURRENCY).map(objects, async (object) =>
      withVerdict(object, await verdictFor(object)),
    );
  };
}

/** The objects of a list mostly share their Clusters. */
function readingOnce(objects: ObjectReader): ObjectReader {
  const gets = new Map<string, Promise<StoredObject | undefined>>();
  const lists = new Map<string, Promise<StoredObject[]>>();
  return {
    referrers: (key) => objects.referrers(key),
    get: (key) => once(gets, `${key.group} ${describeKey(key)}`, () => objects.get(key)),
    async *list(scope) {
      yield* await once(lists, JSON.stringify(scope), async () => {
        const all: StoredObject[] = [];
        for await (const object of objects.list?.(scope) ?? []) all.push(object);
        return all;
      });
    },
  };
}

function once<T>(results: Map<string, T>, id: string, read: () => T): T {
  const result = results.get(id) ?? read();
  results.set(id, result);
  return result;
}
