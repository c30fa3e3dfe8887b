import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import pLimit from "p-limit";
import { say, seconds } from "../result.ts";
import { timeRow, type Scenario, type Timing } from "./row.ts";

export interface Row {
  name: string;
  scenario: Scenario;
  wake: number;
  /** How long it waits to begin, once every row is set up. */
  startsAfter: number;
}

/**
 * Sets up every row, two at a time, and only then begins any, so that no row is timed while a
 * stack is starting. A row that fails gives its error, and the others go on.
 */
export function runRows(
  rows: Row[],
  folder: string,
  deadline: number,
): Promise<(Timing | Error)[]> {
  const twoAtATime = pLimit(2);
  const timings: Promise<Timing | Error>[] = [];
  const allSetUp: Promise<unknown> = twoAtATime.map(
    rows,
    ({ name, scenario, wake, startsAfter }, index) =>
      new Promise<void>((isSetUp) => {
        const wait = async () => {
          isSetUp();
          await allSetUp;
          await delay(startsAfter);
        };
        const report = (timing: Timing) => {
          say(
            `${name}:${wake} ${timing.finished ? "took" : "was stopped after"} ${seconds(timing.duration)}`,
          );
          return timing;
        };
        const row = timeRow(join(folder, `${name}-${wake}`), scenario, wake, { wait, deadline });
        timings[index] = row.then(report, (error: Error) => error).finally(isSetUp);
      }),
  );
  return allSetUp.then(() => Promise.all(timings));
}
