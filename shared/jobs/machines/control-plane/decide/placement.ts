import { isDeepStrictEqual } from "node:util";
import type { ControlPlaneMachine, Facts, Settings, Survey } from "./facts.ts";
import { joinFault } from "./health.ts";

export type Placed = Pick<ControlPlaneMachine, "failureDomain" | "deletion">;

/** The failure domain with the fewest Machines that stay. Among equals, the first. */
export function emptiestDomain({
  failureDomains = [],
  machines,
}: Pick<Facts, "failureDomains"> & { machines: Placed[] }): string | undefined {
  const staying = machines.filter(({ deletion }) => !deletion);
  return failureDomains.toSorted((a, b) => countIn(staying, a) - countIn(staying, b))[0];
}

export function isUpToDate(machine: ControlPlaneMachine, wanted: Settings): boolean {
  return isDeepStrictEqual(machine.settings, wanted);
}

/**
 * The Machine that a scale-down takes: marked before unhealthy before outdated, then from the
 * fullest failure domain, then the oldest. One that is protected or would be orphaned is never taken.
 */
export function machineToRemove(
  {
    machines,
    settings,
    failureDomains = [],
  }: Pick<Facts, "machines" | "settings" | "failureDomains">,
  survey: Survey,
): ControlPlaneMachine | undefined {
  const rank = (machine: ControlPlaneMachine): number[] => [
    Number(machine.isMarked),
    Number(joinFault(machine, survey) !== undefined),
    Number(!isUpToDate(machine, settings)),
    Number(!failureDomains.includes(machine.failureDomain ?? "")),
    countIn(machines, machine.failureDomain),
  ];
  const byRank = (a: ControlPlaneMachine, b: ControlPlaneMachine): number => {
    const other = rank(a);
    return rank(b).reduce((order, value, index) => order || value - (other[index] ?? 0), 0);
  };
  return machines.filter(({ policy }) => policy === "delete").toSorted(byRank)[0];
}

function countIn(machines: Placed[], domain: string | undefined): number {
  return machines.filter(({ failureDomain }) => failureDomain === domain).length;
}
