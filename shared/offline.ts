import type { Planner } from "./api/plan.ts";
import { NO_OBJECTS } from "./engine/previews/overlay.ts";
import { previewObjects } from "./engine/previews/preview.ts";
import { kindsFor } from "./kinds.ts";
import { systemClock } from "./runtime/clock.ts";

/** Plans as if Slipway's store and the subscription were both empty. It reaches nothing. */
export function offlinePlannerFor({ machines }: { machines: boolean }): Planner {
  const kinds = kindsFor({ onByDefault: machines });
  return {
    get: async () => undefined,
    preview(objects) {
      const { signal } = new AbortController();
      const nothing = {
        stored: NO_OBJECTS,
        services: undefined,
        checkpointOf: async () => undefined,
      };
      return previewObjects({ kinds, clock: systemClock, signal, ...nothing }, objects);
    },
  };
}

export const offlinePlanner = offlinePlannerFor({ machines: false });
