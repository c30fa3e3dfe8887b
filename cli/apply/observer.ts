import type { Condition } from "../../shared/model/condition.ts";
import type { RunRecord } from "../../shared/model/history.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import type { Address, Client } from "../client/client.ts";
import { currentCondition, pauseOf } from "../render/conditions.ts";

export type ObserverClient = Pick<Client, "get" | "runs" | "reconcile">;

export interface Doubts {
  /** The status may be from before this command, though it is of the current generation. */
  stale: boolean;
  /** This command wrote something that needs no new generation, such as a Secret or annotation. */
  mayBeFixed: boolean;
}

/** Reads one object again and again, and knows when its status can be believed. */
export class Observer {
  stale: boolean;
  /** The runs that had finished when a new one was asked for. */
  private earlierRuns: Set<string> | undefined;
  protected doubtFailure: boolean;

  constructor(
    private readonly client: ObserverClient,
    readonly address: Address,
    public object: StoredObject,
    { stale, mayBeFixed }: Doubts,
  ) {
    this.stale = stale;
    this.doubtFailure = mayBeFixed;
  }

  /** The Ready condition, if it speaks of the object as it is now. */
  get ready(): Condition | undefined {
    return this.stale ? undefined : currentCondition(this.object, "Ready");
  }

  get pause(): Condition | undefined {
    return this.stale ? undefined : pauseOf(this.object);
  }

  /** Whether Slipway will get no further until someone acts. */
  get stuck(): boolean {
    const { ready, pause } = this;
    return pause !== undefined || (ready?.status === "False" && ready.severity === "Error");
  }

  async poll(): Promise<void> {
    // Runs are read first, so that the status is at least as new as the run that vouches for it.
    const fresh = !this.stale || (await this.hasRunAgain());
    this.object = await this.client.get(this.address);
    this.stale = !fresh;
    this.doubt();
  }

  /** A failed run may have been under way before the fix was written. The next cannot have been. */
  protected doubt(): void {
    if (!this.stuck || !this.doubtFailure) return;
    this.doubtFailure = false;
    this.stale = true;
    this.earlierRuns = undefined;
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
