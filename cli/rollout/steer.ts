import { isDeepStrictEqual } from "node:util";
import type { StoredObject } from "../../shared/model/object.ts";
import type { HistoryEntry } from "../../shared/jobs/rollout/status-schema.ts";
import { labelOf } from "../apply/drafts.ts";
import { follow, type Followed } from "../apply/follow.ts";
import type { Address, Client } from "../client/client.ts";
import { CliError } from "../errors.ts";
import { headlineOf, historyLines, trafficOf } from "../render/release.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import { statusOf } from "./state.ts";

export interface Steering {
  action: "promote" | "abort" | "retry";
  revision?: number | undefined;
  step?: number | undefined;
  full?: boolean | undefined;
}

type SteeringClient = Pick<Client, "get" | "act">;

const RECORDED_AS: Record<Steering["action"], HistoryEntry["action"][]> = {
  promote: ["Promoted", "PromotedFully"],
  abort: ["Aborted"],
  retry: ["Retried"],
};

/** Sends the request, and prints its result once it is applied. An abort waits for the router. */
export async function steer(
  client: SteeringClient,
  address: Address,
  steering: Steering,
  timing: { timeout: number; interval: number },
  terminal: Terminal,
): Promise<void> {
  const label = labelOf(address);
  const before = await client.get(address);
  const { action, ...given } = steering;
  const parameters = action === "promote" ? pinToCurrentStep(given, before, label) : given;
  if (action === "promote") {
    const step = parameters.step === undefined ? "" : ` at step ${parameters.step}`;
    const how = parameters.full ? ", past all its remaining steps" : "";
    terminal.print([`Promoting revision ${parameters.revision}${step}${how}.`]);
  }
  const { message, request } = await client.act(address, action, parameters);
  terminal.print([printable(message)]);

  const pending = new PendingRequest(client, address, before, { id: request, action });
  await follow([pending], timing);
  const after = pending.object;
  const entries = newEntries(before, after);
  const traffic = trafficOf(after);
  terminal.print([
    ...entries.flatMap(historyLines),
    ...(traffic ? [`Traffic: ${traffic}`] : []),
    printable(headlineOf(after)),
  ]);
  if (request && !entries.some((entry) => RECORDED_AS[action].includes(entry.action))) {
    throw new CliError(`the ${action} had no effect, because ${label} had moved on by then`);
  }
}

/** Ties a promote to the revision and step just read, so that it cannot pass a later gate. */
function pinToCurrentStep(
  { revision, step, full }: Omit<Steering, "action">,
  rollout: StoredObject,
  label: string,
): Omit<Steering, "action"> {
  const status = statusOf(rollout);
  if ((revision ?? status.revision) === undefined) {
    throw new CliError(`${label} has no release to promote yet: ${headlineOf(rollout)}`);
  }
  return {
    revision: revision ?? status.revision,
    step: full ? step : (step ?? status.currentStepIndex ?? 0),
    full,
  };
}

function newEntries(before: StoredObject, after: StoredObject): HistoryEntry[] {
  const { history: known = [] } = statusOf(before);
  const { history = [] } = statusOf(after);
  return history.filter((entry) => !known.some((old) => isDeepStrictEqual(old, entry)));
}

class PendingRequest implements Followed {
  readonly stale = false;
  readonly failed = false;
  done = false;

  /** A repeated request gets no id, so it is pending while any request is. */
  constructor(
    private readonly client: SteeringClient,
    private readonly address: Address,
    public object: StoredObject,
    private readonly request: { id: string | undefined; action: Steering["action"] },
  ) {}

  async poll(): Promise<void> {
    this.object = await this.client.get(this.address);
    const { requests = [] } = statusOf(this.object);
    const isWaiting = requests.some(({ id }) => id === (this.request.id ?? id));
    this.done = !isWaiting && !this.isAborting;
  }

  private get isAborting(): boolean {
    return this.request.action === "abort" && statusOf(this.object).abortPending === true;
  }

  explain(): string {
    const says = `${labelOf(this.address)} says: ${headlineOf(this.object)}`;
    return this.isAborting
      ? `the abort stands, but the canary may still get traffic; ${says}`
      : `the request is stored and still stands, but ${says}`;
  }
}
