import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { valueAt } from "../../shared/model/json/json-values.ts";
import { parseObject } from "../../shared/model/json/parse-object.ts";
import { MINUTE } from "../../shared/runtime/clock.ts";

export interface Answer {
  status: number;
  body: unknown;
}

export type ResourceManager = (method: string, path: string, body?: object) => Promise<Answer>;

/** Uses azd's signed-in account, which has just deployed and so needs no further role. */
export async function signIn(endpoint: string, tenantId: string): Promise<ResourceManager> {
  const { origin } = new URL(endpoint);
  const scope = ["--scope", `${origin}//.default`, "--tenant-id", tenantId];
  const args = ["auth", "token", "--output", "json", ...scope];
  const { stdout } = await promisify(execFile)("azd", args);
  const token = valueAt(parseObject(stdout), "token");
  if (typeof token !== "string") throw new Error("azd gave no token: run `azd auth login`");

  return async (method, path, body) => {
    const response = await fetch(origin + path, {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(MINUTE),
    });
    return { status: response.status, body: parseObject(await response.text()) };
  };
}

export function describeRefusal({ status, body }: Answer): string {
  const message = valueAt(body, "error.message");
  return typeof message === "string" ? `HTTP ${status}: ${message}` : `HTTP ${status}`;
}
