import { conditionsOf, type Condition } from "../../shared/objects/condition.ts";
import type { RunRecord } from "../../shared/objects/history.ts";
import type { StoredObject } from "../../shared/objects/object.ts";
import type { Address, Client } from "../client/client.ts";
import type { Applied } from "./store.ts";

/** Follows one object, and knows when its status can be believed. */
export class Watch {
  readonly address: Address;
  object: StoredObject;
  /** Whether the status may still be from before this command. */
  stale: boolean;
  /** The runs that had finished when a new one was asked for. */
  private earlierRuns: Set<string> | undefined;
  private doubtFailure: boolean;

  /** `inputsChanged`: this command also wrote an object, such as a Secret, that this may use. */
  constructor(
    private readonly client: Pick<Client, "get" | "runs" | "reconcile">,
    { address, object, outcome }: Applied,
    inputsChanged: boolean,
  ) {
    this.address = address;
    this.object = object;
    // A new object is written after all that it uses, so its first run already sees them.
    this.stale = outcome !== "created";
    this.doubtFailure = this.stale && inputsChanged;
  }

  /** The Ready condition, if it speaks of the object as it is now. */
  get ready(): Condition | undefined {
    const ready = conditionsOf(this.object).find(({ type }) => type === "Ready");
    const current = ready?.observedGeneration === this.object.metadata.generation;
    return current && !this.stale ? ready : undefined;
  }

  get done(): boolean {
    return this.ready?.status === "True";
  }

  get failed(): boolean {
    return this.ready?.status === "False" && this.ready.severity === "Error";
  }

  async poll(): Promise<void> {
    // Runs are read first, so that the status is at least as new as the run that vouches for it.
    const fresh = !this.stale || (await this.hasRunAgain());
    this.object = await this.client.get(this.address);
    this.stale = !fresh;
    if (this.failed && this.doubtFailure) {
      // That run may have been under way before the fix was written. The next cannot have been.
      this.doubtFailure = false;
      this.stale = true;
      this.earlierRuns = undefined;
    }
  }

  private async hasRunAgain(): Promise<boolean> {
    const runs = await this.client.runs(this.address);
    const earlier = this.earlierRuns;
    if (earlier) return runs.some((run) => !earlier.has(run.id) && checkedEverything(run));
    await this.client.reconcile(this.address);
    this.earlierRuns = new Set(runs.map(({ id }) => id));
    return false;
  }
}

function checkedEverything({ trigger, outcome }: RunRecord): boolean {
  return trigger !== "FollowUp" && outcome !== "Superseded";
}
