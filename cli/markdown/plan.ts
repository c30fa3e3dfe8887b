import picocolors from "picocolors";
import { hasChanges, type Plan } from "../../shared/model/preview.ts";
import { countReplaced } from "../../shared/model/replacement-preview.ts";
import { describeBlocker, describeMachineBlocker } from "../plan/items.ts";
import { countOf, renderPrune, type PrunePlan } from "../prune/plan.ts";
import { renderPlan } from "../render/plan.ts";
import { printable } from "../render/text.ts";
import type { Colors } from "../terminal.ts";
import { renderComment } from "./comment.ts";
import { withoutSecrets } from "./secrets.ts";

const PLAIN = picocolors.createColors(false);

/** A plan as a pull request comment. The counts and what goes come first, so that no cut hides them. */
export function renderMarkdown<P extends Plan & { prune?: PrunePlan | undefined }>(
  unmasked: P,
  secrets: string[],
  { render = renderPlan, unplanned = 0 }: Options<P> = {},
): string[] {
  const plan = withoutSecrets(unmasked, secrets);
  const { prune } = plan;
  const blocker = describeBlocker(plan) ?? describeMachineBlocker(plan);
  const isRefused = countOf(prune, "block") + (prune?.doubts.length ?? 0) > 0;
  const changes = hasChanges(plan) || countOf(prune, "delete") > 0 ? "changes" : "no changes";
  const state = blocker || isRefused ? "blocked" : unplanned > 0 ? "incomplete" : changes;
  const lines = [
    ...(blocker ? [`! ${printable(blocker)}`, ""] : []),
    ...(prune ? [...renderPrune(prune, PLAIN), ""] : []),
    ...render(plan, PLAIN),
  ];
  return renderComment({ head: [`### Slipway plan: ${state}`, ...counts(plan, prune)], lines });
}

interface Options<P> {
  render?: (plan: P, colors: Colors) => string[];
  /** How many clusters could not be planned. */
  unplanned?: number;
}

function counts(plan: Plan, prune: PrunePlan | undefined): string[] {
  const { resources, objects = [], replacements = [], upgrades = [], releases = [] } = plan;
  const pruned = prune?.networks.flatMap((network) => network.resources) ?? [];
  const vital = prune?.objects.filter((each) => each.action === "delete" && each.danger) ?? [];
  const facts = [
    tally("In Azure", [...resources, ...pruned]),
    tally("Objects from classes", objects),
    count("Machines to replace", countReplaced(replacements)),
    count("AKS clusters to upgrade", upgrades.length),
    count("Releases", releases.filter(({ action }) => action !== "none").length),
    count("Objects to prune", countOf(prune, "delete")),
    count("**Of those, only with `--prune-clusters`**", vital.length),
    count("Warnings", plan.warnings.length),
  ].flat();
  return facts.length > 0 ? ["", ...facts.map((fact) => `- ${fact}`)] : [];
}

function tally(title: string, entries: { action: string }[]): string[] {
  const parts = ["create", "change", "delete"].flatMap((to) => {
    const number = entries.filter(({ action }) => action === to).length;
    return number > 0 ? `${number} to ${to}` : [];
  });
  return parts.length > 0 ? [`${title}: ${parts.join(", ")}`] : [];
}

function count(title: string, number: number): string[] {
  return number > 0 ? [`${title}: ${number}`] : [];
}
