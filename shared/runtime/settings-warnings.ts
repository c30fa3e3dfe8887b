import { MINUTE } from "./clock.ts";
import { SETTING_NAMES, type Environment, type Settings } from "./settings.ts";

/** As host.json ships. */
export const FUNCTION_TIMEOUT = 4 * MINUTE;

/** The Functions host reads more under the connection's name, and the kubeconfig is the CLI's. */
const READ_BY_OTHERS = /^SLIPWAY_(BUS__\w+|KUBECONFIG)$/;

/** What is probably a mistake, but may be meant for another release or another host.json. */
export function settingsWarnings(environment: Environment, { timing }: Settings): string[] {
  const warnings = Object.keys(environment)
    .filter((name) => name.startsWith("SLIPWAY_") && !READ_BY_OTHERS.test(name))
    .filter((name) => !SETTING_NAMES.includes(name))
    .map((name) => `${name}: there is no such setting, so it has no effect`);
  if (timing.phase + timing.call >= FUNCTION_TIMEOUT) {
    warnings.push(
      `SLIPWAY_PHASE_TIMEOUT: the host ends a function after ${FUNCTION_TIMEOUT / MINUTE}m, so raise functionTimeout and maxAutoLockRenewalDuration in host.json too`,
    );
  }
  if (timing.retryMin > timing.retryMax) {
    warnings.push("SLIPWAY_RETRY_MIN: it exceeds SLIPWAY_RETRY_MAX, so it has no effect");
  }
  return warnings;
}
