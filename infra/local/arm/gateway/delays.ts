import type { Clock } from "../../../../shared/runtime/clock.ts";
import type { ArmResponse } from "../http.ts";

/** Requests that hang. A request still takes effect after its caller has aborted it. */
export class Delays {
  private readonly pending = new Set<() => void>();

  constructor(private readonly clock: Clock) {}

  hold(seconds: number, answer: () => ArmResponse, signal?: AbortSignal): Promise<ArmResponse> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => reject(signal?.reason);
      const drop = (): void => {
        cancel();
        reject(new Error("The simulator has stopped."));
      };
      const cancel = this.clock.after(seconds * 1000, () => {
        this.pending.delete(drop);
        signal?.removeEventListener("abort", giveUp);
        try {
          resolve(answer());
        } catch (error) {
          reject(error);
        }
      });
      this.pending.add(drop);
      signal?.addEventListener("abort", giveUp, { once: true });
    });
  }

  stop(): void {
    for (const drop of this.pending) drop();
    this.pending.clear();
  }
}
