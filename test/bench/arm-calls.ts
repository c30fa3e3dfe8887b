import type { Endpoints } from "../../infra/local/stack.ts";
import { send } from "../support/send.ts";

export const API_VERSION = "api-version=2024-05-01";

export function subscriptionNumber(number: number) {
  return `00000000-0000-4000-8000-${String(number).padStart(12, "0")}`;
}

/** A request to the stack's simulator from someone other than Slipway. */
export async function callArm(endpoints: Endpoints, method: string, id: string, sent?: unknown) {
  const { arm, armToken, ca } = endpoints;
  const headers = { authorization: `Bearer ${armToken}`, "content-type": "application/json" };
  const init = { method, headers, body: sent === undefined ? undefined : JSON.stringify(sent) };
  const response = await send(new Request(`${arm}${id}?${API_VERSION}`, init), ca);
  return { status: response.status, body: JSON.parse((await response.text()) || "{}") };
}
