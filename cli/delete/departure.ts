import { DEPENDENTS_FINALIZER } from "../../shared/engine/dependents/deletion-job.ts";
import { labelOf } from "../apply/drafts.ts";
import type { Followed } from "../apply/follow.ts";
import { Observer, type ObserverClient } from "../apply/observer.ts";
import { isNotFound } from "../client/transport.ts";
import { causeOf } from "../render/conditions.ts";
import type { Found } from "./survey.ts";

/** Follows one object, by its uid, until it has gone. */
export class Departure extends Observer implements Followed {
  readonly uid: string;
  gone = false;
  /** Set on an object that was not named, and goes only if these take it with them. */
  readonly owners: Departure[] = [];
  private spared = false;

  /** Takes the object as it was before this command. */
  constructor(client: ObserverClient, { address, object }: Found, mayBeFixed: boolean) {
    // Deletion begins a generation, so only one that had begun already can have an old verdict.
    const stale = object.metadata.deletionTimestamp !== undefined;
    super(client, address, object, { stale, mayBeFixed: stale && mayBeFixed });
    this.uid = object.metadata.uid;
  }

  get begun(): boolean {
    return this.gone || this.object.metadata.deletionTimestamp !== undefined;
  }

  get done(): boolean {
    return this.gone || this.spared;
  }

  get failed(): boolean {
    return this.begun && this.heldBy === undefined && this.stuck;
  }

  /** Set once Slipway has done its part, after which the status tells nothing more. */
  get heldBy(): string[] | undefined {
    const { finalizers = [] } = this.object.metadata;
    const ours = [this.address.kind.finalizer, DEPENDENTS_FINALIZER];
    return finalizers.length === 0 || finalizers.some((name) => ours.includes(name))
      ? undefined
      : finalizers;
  }

  override async poll(): Promise<void> {
    const ownersGone = this.owners.length > 0 && this.owners.every(({ gone }) => gone);
    try {
      await super.poll();
      this.gone = this.object.metadata.uid !== this.uid;
    } catch (error) {
      if (!isNotFound(error)) throw error;
      this.gone = true;
    }
    this.spared = ownersGone && !this.begun && !this.isLeftOver;
  }

  /** What a Cluster made and did not delete itself follows a moment after it. */
  private get isLeftOver(): boolean {
    const { ownerReferences = [] } = this.object.metadata;
    return (
      this.address.kind.finalizer === undefined &&
      ownerReferences.length > 0 &&
      ownerReferences.every(({ uid }) => this.owners.some((owner) => owner.uid === uid))
    );
  }

  explain(): string {
    const label = labelOf(this.address);
    if (!this.begun) return `the deletion of ${label} has not begun`;
    if (this.heldBy) return `${label} is held by others' finalizers: ${this.heldBy.join(", ")}`;
    const blocker = this.pause ?? this.ready;
    return `${label} is still being deleted${blocker ? `: ${causeOf(blocker)}` : ""}`;
  }
}
