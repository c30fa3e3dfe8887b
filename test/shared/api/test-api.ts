import { createApi, type ApiOptions } from "../../../shared/api/api.ts";
import { jsonLog } from "../../../shared/runtime/log.ts";
import { VirtualClock } from "../../support/virtual-clock.ts";
import { MemoryControlPlane } from "./memory-control-plane.ts";
import { kinds } from "./sample-kinds.ts";

export const TOKEN = "a-token-for-the-tests";
export const NETWORKS = "/apis/example.com/v2/namespaces/default/networks";
export const DEMO = `${NETWORKS}/demo`;

export function testApi(options: Partial<ApiOptions> = {}) {
  const controlPlane = new MemoryControlPlane();
  const logged: string[] = [];
  const record = (line: string) => void logged.push(line);
  const log = jsonLog({ info: record, warn: record, error: record });
  const clock = new VirtualClock();
  const auth = { tokens: [{ name: "tester", token: TOKEN, roles: ["admin"] }], entra: undefined };
  const api = createApi({ controlPlane, kinds, clock, auth, log, ...options });

  async function raw(
    method: string,
    path: string,
    body?: RequestInit["body"],
    headers: Record<string, string> = {},
  ) {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const request = new Request(`https://127.0.0.1${path}`, {
      method,
      body,
      duplex: "half",
      headers: { authorization: `Bearer ${TOKEN}`, "content-type": type, ...headers },
    });
    const response = await api.fetch(request);
    const text = await response.text();
    const { status: code } = response;
    return {
      code,
      headers: response.headers,
      text,
      body: text.startsWith("{") && JSON.parse(text),
    };
  }

  function send(method: string, path: string, body?: unknown) {
    return raw(method, path, body === undefined ? undefined : JSON.stringify(body));
  }

  return { controlPlane, clock, logged, raw, send };
}
