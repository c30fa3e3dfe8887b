import type { Manifest } from "../../../../../shared/model/object.ts";
import type { AnalysisRun } from "../../../../../shared/jobs/rollout/analysis/kinds.ts";
import { World } from "../../../../support/world.ts";
import { analysis, scriptedPrometheus, type Scripted } from "./prometheus.ts";

export const RUN = analysis("AnalysisRun", {});

/** A run against a Prometheus that gives these answers, and then keeps giving the last. */
export async function started(spec: object, answers: Scripted[] = [1], ...others: Manifest[]) {
  const world = new World();
  const prometheus = scriptedPrometheus(world, answers.at(-1));
  prometheus.script = answers.slice(0, -1);
  await world.api.apply(...others, { ...RUN, spec });

  const read = (): Promise<AnalysisRun> => world.api.get(RUN);
  const first = async () => (await read()).status?.metricResults?.[0];
  const measured = async (times: number) => {
    await world.until(async () => {
      const result = await first();
      return result && result.count + result.error >= times;
    });
    return (await first())!;
  };
  const verdict = async () => {
    await world.until(async () => (await read()).status?.completedAt);
    return (await read()).status!;
  };
  const terminate = () => world.api.patch(RUN, { spec: { terminate: true } });
  const gaps = () =>
    prometheus.queries
      .slice(1)
      .map(({ at }, i) => Math.floor((at - prometheus.queries[i]!.at) / 1000));
  return { world, prometheus, read, measured, verdict, terminate, gaps };
}
