import { STATUS_CODES } from "node:http";
import { z } from "zod";
import { ArmError, type ErrorBody } from "../errors.ts";
import { retryAfter } from "../http.ts";
import type { Listings } from "../resources/listings.ts";
import { throttledError } from "./throttle.ts";

const selector = {
  method: z
    .string()
    .regex(/^(GET|HEAD|PUT|PATCH|POST|DELETE)$/i, "expected an HTTP method")
    .optional(),
  path: z.string().optional(),
  times: z.union([z.int().positive(), z.literal("always")]).default(1),
  skip: z.int().nonnegative().default(0),
};
const when = z.enum(["before", "after"]).default("before");
const seconds = z.number().nonnegative().max(2_000_000);
const wording = { code: z.string().optional(), message: z.string().optional() };

const schema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("error"),
    status: z.int().min(400).max(599),
    retryAfter: seconds.optional(),
    when,
    ...wording,
    ...selector,
  }),
  z.strictObject({ kind: z.literal("delay"), seconds, when, ...selector }),
  z.strictObject({ kind: z.literal("staleListing"), seconds }),
  z.strictObject({ kind: z.literal("failOperation"), ...wording, ...selector }),
  z.strictObject({ kind: z.literal("failAllocation"), ...selector }),
  z.strictObject({
    kind: z.literal("throttle"),
    retryAfter: seconds.optional(),
    format: z.enum(["seconds", "date", "none"]).default("seconds"),
    ...selector,
  }),
]);

export type Fault = z.input<typeof schema>;
type ArmedFault = Exclude<z.output<typeof schema>, { kind: "staleListing" }>;
export type RequestFault = Exclude<ArmedFault, { kind: "failOperation" | "failAllocation" }>;

const DEFAULT_THROTTLE_SECONDS = 5;
const DEFAULT_MESSAGE = "The simulator was told to fail here.";

/** Injected faults. When several match a request, the oldest is used. */
export class Faults {
  private armed: ArmedFault[] = [];

  constructor(private readonly listings: Listings) {}

  add(fault: unknown): void {
    const result = schema.safeParse(fault);
    if (!result.success) {
      const problems = result.error.issues.map(
        ({ path, message }) => `${path.join(".") || "fault"}: ${message}`,
      );
      throw new ArmError(400, { code: "InvalidFault", message: problems.join("; ") });
    }
    if (result.data.kind === "staleListing") this.listings.freeze(result.data.seconds);
    else this.armed.push(result.data);
  }

  clear(): void {
    this.armed = [];
    this.listings.thaw();
  }

  /** A sign-in request matches only a fault that names a path. */
  takeForRequest(method: string, path: string, signIn: boolean): RequestFault | undefined {
    const candidates = this.armed.filter(
      (fault) => fault.kind !== "failOperation" && fault.kind !== "failAllocation",
    );
    return this.take(
      candidates.filter((fault) => !signIn || fault.path),
      method,
      path,
    );
  }

  takeForOperation(method: string, path: string): ErrorBody | undefined {
    const candidates = this.armed.filter((fault) => fault.kind === "failOperation");
    const fault = this.take(candidates, method, path);
    if (!fault) return undefined;
    const { code = "InternalServerError", message = DEFAULT_MESSAGE } = fault;
    return { code, message, details: [] };
  }

  takeForAllocation(method: string, path: string, zonal: boolean): ErrorBody | undefined {
    const candidates = this.armed.filter((fault) => fault.kind === "failAllocation");
    if (!this.take(candidates, method, path)) return undefined;
    const message = `Allocation failed: the ${zonal ? "zone" : "region"} has no capacity for this VM size.`;
    return { code: zonal ? "ZonalAllocationFailed" : "AllocationFailed", message };
  }

  private take<Kind extends ArmedFault>(
    faults: Kind[],
    method: string,
    path: string,
  ): Kind | undefined {
    for (const fault of faults) {
      if (fault.method && fault.method.toUpperCase() !== method) continue;
      if (fault.path && !path.toLowerCase().includes(fault.path.toLowerCase())) continue;
      if (fault.skip > 0) {
        fault.skip -= 1;
        continue;
      }
      if (fault.times !== "always") fault.times -= 1;
      if (fault.times === 0) this.armed = this.armed.filter((other) => other !== fault);
      return fault;
    }
    return undefined;
  }
}

export function errorOf(fault: Exclude<RequestFault, { kind: "delay" }>, now: number): ArmError {
  if (fault.kind === "error") {
    const code = fault.code ?? STATUS_CODES[fault.status]?.replaceAll(/\W/g, "") ?? "Error";
    const headers = fault.retryAfter === undefined ? {} : retryAfter(fault.retryAfter);
    return new ArmError(fault.status, { code, message: fault.message ?? DEFAULT_MESSAGE }, headers);
  }
  const wait = fault.retryAfter ?? DEFAULT_THROTTLE_SECONDS;
  // An HTTP date has whole seconds; rounding down would let the client come back early.
  const date = new Date(Math.ceil(now / 1000 + wait) * 1000).toUTCString();
  const headers = { seconds: retryAfter(wait), date: { "retry-after": date }, none: {} };
  return throttledError(headers[fault.format]);
}
