import { hasChanges } from "../../shared/model/preview.ts";
import { loadDrafts, type ManifestFlags } from "../apply/load.ts";
import { placeWarnings } from "../apply/place-warning.ts";
import { CliError } from "../errors.ts";
import { describeBlocker } from "../plan/items.ts";
import { planOffline } from "../plan/offline.ts";
import { planOnline } from "../plan/online.ts";
import { renderData } from "../render/list.ts";
import { renderPlan } from "../render/plan.ts";
import type { Terminal } from "../terminal.ts";

export interface PlanFlags extends ManifestFlags {
  kubeconfig?: string;
  offline?: boolean;
  output?: "json";
  detailedExitcode?: boolean;
  timeout: number;
}

/** As in Terraform, whose convention CI scripts already know. */
const HAS_CHANGES = 2;

/** Resolves with the exit code. */
export async function plan(flags: PlanFlags, terminal: Terminal): Promise<number> {
  const input = await loadDrafts(flags, terminal);
  const planned = flags.offline
    ? await planOffline(input, terminal)
    : await planOnline(input, flags, terminal);
  const placed = { ...planned, warnings: placeWarnings(input.drafts, planned.warnings) };
  terminal.print(
    flags.output ? [renderData(planned, flags.output)] : renderPlan(placed, terminal.colors),
  );
  const blocker = describeBlocker(planned);
  if (blocker) throw new CliError(blocker);
  return flags.detailedExitcode && hasChanges(planned) ? HAS_CHANGES : 0;
}
