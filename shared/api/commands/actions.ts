import type { ControlPlane, Objects } from "../../engine/control-plane.ts";
import { StaleCommandError, type Place } from "../../engine/writes/command-order.ts";
import { DELETION_POLICY, isOrphaning } from "../../model/annotations.ts";
import { isFinalized } from "../../model/deletion.ts";
import type { Kind } from "../../model/kind.ts";
import { isJsonObject, mergePatch } from "../../model/json/merge-patch.ts";
import { describeKey, keyOf, type ObjectKey, type StoredObject } from "../../model/object.ts";
import type { Clock } from "../../runtime/clock.ts";
import { ConflictError } from "../../store/errors.ts";
import { partitionOf } from "../../store/keys.ts";
import { actionCall, ActionRefusedError } from "../action-call.ts";
import type { Author } from "../author.ts";
import type { Edit } from "../bodies/patch-body.ts";
import { getObject } from "../reads.ts";
import { notFound, StatusError, type StatusReason } from "../status.ts";
import { keyOfTarget, type Target } from "../target.ts";
import { applyPatch } from "../../model/admission/three-way.ts";
import { quote } from "../../model/admission/wording.ts";
import { Writes } from "../writes.ts";
import type { Command } from "./command.ts";
import type { Outcome } from "./reply.ts";

export interface OrderedControlPlane extends Objects, Pick<ControlPlane, "reconcile"> {
  /** Throws StaleCommandError, and runs the command again after a ConflictError. */
  inOrder<T>(key: ObjectKey, place: Place, command: (objects: Objects) => Promise<T>): Promise<T>;
}

/** The errors of a write whose object changed after it was read. */
const RACE_REASONS: readonly StatusReason[] = ["Conflict", "AlreadyExists", "NotFound"];

const WRITES = new Map([
  ["apply", apply],
  ["delete", remove],
]);

/** Carries out a command. A refusal is a StatusError; any other error is worth a redelivery. */
export class CommandHandler {
  constructor(
    private readonly controlPlane: OrderedControlPlane,
    private readonly kinds: readonly Kind[],
    private readonly clock: Clock,
    private readonly author: Author,
  ) {}

  async perform(command: Command, target: Target, place: Place): Promise<Outcome> {
    if (command.action === "reconcile") return this.reconcile(command, target);

    const key = keyOfTarget(target);
    const write = WRITES.get(command.action) ?? act;
    const lane = target.kind.actions?.[command.action]?.lane;
    try {
      return await this.controlPlane.inOrder(key, { ...place, lane }, async (objects) => {
        const writes = new Writes(objects, this.kinds, this.clock, this.author);
        return write({ writes, command, target, live: await objects.get(key) });
      });
    } catch (error) {
      if (!(error instanceof StaleCommandError)) throw error;
      const object = await this.controlPlane.get(key);
      return error.isRepeat ? redeliveryOutcome(command, object) : { result: "superseded", object };
    }
  }

  /** It changes no object, so it is not ordered against other commands. */
  private async reconcile(command: Command, target: Target): Promise<Outcome> {
    const object = await getObject(this.controlPlane, target);
    checkUid(command, object);
    if (!(await this.controlPlane.reconcile(keyOf(object)))) {
      throw notFound(target.kind, target.name);
    }
    return { result: "reconciling", object };
  }
}

interface Attempt {
  writes: Writes;
  command: Command;
  target: Target;
  live: StoredObject | undefined;
}

async function apply({ writes, command, target, live }: Attempt): Promise<Outcome> {
  if (live?.metadata.deletionTimestamp) {
    throw conflictOver(
      live,
      "is being deleted, and would take this with it; apply once it is gone",
    );
  }
  const document = applyPatch(command.object, live, target.kind);
  if (!live) {
    const written = await retryIfRaced(target, writes.create(target, document));
    return { result: "created", ...written };
  }

  // The patch is right only for the version that it was made from.
  const { resourceVersion } = live.metadata;
  const edit: Edit = (current) =>
    mergePatch(mergePatch(current, document), { metadata: { resourceVersion } });
  const written = await retryIfRaced(target, writes.edit(target, edit));
  const isSame = written.object.metadata.resourceVersion === resourceVersion;
  return { result: isSame ? "unchanged" : "configured", ...written };
}

async function remove({ writes, command, target, live }: Attempt): Promise<Outcome> {
  if (!live) return { result: "deleted", object: undefined };
  checkUid(command, live);
  const annotations = command.object.metadata["annotations"];
  const asksToOrphan = isJsonObject(annotations) && annotations[DELETION_POLICY] === "orphan";
  if (asksToOrphan && !isOrphaning(live)) {
    throw conflictOver(live, `is not annotated ${DELETION_POLICY}: orphan; apply that first`);
  }
  const object = await retryIfRaced(target, writes.delete(target, { uid: live.metadata.uid }));
  return { result: isFinalized(object) ? "deleted" : "deleting", object };
}

async function act({ writes, command, target, live }: Attempt): Promise<Outcome> {
  const call = actionCall(target, command.action, command.parameters ?? {}, ["parameters"]);
  if (!live) throw notFound(target.kind, target.name);
  checkUid(command, live);
  const acted = await retryIfRaced(target, writes.act(target, call, { uid: live.metadata.uid }));
  return { result: "accepted", ...acted };
}

/** The outcome of a redelivered command. Only its success was recorded, and not its result. */
function redeliveryOutcome({ action }: Command, object: StoredObject | undefined): Outcome {
  if (action === "apply") return { result: "applied", object };
  if (action !== "delete") return { result: "accepted", object };
  // An object that is not being deleted was created after the command.
  const isDeleting = object?.metadata.deletionTimestamp !== undefined;
  return isDeleting ? { result: "deleting", object } : { result: "deleted", object: undefined };
}

/** Losing a race is not the sender's fault, so the command starts again from its read. */
async function retryIfRaced<T>(target: Target, write: Promise<T>): Promise<T> {
  try {
    return await write;
  } catch (error) {
    if (error instanceof ActionRefusedError) throw error;
    if (!(error instanceof StatusError && RACE_REASONS.includes(error.reason))) throw error;
    throw new ConflictError(partitionOf(keyOfTarget(target)));
  }
}

function checkUid({ object }: Command, live: StoredObject): void {
  const { uid } = object.metadata;
  if (!uid || uid === live.metadata.uid) return;
  throw conflictOver(live, `has uid ${quote(live.metadata.uid)}, not ${quote(uid)}`);
}

function conflictOver(live: StoredObject, what: string): StatusError {
  return new StatusError("Conflict", `${describeKey(keyOf(live))} ${what}`);
}
