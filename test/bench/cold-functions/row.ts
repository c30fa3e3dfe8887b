import { SECOND } from "../../../shared/runtime/clock.ts";
import { AZURE_LATENCY } from "../../support/platform.ts";
import { poll, withStackIn, type BenchStack } from "../stack.ts";

const COLD_START = /host function "(.+)" is cold/;
const RUN_TIMEOUT = /"message":"run ended".*"outcome":"TimedOut"/;

/** A scenario that is set up, and has only its timed part left. */
export interface Trial {
  /** Starts the work, and resolves with the time from which it counts. */
  begin(): Promise<number>;
  /** When the work ended, once it has. */
  endedAt(): Promise<number | undefined>;
  lookEvery: number;
}

export interface Scenario {
  settings: Record<string, string>;
  /** Fills the data folder before the stack starts. */
  seed?(dataDir: string): void;
  /** Functions start at once until `use` is called. */
  setUp<T>(stack: BenchStack, use: (trial: Trial) => Promise<T>): Promise<T>;
}

export interface Timing {
  duration: number;
  /** False if it was still going at the deadline. */
  finished: boolean;
  coldStarts: number;
  timeouts: number;
}

export interface Turn {
  /** Says that the row is set up, and resolves when it may begin. */
  wait(): Promise<unknown>;
  deadline: number;
}

/** Times one scenario on a stack of its own, whose functions take `wake` seconds to start. */
export function timeRow(dataDir: string, scenario: Scenario, wake: number, turn: Turn) {
  const counts = { coldStarts: 0, timeouts: 0 };
  const log = (line: string) => {
    counts.coldStarts += Number(COLD_START.test(line));
    counts.timeouts += Number(RUN_TIMEOUT.test(line));
  };
  const settings = {
    // As on Azure. The local timer runs every 2 s, and would pick up work that is left to it.
    SLIPWAY_TIMER_SCHEDULE: "0 * * * * *",
    SLIPWAY_ALWAYS_READY: "false",
    SLIPWAY_ALWAYS_READY_FUNCTIONS: "",
    ...scenario.settings,
  };
  const options = { workers: 1, coldStart: 0, armLatency: AZURE_LATENCY.arm, settings, log };
  scenario.seed?.(dataDir);
  return withStackIn(dataDir, options, (stack) =>
    scenario.setUp(stack, async (trial): Promise<Timing> => {
      stack.coldStarts!.setDuration(wake * SECOND);
      await turn.wait();
      counts.coldStarts = 0;
      const began = await trial.begin();
      let endedAt: number | undefined;
      const isOver = async () => (endedAt = await trial.endedAt()) ?? Date.now() > turn.deadline;
      await poll(isOver, trial.lookEvery);
      const duration = (endedAt ?? Date.now()) - began;
      return { duration, finished: endedAt !== undefined, ...counts };
    }),
  );
}
