import { z } from "zod";
import { HOUR, SECOND } from "../runtime/clock.ts";
import type { ArmFault } from "./arm-error.ts";

export interface Reply {
  status: number;
  /** With lower-case names. */
  headers: Record<string, string | undefined>;
  body: unknown;
}

/** No Retry-After that Azure means is longer, and a garbled one must not stop a cluster for good. */
const LONGEST_WAIT = 6 * HOUR;

const errorDetail = z.object({ code: z.string().optional(), message: z.string().optional() });
const errorBody = z.object({
  error: errorDetail.extend({ details: z.array(errorDetail).optional().catch(undefined) }),
});

/** Retry-After is either a number of seconds or a date. */
export function retryAtOf({ headers }: Reply, now: number): number | undefined {
  const text = headers["retry-after"]?.trim();
  if (!text) return undefined;
  const time = /^\d+(\.\d+)?$/.test(text) ? now + Number(text) * SECOND : Date.parse(text);
  return Number.isNaN(time) ? undefined : Math.ceil(Math.min(time, now + LONGEST_WAIT));
}

export function faultOf(reply: Reply, now: number): ArmFault {
  const { status, headers, body } = reply;
  const error = errorBody.safeParse(body).data?.error;
  const details = (error?.details ?? []).map(({ code, message }) => `${code}: ${message}`);
  return {
    status,
    code: error?.code ?? `HTTP${status}`,
    message: [error?.message ?? "Azure gave no reason.", ...details].join(" "),
    requestId: headers["x-ms-request-id"] ?? headers["x-ms-correlation-request-id"],
    retryAt: retryAtOf(reply, now),
    // A gateway that gave up on the provider does not know what the provider went on to do.
    unanswered: status === 502 || status === 504,
  };
}
