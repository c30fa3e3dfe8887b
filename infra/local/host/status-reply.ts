import type { HttpReply } from "./protocol.ts";

const REASONS = {
  400: "BadRequest",
  404: "NotFound",
  413: "RequestEntityTooLarge",
  500: "InternalError",
  503: "ServiceUnavailable",
};

/** The host's own errors are Kubernetes Status objects, so that clients can show them. */
export function statusReply(code: keyof typeof REASONS, message: string): HttpReply {
  const reason = REASONS[code];
  const status = { kind: "Status", apiVersion: "v1", metadata: {}, status: "Failure" };
  return {
    status: code,
    headers: { "content-type": "application/json" },
    body: Buffer.from(JSON.stringify({ ...status, message, reason, code })),
  };
}
