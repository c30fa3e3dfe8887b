import type { Clock } from "../../shared/runtime/clock.ts";
import { firstWhere } from "./binary-search.ts";

/** A clock that moves only when told to. */
export class VirtualClock implements Clock {
  private readonly timers: { at: number; callback: () => void }[] = [];

  constructor(private time = Date.UTC(2030, 0, 1)) {}

  now() {
    return this.time;
  }

  after(delay: number, callback: () => void) {
    const timer = { at: this.time + Math.max(0, Math.ceil(delay)), callback };
    const end = () => firstWhere(this.timers, ({ at }) => at > timer.at);
    this.timers.splice(end(), 0, timer);
    return () => {
      const index = this.timers.lastIndexOf(timer, end());
      if (index >= 0) this.timers.splice(index, 1);
    };
  }

  /** When the next timer fires, if there is one. */
  get nextAt() {
    return this.timers[0]?.at;
  }

  /** Moves forward as a process that was suspended finds it: each timer that it missed is due now. */
  jump(duration: number) {
    this.time += duration;
    for (const timer of this.timers) timer.at = Math.max(timer.at, this.time);
  }

  /** Moves forward, firing each timer at its own time. */
  advance(duration: number) {
    const end = this.time + duration;
    while (this.timers[0] && this.timers[0].at <= end) {
      const timer = this.timers.shift()!;
      this.time = timer.at;
      timer.callback();
    }
    this.time = end;
  }
}
