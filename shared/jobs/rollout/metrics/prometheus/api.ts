import { z } from "zod";
import type { OutboundReply } from "../../../../kube/outbound.ts";
import { millisecondsOf } from "../../../../model/duration.ts";
import { parseObject } from "../../../../model/json/parse-object.ts";
import { SECOND } from "../../../../runtime/clock.ts";
import { timeOf } from "../../analysis/expression/time.ts";
import type { HttpRequest } from "../http.ts";
import type { Reading } from "../provider.ts";
import type { PrometheusQuery } from "./schema.ts";

const MAX_VALUES = 20_000;

/** Proxies refuse long URLs. Shorter queries go by GET, which takes the least permission. */
const MAX_GET_LENGTH = 4000;

export function requestFor(
  { query, rangeQuery, headers: given = [], authentication }: PrometheusQuery,
  address: URL,
  now: number,
): HttpRequest {
  const form = new URLSearchParams({ query });
  if (rangeQuery) {
    form.set("start", String(timeOf(rangeQuery.start, now) / SECOND));
    form.set("end", String(timeOf(rangeQuery.end, now) / SECOND));
    form.set("step", String(millisecondsOf(rangeQuery.step) / SECOND));
  }
  const url = new URL(address);
  url.pathname = `${url.pathname.replace(/\/$/, "")}/api/v1/${rangeQuery ? "query_range" : "query"}`;
  const basic = authentication?.basicAuth;
  const headers = {
    accept: "application/json",
    "user-agent": "slipway",
    ...(basic && { authorization: `Basic ${basicCredentials(basic)}` }),
    ...Object.fromEntries(given.map(({ key, value }) => [key.toLowerCase(), value.trim()])),
  };
  const body = form.toString();
  if (body.length <= MAX_GET_LENGTH) {
    for (const [name, value] of form) url.searchParams.set(name, value);
    return { method: "GET", url, headers };
  }
  const type = "application/x-www-form-urlencoded";
  const content = { "content-type": type, "content-length": String(body.length) };
  return { method: "POST", url, headers: { ...headers, ...content }, body };
}

export function basicCredentials(user: { username: string; password: string }): string {
  return Buffer.from(`${user.username}:${user.password}`).toString("base64");
}

const sample = z
  .tuple([z.number(), z.string().regex(/^(NaN|[+-]?Inf|[+-]?\d+(\.\d+)?(e[+-]?\d+)?)$/)])
  .transform(([, text]) => Number(text.replace("Inf", "Infinity")));

const data = z.discriminatedUnion("resultType", [
  z.object({ resultType: z.literal("scalar"), result: sample }),
  z.object({
    resultType: z.literal("vector"),
    result: z.array(z.object({ value: sample }).transform(({ value }) => value)),
  }),
  z.object({
    resultType: z.literal("matrix"),
    result: z
      .array(z.object({ values: z.array(sample) }))
      .transform((series) => series.flatMap(({ values }) => values)),
  }),
]);

const envelope = z.object({
  status: z.enum(["success", "error"]),
  data: z.unknown().optional(),
  error: z.string().optional(),
  warnings: z.array(z.string()).nullish(),
});

/** Only what is in Prometheus's own format is repeated: the server may be anything. */
export function parseReply({ status, body }: OutboundReply): Reading {
  if (status === 401)
    return { failure: "Prometheus answered 401: the token is missing, wrong or expired" };
  if (status === 403)
    return { failure: "Prometheus answered 403: the token has expired, or may not query" };
  const reply = envelope.safeParse(parseObject(body)).data;
  if (status !== 200 || reply?.status === "error") {
    return { failure: `Prometheus answered ${status}`, serverMessage: reply?.error };
  }
  if (!reply) return { failure: "the server does not answer as Prometheus would" };
  const result = data.safeParse(reply.data).data?.result;
  if (result === undefined)
    return { failure: "the query must give numbers: a scalar, vector or matrix" };
  if (Array.isArray(result) && result.length > MAX_VALUES) {
    return { failure: `the query gave over ${MAX_VALUES} values; aggregate them` };
  }
  return { result, serverMessage: reply.warnings?.join("; ") };
}
