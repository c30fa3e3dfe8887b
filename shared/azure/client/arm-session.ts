import { isJsonObject } from "../../model/json/merge-patch.ts";
import type { Clock } from "../../runtime/clock.ts";
import { messageOf } from "../../runtime/log.ts";
import type { Timing } from "../../runtime/settings.ts";
import { TimeoutError, withTimeout } from "../../runtime/timeout.ts";
import { ArmError } from "./arm-error.ts";
import {
  provisioningState,
  type Accepted,
  type Arm,
  type ArmAddress,
  type ArmBody,
  type ArmWrite,
  type Operation,
  type Progress,
} from "./arm.ts";
import type { Budget } from "./budget.ts";
import { measured } from "./measured.ts";
import { faultOf, operationStateOf, retryAtOf, type Reply } from "./replies.ts";
import type { ThrottleGate } from "./throttle-gate.ts";

export interface ArmRequest {
  method: "GET" | ArmWrite["method"];
  url: string;
  headers?: Record<string, string>;
  body?: ArmBody | undefined;
}

/** Sends one request, with a token. */
export type Transport = (request: ArmRequest, signal: AbortSignal) => Promise<Reply>;

export interface SessionOptions {
  transport: Transport;
  origin: string;
  correlationId: string;
  gate: ThrottleGate;
  budget: Budget;
  zones: Arm["zones"];
  lookups: Arm["lookups"];
  clock: Clock;
  timing: Timing;
  /** Aborts when the phase does. */
  signal: AbortSignal;
}

/** The request never left this machine. */
const NEVER_SENT = new Set(["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN"]);

/** ARM for the length of one phase. */
export class ArmSession implements Arm {
  readonly budget: Budget;
  readonly zones: Arm["zones"];
  readonly lookups: Arm["lookups"];

  constructor(private readonly options: SessionOptions) {
    this.budget = options.budget;
    this.zones = options.zones;
    this.lookups = options.lookups;
  }

  async get(address: ArmAddress): Promise<ArmBody | undefined> {
    const reply = await this.send({ method: "GET", url: this.urlOf(address) });
    return this.isAbsent(reply) ? undefined : this.bodyOf(reply);
  }

  async *list(address: ArmAddress): AsyncIterable<ArmBody> {
    let url: unknown = this.urlOf(address);
    while (typeof url === "string" && url) {
      const reply = await this.send({ method: "GET", url });
      // The Marketplace's lists are bare arrays.
      const page: ArmBody = Array.isArray(reply.body) ? { value: reply.body } : this.bodyOf(reply);
      yield* page["value"] as ArmBody[];
      url = page["nextLink"];
    }
  }

  async write(request: ArmWrite): Promise<Accepted> {
    const { method, body, ifMatch, creates, wantsReply, ...address } = request;
    const headers: Record<string, string> = ifMatch ? { "if-match": ifMatch } : {};
    if (creates) headers["if-none-match"] = "*";
    const reply = await this.send({ method, url: this.urlOf(address), headers, body });
    if (method === "DELETE" && this.isAbsent(reply)) return { finished: undefined };
    if (reply.status >= 300) throw this.errorOf(reply);

    const result = reply.body as ArmBody | undefined;
    // A network PUT names an operation even when it is already done.
    const isDone = reply.status !== 202 && (!result || provisioningState(result) === "Succeeded");
    const header = reply.headers["azure-asyncoperation"] ? "azure-asyncoperation" : "location";
    const url = reply.headers[header];
    const passedOn = {
      ...(creates && { createReply: { status: reply.status, body: result } }),
      ...(wantsReply && { reply: result }),
    };
    if (isDone || !url) return { finished: result, ...passedOn };
    const operation: Operation = { method, url, header, pollAt: this.nextPoll(reply) };
    if (method === "POST" && header !== "location") operation.resultUrl = reply.headers["location"];
    return { operation, ...passedOn };
  }

