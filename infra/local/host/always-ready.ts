import type { Environment } from "../../../shared/runtime/settings.ts";
import { HTTP } from "./cold-starts.ts";

/** The functions that a deployment with the same azd variables would keep ready. */
export function alwaysReadyIn(environment: Environment): string[] {
  const api = environment["SLIPWAY_ALWAYS_READY"] || "false";
  if (!/^(true|false)$/i.test(api)) {
    throw new Error(`SLIPWAY_ALWAYS_READY is "${api}". Use true or false`);
  }
  const named = (environment["SLIPWAY_ALWAYS_READY_FUNCTIONS"] ?? "").split(",");
  return [...(/true/i.test(api) ? [HTTP] : []), ...named.map((name) => name.trim())].filter(
    Boolean,
  );
}
