import { buildFleet } from "./build-fleet.ts";
import { memoryResult } from "./meters.ts";
import { atMost, seconds, type Result } from "./result.ts";

const SPEED = 1;

export async function measure(): Promise<Result[]> {
  const small = await buildFleet({ clusters: 100, subscriptions: 2, speed: SPEED });
  const large = await buildFleet({ clusters: 1000, subscriptions: 20, speed: SPEED });
  const perCluster = (measure: string, field: keyof typeof large.perCluster, unit = "") =>
    atMost(1.2, large.perCluster[field] / small.perCluster[field], {
      measure: `The same: ${measure} per cluster`,
      slipway: large.perCluster[field].toFixed(0) + unit,
      against: small.perCluster[field].toFixed(0) + unit,
    });
  return [
    {
      measure: `1,000 clusters over 20 subscriptions, \`--speed ${SPEED}\``,
      slipway: seconds(large.duration),
      against: `100 over 2: ${seconds(small.duration)}`,
      outcome: `${large.ready} Ready, ${large.deadLetters} dead letters`,
      goal: "all Ready, no dead letter",
      met: large.ready === 1000 && large.deadLetters === 0,
    },
    perCluster("workers' CPU time", "cpu", " ms"),
    perCluster("messages", "messages"),
    perCluster("table operations", "tableOperations"),
    memoryResult(large.memory, small.memory),
  ];
}
