import { Admission } from "../../model/admission/revise.ts";
import { isOrphaning } from "../../model/annotations.ts";
import { declaredReferences, findKind } from "../../model/kind.ts";
import {
  describeKey,
  keyOf,
  sameKey,
  type Manifest,
  type StoredObject,
} from "../../model/object.ts";
import { formatProblem, type Problem } from "../../model/problem.ts";
import { Blocked } from "../blocked.ts";
import { workFor, type Environment } from "../environment.ts";
import type { ObjectWriter } from "../pipeline.ts";
import { wake } from "../runs/start-run.ts";
import { mayDelete, mayWrite } from "./delegation.ts";
import { managerOf, recordWrite } from "./job-fields.ts";
import { objectAccess } from "./object-access.ts";
import { deletionRefusalOf, reviewOf } from "./review.ts";
import { deleteIf, saveObject } from "./save-object.ts";
import { saveReport } from "./save-report.ts";

/** The reason of a Blocked for a write that admission refuses. */
export const INVALID_OBJECT = "InvalidObject";

/** What the run of `actor` may do with objects. Anything more throws Blocked. */
export function onBehalfOf(
  environment: Environment,
  actor: StoredObject,
  hostedPhase?: string,
): ObjectWriter {
  const { kinds, clock } = environment;
  const objects = objectAccess(environment);
  const admission = new Admission(kinds, clock);
  const manager = managerOf(environment, actor, hostedPhase);
  const forbidden = (verb: string, object: StoredObject): Blocked =>
    new Blocked(
      "Forbidden",
      `${describeKey(keyOf(actor))} may not ${verb} ${describeKey(keyOf(object))}, which takes more rights than its own author needs; remove the reference to it`,
    );
  return {
    ...objects,
    admission,
    async apply(manifest, live) {
      const next = reviseOrBlock(admission, manifest, live);
      if (next === live) return live;
      if (!mayWrite(kinds, actor, next, live)) throw forbidden("write", next);
      const conflicts =
        live && (await findKind(kinds, keyOf(next))?.conflicts?.(next, live, objects));
      if (conflicts?.length) throw invalid(next, conflicts);
      const { problems } = await reviewOf(kinds, objects, next, live);
      if (problems.length > 0) throw invalid(next, problems);
      // What a run writes into its own spec follows from this generation, so it starts no new one.
      if (live?.metadata.uid === actor.metadata.uid)
        next.metadata.generation = live.metadata.generation;
      return saveObject(environment, recordWrite(environment, { manager, live, next }, manifest));
    },
    async report(live, reportOn) {
      if (keyOf(live).namespace !== keyOf(actor).namespace) throw forbidden("report on", live);
      await saveReport(environment, { actor, manager }, live, reportOn);
    },
    async delete(key, owner) {
      const object = await objects.get(key);
      if (!object) return;
      if (!mayDelete(kinds, actor, object)) throw forbidden("delete", object);
      const refusal = await deletionRefusalOf(kinds, objects, object);
      if (refusal) {
        throw new Blocked(INVALID_OBJECT, `${describeKey(key)} cannot be deleted: ${refusal}`);
      }
      // The owner's orphan policy is copied, because it must outlive the owner.
      await deleteIf(environment, key, async () => true, { orphans: isOrphaning(owner) });
    },
    async wake(key) {
      const object = await objects.get(key);
      if (!object || !workFor(environment, object)) return;
      const watchesActor = (): boolean =>
        declaredReferences(kinds, object).some(
          ({ target, watches }) => watches && sameKey(target, keyOf(actor)),
        );
      if (key.namespace === keyOf(actor).namespace || watchesActor()) await wake(environment, key);
    },
  };
}

/** What applying the manifest would store. A preview calls this where its run would call `apply`. */
export function reviseOrBlock(
  admission: Admission,
  manifest: Manifest,
  live?: StoredObject,
): StoredObject {
  const revised = admission.revise(manifest, live);
  if (!revised.ok) throw invalid(manifest, revised.problems);
  return revised.next;
}

function invalid(manifest: Manifest, problems: Problem[]): Blocked {
  const causes = problems.map(formatProblem).join("; ");
  return new Blocked(INVALID_OBJECT, `${describeKey(keyOf(manifest))} is refused: ${causes}`);
}
