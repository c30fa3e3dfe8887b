import { createHash } from "node:crypto";
import { createNetworkManagement } from "@azure/arm-network/api";
import type { HttpClient } from "@azure/core-rest-pipeline";
import type { TokenCredential } from "@azure/identity";
import type { Clock } from "../runtime/clock.ts";
import type { AzureSettings, Timing } from "../runtime/settings.ts";
import type { ThrottleStore } from "../store/throttle-store.ts";
import { ArmSession, type Transport } from "./arm-session.ts";
import type { Arm } from "./arm.ts";
import type { Access, Azure } from "./azure.ts";
import { armOriginOf, type Cloud } from "./clouds.ts";
import { newCorrelationId } from "./correlation.ts";
import type { Principal } from "./identity.ts";
import { ThrottleGate } from "./throttle-gate.ts";

const MAX_CLIENTS = 256;

const VERBS = { GET: "get", PUT: "put", PATCH: "patch", DELETE: "delete" } as const;

export interface SdkAzureOptions {
  settings: AzureSettings;
  timing: Timing;
  clock: Clock;
  throttles: ThrottleStore;
  credentialFor: (principal: Principal, cloud: Cloud, settings: AzureSettings) => TokenCredential;
  httpClient?: HttpClient | undefined;
}

/**
 * ARM through the network SDK's client, with bodies as plain JSON. Its typed calls drop properties
 * that their models lack, which a merging PUT would then erase, and its pollers lose error codes.
 */
export class SdkAzure implements Azure {
  /** Each holds its token between phases. Least recently used first. */
  private readonly transports = new Map<string, Transport>();

  constructor(private readonly options: SdkAzureOptions) {}

  connect({ principal, cloud, subscription, uid, signal }: Access): Arm {
    const { settings, throttles, clock, timing } = this.options;
    const origin = armOriginOf(cloud, settings);
    return new ArmSession({
      transport: this.transportFor(principal, cloud, origin),
      origin,
      correlationId: newCorrelationId(uid),
      gate: new ThrottleGate(throttles, { subscription, principal: principal.clientId }, clock),
      clock,
      timing,
      signal,
    });
  }

  private transportFor(principal: Principal, cloud: Cloud, origin: string): Transport {
    // The secret is part of the key: a wrong one must not ride on another identity's token.
    const key = createHash("sha256")
      .update(JSON.stringify([principal, cloud]))
      .digest("hex");
    const transport = this.transports.get(key) ?? this.newTransport(principal, cloud, origin);
    this.transports.delete(key);
    this.transports.set(key, transport);
    const [oldest] = this.transports.keys();
    if (oldest && this.transports.size > MAX_CLIENTS) this.transports.delete(oldest);
    return transport;
  }

  private newTransport(principal: Principal, cloud: Cloud, origin: string): Transport {
    const { settings, credentialFor, httpClient } = this.options;
    // Every URL is given whole, so the client needs no subscription of its own.
    const client = createNetworkManagement(credentialFor(principal, cloud, settings), "", {
      endpoint: origin,
      credentials: { scopes: [`${cloud.arm}/.default`] },
      userAgentOptions: { userAgentPrefix: "slipway" },
      retryOptions: { maxRetries: 0 },
      redirectOptions: { maxRetries: 0 },
      httpClient,
    });
    return async ({ method, url, headers, body }, abortSignal) => {
      const reply = await client.pathUnchecked(url)[VERBS[method]]({ headers, body, abortSignal });
      return { status: Number(reply.status), headers: reply.headers, body: reply.body };
    };
  }
}
