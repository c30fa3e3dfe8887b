import type { DeletionPlan } from "../../shared/model/deletion-preview.ts";
import { labelOf, type Drafts } from "../apply/drafts.ts";
import type { Client } from "../client/client.ts";
import { planAzureResources, renderDeletion } from "../delete/dry-run.ts";
import { printable } from "../render/text.ts";
import type { Colors } from "../terminal.ts";
import { ApplySet } from "./apply-set.ts";
import type { Decision } from "./decide.ts";
import type { SetOptions } from "./flags.ts";
import { doubtsAbout, requireNotInFiles, requirePrunable } from "./refusals.ts";
import { survey } from "./survey.ts";

/** What `apply --prune` would do. It is `prune` in the JSON of a plan. */
export interface PrunePlan extends DeletionPlan {
  set: string;
  objects: (Decision & { object: string })[];
  /** Why the files look like a mistake. Each stops the apply. */
  doubts: string[];
}

/** `requireAllowed` throws what the apply would. */
export async function planPrune(
  client: Client,
  options: SetOptions,
  input: Drafts,
): Promise<{ prune: PrunePlan; requireAllowed: () => void }> {
  const set = await ApplySet.read(client, options);
  requireNotInFiles(set, input);
  const files = await Promise.all(
    input.drafts.map(async (draft) => {
      return { address: draft.address, draft, live: await client.find(draft.address) };
    }),
  );
  const dropped = await survey(client, set, files);
  const doubts = doubtsAbout(input, set, dropped);
  const going = dropped.filter(({ action }) => action === "delete");
  const objects = dropped.map((each) => {
    const { address, object: _stored, ...decision } = each;
    return { object: labelOf(address), ...decision };
  });
  const { networks } = await planAzureResources(client, going, { orphaned: false });
  return {
    prune: { set: options.name, objects, doubts, networks },
    requireAllowed: () => requirePrunable(doubts, dropped, "The apply would store nothing."),
  };
}

export function countOf(prune: PrunePlan | undefined, action: Decision["action"]): number {
  return prune?.objects.filter((each) => each.action === action).length ?? 0;
}

/** What stops the apply comes first, and then what takes --prune-clusters. */
export function renderPrune(prune: PrunePlan, colors: Colors): string[] {
  const lines = prune.objects.map((each): [rank: number, line: string] => {
    if (each.action === "block") {
      return [0, colors.yellow(printable(`! cannot prune ${each.object}: ${each.reason}`))];
    }
    if (each.action !== "delete") {
      return [3, colors.dim(printable(`  leave ${each.object}: ${each.reason}`))];
    }
    const danger = each.danger ? `: ${each.danger}` : "";
    return [danger ? 1 : 2, colors.red(printable(`- prune ${each.object}${danger}`))];
  });
  const blocked = countOf(prune, "block");
  const rest = blocked > 0 ? `, ${blocked} blocked` : "";
  return [
    colors.bold(`Pruning the set "${prune.set}": ${countOf(prune, "delete")} to delete${rest}.`),
    ...prune.doubts.map((doubt) => colors.yellow(printable(`! ${doubt}`))),
    ...lines.toSorted(([a], [b]) => a - b).map(([, line]) => line),
    ...(prune.networks.length > 0 ? renderDeletion(prune, colors) : []),
  ];
}
