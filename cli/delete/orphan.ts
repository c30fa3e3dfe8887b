import { DELETION_POLICY } from "../../shared/objects/annotations.ts";
import { labelOf } from "../apply/drafts.ts";
import type { Address, Client } from "../client/client.ts";
import { CliError } from "../errors.ts";
import type { Terminal } from "../terminal.ts";
import type { Target } from "./survey.ts";

const PATCH = { metadata: { annotations: { [DELETION_POLICY]: "orphan" } } };

export function canOrphan({ kind }: Address): boolean {
  return kind.annotations?.[DELETION_POLICY] !== undefined;
}

/** Must succeed for all before any is deleted, because deleting one can begin another's deletion. */
export async function orphan(
  client: Client,
  targets: Target[],
  { dryRun = false },
  terminal: Terminal,
): Promise<void> {
  const takers = targets.filter(({ address }) => canOrphan(address));
  if (takers.length === 0 && targets.length > 0) {
    terminal.warn(
      "--orphan has no effect: none of these objects has Azure resources or ReplicaSets",
    );
  }
  for (const { address, object } of takers) {
    await client.patch(address, PATCH, { dryRun }).catch((error: unknown) => {
      if (!(error instanceof CliError)) throw error;
      throw new CliError(
        `cannot orphan ${labelOf(address)}, so nothing was deleted: ${error.message}`,
      );
    });
    if (object.metadata.deletionTimestamp) {
      terminal.warn(`${labelOf(address)} was already being deleted; only what is left can stay`);
    }
  }
}
