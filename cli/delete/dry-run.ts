import type { DeletionPlan, PreviewedRemoval } from "../../shared/model/deletion-preview.ts";
import type { Client, Found } from "../client/client.ts";
import { printable } from "../render/text.ts";
import type { Colors, Terminal } from "../terminal.ts";
import type { Target } from "./read-targets.ts";

const STYLES = {
  delete: { sign: "-", color: "red" },
  keep: { sign: " ", color: "dim" },
  block: { sign: "!", color: "yellow" },
} as const;

/** Prints the Azure resources that would be deleted, kept or blocked. */
export async function showAzureResources(
  client: Client,
  targets: Target[],
  { orphaned }: { orphaned: boolean },
  terminal: Terminal,
): Promise<void> {
  const plan = await planAzureResources(client, targets, { orphaned });
  if (plan.networks.length > 0) terminal.print(renderDeletion(plan, terminal.colors));
}

export async function planAzureResources(
  client: Client,
  targets: Found[],
  { orphaned }: { orphaned: boolean },
): Promise<DeletionPlan> {
  // Secrets and cluster-scoped kinds own no network, and a caller may lack the right to plan them.
  const owners = targets.filter(({ address }) => address.kind.namespaced && !address.kind.secret);
  if (owners.length === 0) return { networks: [] };
  const items = owners.map(({ object: { apiVersion, kind }, address: { name, namespace } }) => ({
    apiVersion,
    kind,
    metadata: { name, namespace },
  }));
  return client.planDeletion({ items, orphan: orphaned });
}

export function renderDeletion({ networks }: DeletionPlan, colors: Colors): string[] {
  const sections = networks.flatMap(({ object, resources, blockedBy }) => [
    "",
    colors.bold(printable(object)),
    ...resources.map((resource) => renderResource(resource, colors)),
    ...(blockedBy
      ? [colors.yellow(printable(`Blocked: ${blockedBy.reason}: ${blockedBy.message}`))]
      : []),
  ]);
  const all = networks.flatMap(({ resources }) => resources);
  const count = (wanted: PreviewedRemoval["action"]): number =>
    all.filter(({ action }) => action === wanted).length;
  const unlisted = networks.filter(({ resources, blockedBy }) => blockedBy && !resources.length);
  const rest = unlisted.length > 0 ? `; not listed: ${unlisted.length} blocked as a whole` : "";
  const summary = `In Azure: ${count("delete")} to delete, ${count("keep")} to keep, ${count("block")} blocked${rest}.`;
  return [...sections, "", colors.bold(summary)];
}

function renderResource(
  { action, id, resourceGroup, reason }: PreviewedRemoval,
  colors: Colors,
): string {
  const path = id.split("/").slice(7).join("/");
  const subject = path ? `${path} in ${resourceGroup}` : `resourceGroups/${resourceGroup}`;
  const text = {
    delete: `delete ${subject}${reason ? `, ${reason}` : ""}`,
    keep: `keep ${subject} ${reason}`,
    block: `cannot yet delete ${subject}: ${reason}`,
  }[action];
  const { sign, color } = STYLES[action];
  return colors[color](`${sign} ${printable(text)}`);
}
