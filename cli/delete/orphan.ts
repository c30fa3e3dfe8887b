import { describeProtected } from "../../shared/engine/dependents/protection.ts";
import { DELETION_POLICY, isProtected } from "../../shared/model/annotations.ts";
import { keyOf } from "../../shared/model/object.ts";
import { labelOf } from "../apply/drafts.ts";
import type { Address, Client } from "../client/client.ts";
import { ApiError } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import type { Terminal } from "../terminal.ts";
import type { Target } from "./read-targets.ts";

const ATTEMPTS = 10;

export function canOrphan({ kind }: Address): boolean {
  return kind.annotations?.[DELETION_POLICY] !== undefined;
}

/** Annotates every target before any is deleted, since deletions cascade. */
export async function orphan(
  client: Client,
  targets: Target[],
  { dryRun = false },
  terminal: Terminal,
): Promise<void> {
  const orphanable = targets.filter(({ address }) => canOrphan(address));
  if (orphanable.length === 0 && targets.length > 0) {
    terminal.warn(
      "--orphan has no effect: none of these objects has Azure resources or ReplicaSets",
    );
  }
  for (const { address, object } of orphanable) {
    await annotate(client, address, dryRun).catch((error: unknown) => {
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

/** The patch holds only for the version just read, so it never replaces a "protect" set meanwhile. */
async function annotate(client: Client, address: Address, dryRun: boolean): Promise<void> {
  for (let attempt = 1; ; attempt += 1) {
    const live = await client.get(address);
    if (isProtected(live)) throw new CliError(describeProtected([keyOf(live)]));
    const { resourceVersion } = live.metadata;
    const metadata = { resourceVersion, annotations: { [DELETION_POLICY]: "orphan" } };
    try {
      await client.patch(address, { metadata }, { dryRun });
      return;
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== 409 || attempt === ATTEMPTS) throw error;
    }
  }
}
