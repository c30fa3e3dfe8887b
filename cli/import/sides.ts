import { SECOND, sleep, type Clock } from "../../shared/runtime/clock.ts";
import { firstFew } from "../../shared/runtime/first-few.ts";
import { CliError } from "../errors.ts";
import { formatDuration } from "../render/text.ts";
import type { Api } from "./api.ts";

const LOOK_EVERY = 3 * SECOND;

/** The two APIs, and what the user has allowed. */
export interface Sides {
  source: Api;
  slipway: Api;
  /** PEM: the authority that the source's kubeconfig trusts. */
  sourceAuthority?: string | undefined;
  clock: Clock;
  /** For each wait, in milliseconds. */
  timeout: number;
  allowsChanges: boolean;
  /** The user has stopped the source's controllers, so they will acknowledge nothing. */
  areControllersStopped: boolean;
  progress(text: string): void;
}

/** A step that is not taken, for reasons that the user can put right. */
export class Refusal extends CliError {
  override name = "Refusal";

  constructor(readonly reasons: string[]) {
    super(reasons.join("; "));
  }
}

/** Slipway cannot run the cluster, or hold its copies. Nothing has been stored. */
export class Obstacles extends Refusal {
  override name = "Obstacles";
}

export function refuseFor(reasons: string[]): void {
  if (reasons.length > 0) throw new Refusal(reasons);
}

/** Looks until `pending` lists nothing. The first look comes after a pause. */
export async function waitUntilNone(
  { clock, timeout }: Sides,
  what: string,
  pending: () => Promise<string[]>,
): Promise<void> {
  const deadline = clock.now() + timeout;
  for (;;) {
    await sleep(clock, LOOK_EVERY);
    const left = await pending();
    if (left.length === 0) return;
    if (clock.now() < deadline) continue;
    throw new CliError(
      `${what} within ${formatDuration(timeout)}: ${firstFew(left, 3).join("; ")}`,
    );
  }
}