  async poll({ method, url, header, resultUrl }: Operation): Promise<Progress> {
    if (!this.isArm(url)) {
      const message = `the stored operation's address is not on ${this.options.origin}`;
      return { state: "ended", error: new ArmError({ code: "OperationUnreadable", message }) };
    }
    const reply = await this.send({ method: "GET", url });
    if (reply.status === 429 || reply.status >= 500) throw this.errorOf(reply);

    const state = operationStateOf(reply, header);
    if (state === "succeeded" && method === "POST") {
      const last = resultUrl ? await this.send({ method: "GET", url: resultUrl }) : reply;
      if (last.status >= 300) throw this.errorOf(last);
      return { state, result: isJsonObject(last.body) ? last.body : undefined };
    }
    if (state === "succeeded") return { state };
    if (state === "running") return { state, pollAt: this.nextPoll(reply) };
    // The poll's own status says nothing about the operation, so it must not decide the severity.
    const fault = { ...this.errorOf(reply).fault, status: undefined };
    return { state: "ended", error: new ArmError(fault) };
  }

  private async send(request: ArmRequest): Promise<Reply> {
    const { gate, clock, timing, origin } = this.options;
    if (!this.isArm(request.url)) {
      const message = `Azure pointed to an address outside ${origin}, which gets no token`;
      throw new ArmError({ code: "ForeignAddress", message, severe: true });
    }
    await gate.pass();
    // The SDK reads a URL by its spelling, so it gets the form that was checked.
    const checked = { ...request, url: new URL(request.url).href };
    const sentAt = clock.now();
    const reply = await measured(checked, clock, () => this.exchange(checked));
    this.budget.note(reply.headers, clock.now() - sentAt);
    const error = reply.status === 429 ? this.errorOf(reply) : undefined;
    if (!error?.isThrottle) return reply;

    // With no Retry-After this waits a minute by default, as CAPZ does.
    const { code, requestId, retryAt = clock.now() + timing.retryMax / 5 } = error.fault;
    await gate.close({ until: retryAt, code, requestId });
    throw new ArmError({ ...error.fault, retryAt });
  }

  private async exchange(request: ArmRequest): Promise<Reply> {
    const { transport, correlationId, clock, timing, signal } = this.options;
    const headers = { ...request.headers, "x-ms-correlation-request-id": correlationId };
    const timeout = { scope: "call", limit: timing.call, within: signal } as const;
    try {
      return await withTimeout(clock, timeout, (call) => transport({ ...request, headers }, call));
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ArmError) throw error;
      const code = error instanceof TimeoutError ? "Timeout" : "ConnectionFailed";
      const unanswered = !NEVER_SENT.has((error as NodeJS.ErrnoException).code ?? "");
      throw new ArmError({ code, message: messageOf(error), unanswered });
    }
  }

  private urlOf({ id, apiVersion, query = {} }: ArmAddress): string {
    const path = id.split("/").map(encodeURIComponent).join("/");
    const more = Object.entries(query).map(
      ([name, value]) => `&${name}=${encodeURIComponent(value)}`,
    );
    return `${this.options.origin}${path}?api-version=${apiVersion}${more.join("")}`;
  }

  private isArm(url: string): boolean {
    return URL.canParse(url) && new URL(url).href.startsWith(`${this.options.origin}/`);
  }

  /** Some 404s, such as for a subscription, say nothing about the resource. */
  private isAbsent(reply: Reply): boolean {
    return reply.status === 404 && this.errorOf(reply).lacksPrerequisite;
  }

  private bodyOf(reply: Reply): ArmBody {
    if (reply.status !== 200 || !isJsonObject(reply.body)) throw this.errorOf(reply);
    return reply.body;
  }

  private errorOf(reply: Reply): ArmError {
    return new ArmError(faultOf(reply, this.options.clock.now()));
  }

  /** Each poll costs several function calls, so `timing.poll` overrides a shorter Retry-After. */
  private nextPoll(reply: Reply): number {
    const { clock, timing } = this.options;
    return Math.max(retryAtOf(reply, clock.now()) ?? 0, clock.now() + timing.poll);
  }
}
