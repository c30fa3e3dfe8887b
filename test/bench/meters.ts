import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Result } from "./result.ts";
import { poll } from "./stack.ts";

interface Point {
  asDouble?: number;
  count?: number;
  attributes?: { key: string; value: { stringValue?: string } }[];
}

interface Points {
  dataPoints: Point[];
}

interface Report {
  resourceMetrics: {
    resource: unknown;
    scopeMetrics: { metrics: { name: string; sum?: Points; histogram?: Points }[] }[];
  }[];
}

/** Linux counts CPU time in hundredths of a second, whatever its own tick is. */
const TICK = 10;
/** In MB. */
const MEMORY_LIMIT = 300;

/** Takes the app's own metrics, as a collector would. */
export async function startCollector() {
  const workers = new Map<string, { at: number; points: Map<string, Point[]> }>();
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      for (const { resource, scopeMetrics } of (body as Report).resourceMetrics ?? []) {
        const points = scopeMetrics
          .flatMap(({ metrics }) => metrics)
          .map(({ name, sum, histogram }) => [name, (sum ?? histogram)?.dataPoints ?? []] as const);
        workers.set(JSON.stringify(resource), { at: Date.now(), points: new Map(points) });
      }
      response.setHeader("content-type", "application/json").end("{}");
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    settings: { OTEL_EXPORTER_OTLP_ENDPOINT: url, SLIPWAY_TRACE_RATIO: "0" },
    /** Waits for every worker's next report, and then sums a metric, or one outcome's part of it. */
    async read() {
      const asked = Date.now();
      await poll(() => workers.size > 0 && [...workers.values()].every(({ at }) => at > asked));
      const all = [...workers.values()];
      return (name: string, outcome?: string) => {
        const points = all.flatMap((worker) => worker.points.get(name) ?? []);
        return totalOf(points.filter((point) => !outcome || outcomeOf(point) === outcome));
      };
    },
    stop: () => server.close().closeAllConnections(),
  };
}

function outcomeOf({ attributes }: Point) {
  return attributes?.find(({ key }) => key === "outcome")?.value.stringValue;
}

function totalOf(points: Point[]) {
  const values = points.map(({ asDouble, count }) => asDouble ?? count ?? 0);
  return values.reduce((sum, value) => sum + Number(value), 0);
}

/** In milliseconds, user and system. */
export function cpuTimeOf(pids: number[]) {
  const times = pids.map((pid) => {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)!.split(" ");
    return (Number(fields[11]) + Number(fields[12])) * TICK;
  });
  return times.reduce((sum, time) => sum + time, 0);
}

/** The most that any of them has had resident, in MB. */
export function peakMemoryOf(pids: number[]) {
  const peaks = pids.map((pid) =>
    /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8")),
  );
  return Math.max(...peaks.map((found) => (Number(found?.[1]) * 1024) / 1e6));
}

export function memoryResult(peak: number, against: number): Result {
  return {
    measure: "The same: a worker's peak memory",
    slipway: `${peak.toFixed(0)} MB`,
    against: `${against.toFixed(0)} MB`,
    outcome: `${peak.toFixed(0)} MB`,
    goal: `under ${MEMORY_LIMIT} MB`,
    met: peak < MEMORY_LIMIT,
  };
}
