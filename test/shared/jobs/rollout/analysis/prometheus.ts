import type { OutboundReply, OutboundRequest } from "../../../../../shared/kube/outbound.ts";
import type { World } from "../../../../support/world.ts";

export const PROMETHEUS_HOST = "prometheus.test:9090";
export const PROMETHEUS = `https://${PROMETHEUS_HOST}`;

/** A vector of one value or of several (NaN will do), a whole reply, or silence. */
export type Scripted = number | number[] | OutboundReply | "hang";

export interface Query {
  query: string;
  at: number;
  request: OutboundRequest;
}

/** Answers with each of `script` in turn, and from then on with `answer`. Both may be changed. */
export function scriptedPrometheus(
  world: World,
  answer: Scripted | ((query: string) => Scripted) = 1,
  host = PROMETHEUS_HOST,
) {
  const prometheus = { answer, script: [] as Scripted[], queries: [] as Query[] };
  world.hosts.set(host, async (request) => {
    const form = request.body ? new URLSearchParams(request.body) : request.url.searchParams;
    const query = form.get("query") ?? "";
    prometheus.queries.push({ query, at: world.clock.now(), request });
    const next = prometheus.script.shift() ?? prometheus.answer;
    const scripted = typeof next === "function" ? next(query) : next;
    if (scripted === "hang") return new Promise<never>(() => {});
    if (typeof scripted === "object" && !Array.isArray(scripted)) return scripted;
    const result = [scripted].flat().map((value) => ({
      metric: {},
      value: [world.clock.now() / 1000, String(value).replace(/^Inf/, "+Inf").replace("inity", "")],
    }));
    return success("vector", result);
  });
  return prometheus;
}

export function success(resultType: string, result: unknown): OutboundReply {
  return { status: 200, body: JSON.stringify({ status: "success", data: { resultType, result } }) };
}

/** A metric that passes from 0.9 up. */
export function metric(fields: object = {}, prometheus: object = {}) {
  return {
    name: "success-rate",
    successCondition: "result[0] >= 0.9",
    provider: { prometheus: { address: PROMETHEUS, query: "success_rate", ...prometheus } },
    ...fields,
  };
}

export function analysis(kind: string, spec: object, name = "gate") {
  return { apiVersion: "argoproj.io/v1alpha1", kind, metadata: { name }, spec };
}
