import { count } from "../../shared/model/doctor-check.ts";
import { groupBy } from "../../shared/model/group-by.ts";
import type { Plan } from "../../shared/model/preview.ts";
import type { FleetPlan } from "../plan/fleet.ts";
import type { Colors } from "../terminal.ts";
import { renderPlan } from "./plan.ts";
import { indent, wrapList } from "./text.ts";
import { isRoutine, parseWarning } from "./warnings.ts";

export function renderFleet(plan: FleetPlan, colors: Colors): string[] {
  const changes = plan.fleet.planned.length > 0 ? renderPlan(driftIn(plan), colors) : [];
  return [...changes, ...fleetSummary(plan)];
}

/** Without what a whole fleet would repeat: clusters that are as they should be, and advice on specs. */
export function driftIn(plan: FleetPlan): Plan {
  const hasObjects = plan.clusters?.some(({ changed }) => changed);
  const warnings = plan.warnings.filter(
    (warning) => !isRoutine(warning) && !parseWarning(warning).text.startsWith("spec."),
  );
  return { ...plan, warnings, ...(!hasObjects && { clusters: [] }) };
}

export function fleetSummary({ fleet }: FleetPlan): string[] {
  const { planned, paused, skipped, failed } = fleet;
  if (planned.length + skipped.length + failed.length === 0) return ["No clusters found."];
  const left = [...skipped, ...failed.map(({ object }) => ({ object, reason: "failed" }))];
  return [
    `Compared ${count(planned.length, "cluster")} with Azure.`,
    ...(paused.length > 0 ? ["Paused, so not repaired:", ...indent(wrapList(paused))] : []),
    ...[...groupBy(left, ({ reason }) => reason)].flatMap(([reason, each]) => [
      `Not compared (${reason}):`,
      ...indent(wrapList(each.map(({ object }) => object))),
    ]),
  ];
}
