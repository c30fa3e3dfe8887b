import { hasChanges, type Plan } from "../../shared/model/preview.ts";
import type { Drafts } from "../apply/drafts.ts";
import { loadDrafts, type ManifestFlags } from "../apply/load.ts";
import { placeWarnings } from "../apply/place-warning.ts";
import { connectServer } from "../backup/server.ts";
import { connect } from "../client/client.ts";
import { CliError } from "../errors.ts";
import { renderMarkdown } from "../markdown/plan.ts";
import { secretValues } from "../markdown/secrets.ts";
import { planFleet, requireAllPlanned } from "../plan/fleet.ts";
import { describeBlocker, describeMachineBlocker } from "../plan/items.ts";
import { planOffline } from "../plan/offline.ts";
import { planOnline } from "../plan/online.ts";
import { setOptionsOf, type PruneFlags } from "../prune/flags.ts";
import { countOf, planPrune, renderPrune, type PrunePlan } from "../prune/plan.ts";
import { renderData } from "../render/list.ts";
import { renderFleet } from "../render/plan-fleet.ts";
import { renderPlan } from "../render/plan.ts";
import { simulatorBehind } from "../simulator/connection.ts";
import { withIdentitiesCreated } from "../simulator/identities.ts";
import type { Terminal } from "../terminal.ts";

export interface PlanFlags extends Omit<ManifestFlags, "filename">, PruneFlags {
  filename?: string[];
  selector?: string;
  kubeconfig?: string;
  offline?: boolean;
  machines?: boolean;
  createIdentities?: boolean;
  output?: "json" | "markdown";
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
  const set = setOptionsOf(flags);
  if (set && flags.offline) throw new CliError("--applyset needs the server, which knows the set");
  const input = await loadDrafts({ ...flags, filename }, terminal);
  const planned = flags.offline
    ? await planOffline(input, terminal, flags)
    : await planAsApplied(input, flags, terminal);
  const { prune, requireAllowed } = set?.prunes
    ? await planPrune(await connect(flags.kubeconfig), set, input)
    : {};
  terminal.print(render({ ...planned, prune }, input, flags, terminal));
  requireAllowed?.();
  const blocker = describeBlocker(planned) ?? describeMachineBlocker(planned);
  if (blocker) throw new CliError(blocker);
  const changes = hasChanges(planned) || countOf(prune, "delete") > 0;
  return flags.detailedExitcode && changes ? HAS_CHANGES : 0;
}

function render(
  planned: Plan & { prune: PrunePlan | undefined },
  { drafts, variables = new Map() }: Drafts,
  { output }: PlanFlags,
  { colors }: Terminal,
): string[] {
  if (output === "json") return [renderData(planned, output)];
  const placed = { ...planned, warnings: placeWarnings(drafts, planned.warnings) };
  if (output === "markdown") {
    const manifests = drafts.map(({ manifest }) => manifest);
    return renderMarkdown(placed, secretValues(manifests, variables));
  }
  const pruned = planned.prune ? ["", ...renderPrune(planned.prune, colors)] : [];
  return [...renderPlan(placed, colors), ...pruned];
}

async function planDrift(flags: PlanFlags, terminal: Terminal): Promise<number> {
  const forFiles = {
    "--offline": flags.offline,
    "--machines": flags.machines,
    "--env-file": flags.envFile,
    "--applyset": flags.applyset,
    "--prune": flags.prune ?? flags.pruneClusters,
  };
  const [stray] = Object.entries(forFiles).find(([, value]) => value) ?? [];
  if (stray) throw new CliError(`${stray} needs -f; with no files, plan reads the stored clusters`);

  const fleet = await planFleet(await connectServer(flags.kubeconfig), flags);
  const { output } = flags;
  if (output === "markdown") {
    const unplanned = fleet.fleet.failed.length;
    terminal.print(renderMarkdown(fleet, [], { render: renderFleet, unplanned }));
  } else {
    terminal.print(output ? [renderData(fleet, output)] : renderFleet(fleet, terminal.colors));
  }
  requireAllPlanned(fleet);
  // A mistyped -n or -l would otherwise pass in CI for ever.
  if (flags.detailedExitcode && fleet.fleet.planned.length === 0) {
    throw new CliError("no cluster was compared, so there is no telling whether any has drifted");
  }
  return flags.detailedExitcode && hasChanges(fleet) ? HAS_CHANGES : 0;
}

async function planAsApplied(input: Drafts, flags: PlanFlags, terminal: Terminal): Promise<Plan> {
  const planned = await planOnline(input, flags, terminal);
  const createsIdentities = flags.createIdentities && (await simulatorBehind(flags.kubeconfig));
  return createsIdentities ? withIdentitiesCreated(planned) : planned;
}
