import { createNetworkManagement } from "@azure/arm-network/api";
import type { HttpClient } from "@azure/core-rest-pipeline";
import type { TokenCredential } from "@azure/identity";
import { LRUCache } from "lru-cache";
import type { Clock } from "../../runtime/clock.ts";
import type { AzureSettings, Timing } from "../../runtime/settings.ts";
import { digest } from "../../store/keys.ts";
import type { ThrottleStore } from "../../store/throttle-store.ts";
import { ArmSession, type Transport } from "./arm-session.ts";
import type { Arm } from "./arm.ts";
import type { Access, Azure } from "./azure.ts";
import { Budget } from "./budget.ts";
import { armOriginOf, type Cloud } from "./clouds.ts";
import { newCorrelationId } from "./correlation.ts";
import { LookupCache } from "./lookup-cache.ts";
import type { Principal } from "../identity/resolve.ts";
import { ThrottleGate } from "./throttle-gate.ts";

const MAX_CLIENTS = 256;

const VERBS = { GET: "get", PUT: "put", PATCH: "patch", POST: "post", DELETE: "delete" } as const;

export interface SdkAzureOptions {
  settings: AzureSettings;
  timing: Timing;
  clock: Clock;
  throttles: ThrottleStore;
  credentialFor: (principal: Principal, cloud: Cloud, settings: AzureSettings) => TokenCredential;
  httpClient?: HttpClient | undefined;
}

interface Client {
  credential: TokenCredential;
  transport: Transport;
  /** What this process knows of each subscription, as the identity sees it. */
  subscriptions: Map<
    string,
    { gate: ThrottleGate; budget: Budget } & Pick<Arm, "zones" | "lookups">
  >;
}

/**
 * ARM through the network SDK's client, with bodies as plain JSON. Its typed calls drop properties
 * that their models lack, which a merging PUT would then erase, and its pollers lose error codes.
 */
export class SdkAzure implements Azure {
  /** Each holds its token between phases. */
  private readonly clients = new LRUCache<string, Client>({ max: MAX_CLIENTS });

  constructor(private readonly options: SdkAzureOptions) {}

  get ownClientId(): string | undefined {
    return this.options.settings.managedIdentityClientId;
  }

  connect({ principal, cloud, subscription, uid, signal }: Access): Arm {
    const { settings, throttles, clock, timing } = this.options;
    const origin = armOriginOf(cloud, settings);
    const { transport, subscriptions } = this.clientFor(principal, cloud);
    const scope = { subscription: subscription.toLowerCase(), principal: principal.clientId };
    const known = subscriptions.get(scope.subscription) ?? {
      gate: new ThrottleGate(throttles, scope, clock),
      budget: new Budget(settings.refill, clock),
      zones: new Map(),
      lookups: new LookupCache(clock),
    };
    subscriptions.set(scope.subscription, known);
    return new ArmSession({
      ...known,
      transport,
      origin,
      correlationId: newCorrelationId(uid),
      clock,
      timing,
      signal,
    });
  }

  async tokenFor(
    { principal, cloud, signal }: Pick<Access, "principal" | "cloud" | "signal">,
    scope: string,
  ): Promise<string> {
    const { credential } = this.clientFor(principal, cloud);
    return (await credential.getToken(scope, { abortSignal: signal }))?.token ?? "";
  }

  private clientFor(principal: Principal, cloud: Cloud): Client {
    // The secret is part of the key: a wrong one must not ride on another identity's token.
    const key = digest(JSON.stringify([principal, cloud]));
    const client = this.clients.get(key) ?? this.newClient(principal, cloud);
    this.clients.set(key, client);
    return client;
  }

  private newClient(principal: Principal, cloud: Cloud): Client {
    const { settings, credentialFor, httpClient } = this.options;
    const credential = credentialFor(principal, cloud, settings);
    // Every URL is given whole, so the client needs no subscription of its own.
    const client = createNetworkManagement(credential, "", {
      endpoint: armOriginOf(cloud, settings),
      credentials: { scopes: [`${cloud.arm}/.default`] },
      userAgentOptions: { userAgentPrefix: "slipway" },
      retryOptions: { maxRetries: 0 },
      redirectOptions: { maxRetries: 0 },
      httpClient,
    });
    const transport: Transport = async ({ method, url, headers, body }, abortSignal) => {
      const reply = await client.pathUnchecked(url)[VERBS[method]]({ headers, body, abortSignal });
      return { status: Number(reply.status), headers: reply.headers, body: reply.body };
    };
    return { credential, transport, subscriptions: new Map() };
  }
}
