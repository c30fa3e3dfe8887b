import type { Problem } from "../../../../model/problem.ts";
import { SECOND } from "../../../../runtime/clock.ts";
import { timeOf } from "../../analysis/expression/time.ts";
import { check, durationFrom, readableBy } from "../../analysis/fields.ts";
import { addressRule, sendRequest } from "../http.ts";
import type { MetricProvider } from "../provider.ts";
import { basicCredentials, parseReply, requestFor } from "./api.ts";
import { prometheusQuery, type PrometheusQuery } from "./schema.ts";

const MAX_QUERY_LENGTH = 16_000;
const OUR_HEADERS = /^(host|connection|content-(length|type)|transfer-encoding|upgrade|expect)$/i;

export const prometheus: MetricProvider<PrometheusQuery> = {
  name: "prometheus",
  schema: prometheusQuery.describe("A Prometheus query."),
  noun: "Prometheus",
  statusKey: "ResolvedPrometheusQuery",
  secretFields: ["address", "query", "headers", "authentication"],
  problems,
  warnings,
  query: ({ query }) => query,
  timeoutSeconds: ({ timeout = 30 }) => timeout,
  derivedSecrets: ({ authentication }) =>
    authentication?.basicAuth ? [basicCredentials(authentication.basicAuth)] : [],
  async read(query, context) {
    const { address, insecure } = query;
    const isSecret = context.holdsSecret("address");
    const reply = await sendRequest(context, { address, insecure, isSecret }, (url) =>
      requestFor(query, url, context.clock.now()),
    );
    const reading = "failure" in reply ? reply : parseReply(reply);
    // The server may quote any part of an address or a query, in any form, which masking would miss.
    const mayQuote = !isSecret && !context.holdsSecret("query");
    return mayQuote ? reading : { ...reading, serverMessage: undefined };
  },
};

function* problems(query: PrometheusQuery): Iterable<Problem> {
  yield* check(["address"], query.address, addressRule);
  if (query.query.length > MAX_QUERY_LENGTH) {
    yield { path: ["query"], message: `is over ${MAX_QUERY_LENGTH} characters with its args` };
  }
  const seen = new Set(query.authentication?.basicAuth ? ["authorization"] : []);
  for (const [index, { key, value }] of (query.headers ?? []).entries()) {
    yield* check(["headers", index, "key"], key, (name) => {
      if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return "must be the name of an HTTP header";
      if (OUR_HEADERS.test(name)) return "is a header that Slipway sets itself; remove it";
      return seen.has(name.toLowerCase()) ? "is already set, here or by basicAuth" : undefined;
    });
    seen.add(key.toLowerCase());
    yield* check(["headers", index, "value"], value.trim(), (text) =>
      /^[\t -~]*$/.test(text) ? undefined : "must be one line of ASCII",
    );
  }
  const time = readableBy((text) => timeOf(text, 0));
  yield* check(["rangeQuery", "start"], query.rangeQuery?.start, time);
  yield* check(["rangeQuery", "end"], query.rangeQuery?.end, time);
  yield* check(["rangeQuery", "step"], query.rangeQuery?.step, durationFrom(SECOND));
}

function warnings({ query }: PrometheusQuery): Problem[] {
  const [series] = /\bhaproxy_backend_\w+/.exec(query) ?? [];
  if (!series) return [];
  const message = `${series} blends stable and canary: at 20% weight, a canary that fails 49% of its requests passes a 90% gate; use the haproxy_server_* series of the canary Service`;
  return [{ path: ["query"], message }];
}
