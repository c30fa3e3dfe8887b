import { createHttpHeaders, type PipelineRequest } from "@azure/core-rest-pipeline";
import { CLOUDS, type Cloud } from "../../../../shared/azure/client/clouds.ts";
import type { Principal } from "../../../../shared/azure/identity/resolve.ts";
import { SdkAzure } from "../../../../shared/azure/client/sdk-azure.ts";
import { readSettings } from "../../../../shared/runtime/settings.ts";
import { ThrottleStore } from "../../../../shared/store/throttle-store.ts";
import { UNUSED_CONNECTIONS } from "../../../support/connections.ts";
import { MemoryTable } from "../../../support/memory-table.ts";
import { VirtualClock } from "../../../support/virtual-clock.ts";

export const ARM = "https://arm.test";
export const ADDRESS = { id: "/subscriptions/s/resourceGroups/g", apiVersion: "1" };

export const ENVIRONMENT = {
  ...UNUSED_CONNECTIONS,
  SLIPWAY_ENCRYPTION_KEY: Buffer.alloc(32).toString("base64"),
  SLIPWAY_ARM_ENDPOINT: ARM,
};

export const PRINCIPAL: Principal = {
  type: "ServicePrincipal",
  tenantId: "tenant",
  clientId: "app",
  secret: "hunter2",
};

export type Answer = { status: number; headers?: Record<string, string>; body?: unknown } | Error;

/** The real ARM client and SDK pipeline, over a transport that only records and answers. */
export function scriptedArm(...answers: Answer[]) {
  const sent: PipelineRequest[] = [];
  const scopes: string[] = [];
  const clock = new VirtualClock();
  const { azure: settings, timing } = readSettings(ENVIRONMENT);
  const azure = new SdkAzure({
    settings,
    timing,
    clock,
    throttles: new ThrottleStore(new MemoryTable()),
    credentialFor: ({ secret }) => ({
      async getToken(scope) {
        scopes.push(...[scope].flat());
        return { token: `for-${secret}`, expiresOnTimestamp: Infinity };
      },
    }),
    httpClient: {
      async sendRequest(request) {
        const answer = answers[sent.push({ ...request }) - 1] ?? new Error("no answer is left");
        if (answer instanceof Error) throw answer;
        const headers = createHttpHeaders(answer.headers);
        return { request, status: answer.status, headers, bodyAsText: JSON.stringify(answer.body) };
      },
    },
  });
  const { signal } = new AbortController();
  const access = { subscription: "s", uid: "uid", signal };
  const connect = (principal = PRINCIPAL, cloud: Cloud = CLOUDS.AzurePublicCloud) =>
    azure.connect({ ...access, principal, cloud });
  return { arm: connect(), connect, sent, scopes, clock };
}

export function refusal(status: number, code: string, headers: Record<string, string> = {}) {
  return { status, headers, body: { error: { code, message: "No." } } };
}
