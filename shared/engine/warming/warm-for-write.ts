import { findKind } from "../../model/kind.ts";
import { keyOf, type StoredObject } from "../../model/object.ts";
import type { RunRow, WakeRow } from "../../store/rows.ts";
import { workFor, type Environment } from "../environment.ts";
import type { Step } from "../runs/step.ts";
import { demandOfChange, demandOfWake, functionsOf } from "./demand.ts";

/** For a user's write. An object with no runs of its own, such as a class, may still cause some. */
export function warmForWrite(environment: Environment, object: StoredObject): void {
  const { kinds, warmer, clock } = environment;
  const kind = findKind(kinds, keyOf(object));
  const work = workFor(environment, object);
  const own = work ? functionsOf({ object, work }) : [];
  const others = kind?.writeNeeds?.(object) ?? [];
  warmer.keepWarm(demandOfChange(object, [...own, ...others], clock.now()));
}

/** For a wake-up that no run has covered yet, even if an earlier run must finish first. */
export function warmForWake(
  { warmer, clock }: Environment,
  subject: Pick<Step, "object" | "work">,
  row: RunRow | undefined,
  wake: WakeRow | undefined,
): void {
  if (row && wake?.token === row.wakeToken) return;
  warmer.keepWarm(
    wake?.isRequested
      ? demandOfChange(subject.object, functionsOf(subject), clock.now())
      : demandOfWake(subject, clock.now()),
  );
}
