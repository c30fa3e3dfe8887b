import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { poll } from "./stack.ts";

interface Points {
  dataPoints: { asDouble?: number; count?: number }[];
}

interface Report {
  resourceMetrics: {
    resource: unknown;
    scopeMetrics: { metrics: { name: string; sum?: Points; histogram?: Points }[] }[];
  }[];
}

/** Linux counts CPU time in hundredths of a second, whatever its own tick is. */
const TICK = 10;

/** Takes the app's own metrics, as a collector would. */
export async function startCollector() {
  const workers = new Map<string, { at: number; totals: Map<string, number> }>();
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      for (const { resource, scopeMetrics } of (body as Report).resourceMetrics ?? []) {
        const totals = scopeMetrics
          .flatMap(({ metrics }) => metrics)
          .map(({ name, sum, histogram }) => [name, totalOf(sum ?? histogram)] as const);
        workers.set(JSON.stringify(resource), { at: Date.now(), totals: new Map(totals) });
      }
      response.setHeader("content-type", "application/json").end("{}");
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    settings: { OTEL_EXPORTER_OTLP_ENDPOINT: url, SLIPWAY_TRACE_RATIO: "0" },
    /** Waits for every worker's next report, and then sums a metric over them. */
    async read() {
      const asked = Date.now();
      await poll(() => workers.size > 0 && [...workers.values()].every(({ at }) => at > asked));
      const all = [...workers.values()];
      return (name: string) => all.reduce((sum, { totals }) => sum + (totals.get(name) ?? 0), 0);
    },
    stop: () => server.close().closeAllConnections(),
  };
}

function totalOf(points: Points | undefined) {
  const values = (points?.dataPoints ?? []).map(({ asDouble, count }) => asDouble ?? count ?? 0);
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
