import type { RunRow } from "../../store/rows.ts";
import type { Environment } from "../environment.ts";
import { UPDATE_STATUS } from "../pipeline.ts";
import { objectAccess } from "../writes/object-access.ts";
import type { Step } from "./step.ts";

/**
 * Whether a wake-up may start a new run in place of one that has only `update-status` left, which
 * may be cold or crowded. The new run keeps the checkpoint, so its status reports for both.
 */
export async function yieldsToWake(
  environment: Environment,
  { object, work }: Pick<Step, "object" | "work">,
  row: RunRow,
): Promise<boolean> {
  if (row.run?.phase !== UPDATE_STATUS) return false;
  return (await work.pipeline.isUrgent?.(object, row.memory, objectAccess(environment))) ?? false;
}
