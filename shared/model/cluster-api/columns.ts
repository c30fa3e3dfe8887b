import { conditionPath, READY_COLUMNS } from "../condition-columns.ts";
import { conditionsOf } from "../condition.ts";
import { isEnrolled } from "./enrolment.ts";
import { valueAt } from "../json/json-values.ts";
import type { Column } from "../kind.ts";
import type { Version } from "./conversion.ts";

// What the columns of Cluster API's kinds are made of.

export function fieldColumn(name: string, ...paths: string[]): Column<unknown> {
  return {
    name,
    description: `The value of ${paths.join(", or else ")}.`,
    jsonPath: `.${paths[0]}`,
    value: (object) =>
      paths
        .map((path) => valueAt(object, path))
        .find(
          (value) =>
            typeof value === "string" || typeof value === "number" || typeof value === "boolean",
        ),
  };
}

export function conditionColumn(name: string, type = name): Column<unknown> {
  return {
    name,
    description: `The status of the condition ${type}.`,
    jsonPath: conditionPath(type, "status"),
    value: (object) => conditionsOf(object).find((condition) => condition.type === type)?.status,
  };
}

export function wide(column: Column<unknown>): Column<unknown> {
  return { ...column, priority: 1 };
}

export function onlyIn(version: Version, ...columns: Column<unknown>[]): Column<unknown>[] {
  return columns.map((column) => ({ ...column, version }));
}

export const CAUSE_COLUMNS = READY_COLUMNS.filter(({ name }) => name !== "Ready");

/** How many replicas exist, or are wanted where Slipway does not make them. `noun` is their plural. */
export function replicasColumn(noun: string): Column<unknown> {
  const desired = fieldColumn("Desired", "spec.replicas");
  const current = fieldColumn("Current", "status.replicas");
  return {
    name: "Replicas",
    description: `How many ${noun} exist, or are wanted where Slipway does not make them.`,
    value: (object) => (isEnrolled(object) ? current : desired).value(object),
  };
}
