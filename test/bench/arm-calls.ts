import type { Endpoints } from "../../infra/local/stack.ts";
import { sendToSimulator } from "../support/stack-clients.ts";

export const API_VERSION = "api-version=2024-05-01";

export function subscriptionNumber(number: number) {
  return `00000000-0000-4000-8000-${String(number).padStart(12, "0")}`;
}

/** A request to the stack's simulator from someone other than Slipway. */
export async function callArm(endpoints: Endpoints, method: string, id: string, sent?: unknown) {
  const response = await sendToSimulator(endpoints, method, `${id}?${API_VERSION}`, sent);
  return { status: response.status, body: JSON.parse((await response.text()) || "{}") };
}
