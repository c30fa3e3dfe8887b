import { hasChanges, type Plan } from "../../shared/model/preview.ts";
import type { Drafts } from "../apply/drafts.ts";
import { loadDrafts, type ManifestFlags } from "../apply/load.ts";
import { placeWarnings } from "../apply/place-warning.ts";
import { connectServer } from "../backup/server.ts";
import { CliError } from "../errors.ts";
import { planFleet, requireAllPlanned } from "../plan/fleet.ts";
import { describeBlocker, describeMachineBlocker } from "../plan/items.ts";
import { planOffline } from "../plan/offline.ts";
import { planOnline } from "../plan/online.ts";
import { renderData } from "../render/list.ts";
import { renderFleet } from "../render/plan-fleet.ts";
import { renderPlan } from "../render/plan.ts";
import { simulatorBehind } from "../simulator/connection.ts";
import { withIdentitiesCreated } from "../simulator/identities.ts";
import type { Terminal } from "../terminal.ts";

export interface PlanFlags extends Omit<ManifestFlags, "filename"> {
  filename?: string[];
  selector?: string;
  kubeconfig?: string;
  offline?: boolean;
  machines?: boolean;
  createIdentities?: boolean;
  output?: "json";
  detailedExitcode?: boolean;
  timeout: number;
}

/** As in Terraform, whose convention CI scripts already know. */
const HAS_CHANGES = 2;

/** Resolves with the exit code. */
export async function plan(flags: PlanFlags, terminal: Terminal): Promise<number> {
  const { filename } = flags;
  if (!filename) return planDrift(flags, terminal);
  if (flags.machines && !flags.offline) {
    terminal.warn("--machines has no effect without --offline: the server's own setting counts");
  }
  const input = await loadDrafts({ ...flags, filename }, terminal);
  const planned = flags.offline
    ? await planOffline(input, terminal, flags)
    : await planAsApplied(input, flags, terminal);
  const placed = { ...planned, warnings: placeWarnings(input.drafts, planned.warnings) };
  terminal.print(
    flags.output ? [renderData(planned, flags.output)] : renderPlan(placed, terminal.colors),
  );
  const blocker = describeBlocker(planned) ?? describeMachineBlocker(planned);
  if (blocker) throw new CliError(blocker);
  return flags.detailedExitcode && hasChanges(planned) ? HAS_CHANGES : 0;
}

async function planDrift(flags: PlanFlags, terminal: Terminal): Promise<number> {
  const forFiles = {
    "--offline": flags.offline,
    "--machines": flags.machines,
    "--env-file": flags.envFile,
  };
  const [stray] = Object.entries(forFiles).find(([, value]) => value) ?? [];
  if (stray) throw new CliError(`${stray} needs -f; with no files, plan reads the stored clusters`);

  const fleet = await planFleet(await connectServer(flags.kubeconfig), flags);
  terminal.print(
    flags.output ? [renderData(fleet, flags.output)] : renderFleet(fleet, terminal.colors),
  );
  requireAllPlanned(fleet);
  return flags.detailedExitcode && hasChanges(fleet) ? HAS_CHANGES : 0;
}

async function planAsApplied(input: Drafts, flags: PlanFlags, terminal: Terminal): Promise<Plan> {
  const planned = await planOnline(input, flags, terminal);
  const createsIdentities = flags.createIdentities && (await simulatorBehind(flags.kubeconfig));
  return createsIdentities ? withIdentitiesCreated(planned) : planned;
}
