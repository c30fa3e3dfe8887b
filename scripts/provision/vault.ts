import { randomBytes } from "node:crypto";
import { z } from "zod";
import { type Clock, MINUTE, SECOND } from "../../shared/runtime/clock.ts";
import { describeRefusal, type ResourceManager } from "./resource-manager.ts";

/** Azure retires every earlier version on 27 February 2027. */
export const VAULT_API = "2026-02-01";

const TIMEOUT = 10 * MINUTE;
const INTERVAL = 15 * SECOND;

const references = z.object({
  value: z
    .array(z.object({ name: z.string(), properties: z.object({ status: z.string() }) }))
    .min(1),
});

/** Writes a key only if Azure answers that none exists. Resource Manager never shows a value. */
export async function ensureKey(
  arm: ResourceManager,
  vaultId: string,
  name: string,
): Promise<"kept" | "made"> {
  const path = `${vaultId}/secrets/${name}?api-version=${VAULT_API}`;
  const found = await arm("GET", path);
  if (found.status === 200) return "kept";
  if (found.status !== 404) {
    throw new Error(
      `cannot tell whether "${name}" exists, so it is left: ${describeRefusal(found)}`,
    );
  }

  const made = await arm("PUT", path, {
    properties: { value: randomBytes(32).toString("base64") },
  });
  if (made.status < 300) return "made";
  const advice = made.status === 409 ? " If it was deleted: `az keyvault secret recover`." : "";
  throw new Error(`cannot make the key "${name}": ${describeRefusal(made)}.${advice}`);
}

/**
 * The app first looked for its key before there was one, and would not look again for a day.
 * Resolves with the remaining problem if the wait times out.
 */
export async function awaitReferences(
  arm: ResourceManager,
  siteId: string,
  clock: Clock,
): Promise<string | undefined> {
  const path = `${siteId}/config/configreferences/appsettings`;
  const deadline = clock.now() + TIMEOUT;
  for (;;) {
    await arm("POST", `${path}/refresh?api-version=2022-03-01`);
    const answer = await arm("GET", `${path}?api-version=2022-03-01`);
    const { data } = references.safeParse(answer.body);
    const unresolved = data?.value
      .filter(({ properties }) => properties.status !== "Resolved")
      .map(({ name, properties }) => `${name} (${properties.status})`);
    if (unresolved?.length === 0) return undefined;

    const mayPass = answer.status === 200 || answer.status === 429 || answer.status >= 500;
    if (!mayPass || clock.now() >= deadline) {
      return unresolved
        ? `the app cannot yet read ${unresolved.join(", ")}`
        : `Azure did not say whether the app can read the vault (${describeRefusal(answer)})`;
    }
    await new Promise<void>((resolve) => clock.after(INTERVAL, resolve));
  }
}
