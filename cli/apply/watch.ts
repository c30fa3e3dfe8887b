import type { Address } from "../client/client.ts";
import { causeOf } from "../render/conditions.ts";
import { labelOf } from "./drafts.ts";
import type { Followed } from "./follow.ts";
import { Observer } from "./observer.ts";

/** Follows one object until it is ready. */
export class Watch extends Observer implements Followed {
  /** Ready stays True under a pause, though nothing that was applied has been acted on. */
  get done(): boolean {
    return this.ready?.status === "True" && !this.failed;
  }

  get failed(): boolean {
    return this.stuck || this.object.metadata.deletionTimestamp !== undefined;
  }

  explain(): string {
    const { address, object, ready, pause } = this;
    if (object.metadata.deletionTimestamp) return beingDeleted(address);
    if (pause) return `${labelOf(address)} is not reconciled: ${causeOf(pause)}`;
    if (!ready) return `${labelOf(address)} has not been reconciled yet`;
    return `${labelOf(address)} is not ready: ${causeOf(ready)}`;
  }
}

export function beingDeleted(address: Address): string {
  return `${labelOf(address)} is being deleted; apply it again once it has gone`;
}
