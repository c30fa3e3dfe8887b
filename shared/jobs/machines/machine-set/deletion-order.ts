import { DELETE_MACHINE } from "../machine/labels.ts";
import type { Machine } from "../machine/model.ts";
import { isFailure } from "../machine/state.ts";
import type { DeletionOrder } from "./model.ts";

/**
 * Machines in the order in which a set gives them up: those that are going anyway, the annotated, the
 * unhealthy, and then by the policy. Random goes by name, which is random and survives a crash.
 */
export function inDeletionOrder(machines: readonly Machine[], order?: DeletionOrder): Machine[] {
  const direction = { Random: 0, Oldest: 1, Newest: -1 }[order ?? "Random"];
  return machines.toSorted(
    (a, b) =>
      rankOf(a) - rankOf(b) ||
      direction * (a.createdAt - b.createdAt) ||
      a.name.localeCompare(b.name),
  );
}

export function isMarkedToGo({ isDeleting, annotations }: Machine): boolean {
  return isDeleting || DELETE_MACHINE in annotations;
}

function rankOf(machine: Machine): number {
  if (machine.isDeleting) return 0;
  if (isMarkedToGo(machine)) return 1;
  if (isFailure(machine.ready)) return 2;
  if (!machine.nodeName) return 3;
  return machine.ready?.status === "True" ? 5 : 4;
}
