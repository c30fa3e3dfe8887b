import type { Completion } from "../../shared/model/kind.ts";
import type { Address } from "../client/client.ts";
import { causeOf } from "../render/conditions.ts";
import { labelOf } from "./drafts.ts";
import type { Followed } from "./follow.ts";
import { Observer } from "./observer.ts";

/** Follows one object until Slipway's work on it is done. For most kinds, that means Ready. */
export class Watch extends Observer implements Followed {
  /** Undefined if the status is stale, or the kind defines no completion. */
  get completion(): Completion | undefined {
    return this.stale ? undefined : this.address.kind.completion?.(this.object);
  }

  /** Ready stays True under a pause, though nothing that was applied has been acted on. */
  get done(): boolean {
    const { completion, ready } = this;
    return (completion ? completion.state === "done" : ready?.status === "True") && !this.failed;
  }

  override get stuck(): boolean {
    const { completion, pause } = this;
    return completion ? pause !== undefined || completion.state === "failed" : super.stuck;
  }

  get failed(): boolean {
    return this.stuck || this.object.metadata.deletionTimestamp !== undefined;
  }

  explain(): string {
    const { address, object, pause } = this;
    const result = this.completion ?? this.ready;
    if (object.metadata.deletionTimestamp) return beingDeleted(address);
    if (pause) return `${labelOf(address)} is not reconciled: ${causeOf(pause)}`;
    if (!result) return `${labelOf(address)} has not been reconciled yet`;
    return `${labelOf(address)} is not ready: ${causeOf(result)}`;
  }
}

export function beingDeleted(address: Address): string {
  return `${labelOf(address)} is being deleted; apply it again once it has gone`;
}
