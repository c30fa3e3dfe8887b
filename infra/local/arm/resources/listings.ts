import { SECOND, type Clock } from "../../../../shared/runtime/clock.ts";
import type { Root } from "../state/model.ts";
import type { State } from "../state/state.ts";

/**
 * What ARM's own lists of resources show. In Azure they come from a cache, which can miss a new
 * resource and still show a deleted one. A provider's list and a read are always current.
 */
export class Listings {
  private frozen: { until: number; byGroup: Map<string, Root[]> } | undefined;

  constructor(
    private readonly state: State,
    private readonly clock: Clock,
  ) {}

  freeze(seconds: number): void {
    const { state, clock } = this;
    const byGroup = new Map(state.groups().map(({ id }) => [id, state.roots(id)]));
    this.frozen = { until: clock.now() + seconds * SECOND, byGroup };
  }

  thaw(): void {
    this.frozen = undefined;
  }

  roots(groupId: string): Root[] {
    const { frozen, state, clock } = this;
    if (!frozen || frozen.until <= clock.now()) return state.roots(groupId);
    return frozen.byGroup.get(groupId) ?? [];
  }
}
