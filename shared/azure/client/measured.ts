import { SpanKind } from "@opentelemetry/api";
import { SECOND, type Clock } from "../../runtime/clock.ts";
import { instruments } from "../../runtime/metrics.ts";
import { inSpan, markFailed, watchIn } from "../../runtime/tracing.ts";
import type { Reply } from "./replies.ts";

/** One request to ARM, as a span and in the metrics. */
export function measured(
  { method, url }: { method: string; url: string },
  clock: Clock,
  send: () => Promise<Reply>,
): Promise<Reply> {
  // The query is left out: an operation's is a signature.
  const { origin, hostname, pathname } = new URL(url);
  const attributes = {
    "http.request.method": method,
    "server.address": hostname,
    "url.full": origin + pathname,
  };
  return inSpan(method, { kind: SpanKind.CLIENT, attributes }, async (span) => {
    const began = clock.now();
    let status = "none";
    try {
      const reply = await send();
      status = String(reply.status);
      span.setAttributes({
        "http.response.status_code": reply.status,
        "azure.service.request.id": reply.headers["x-ms-request-id"],
      });
      // A 404 is no failure: every create begins by reading a resource that does not exist.
      if (reply.status >= 400 && reply.status !== 404) markFailed(span, undefined);
      if (reply.status < 400 && isWrite(method, pathname)) watchIn()?.note("Write");
      return reply;
    } finally {
      if (!/^([23]..|404)$/.test(status)) watchIn()?.note("Failure");
      instruments().armDuration.record((clock.now() - began) / SECOND, { method, status });
    }
  });
}

/** ARM reads credentials with a POST to an action that is named list-something. */
function isWrite(method: string, path: string): boolean {
  if (method === "POST") return !/\/list\w*$/i.test(path);
  return method !== "GET" && method !== "HEAD";
}
