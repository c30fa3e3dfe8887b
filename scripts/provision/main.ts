// azd's postprovision hook: what a template cannot do. It is safe to run again.
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { systemClock } from "../../shared/runtime/clock.ts";
import { messageOf } from "../../shared/runtime/log.ts";
import { kubeconfigFor, readDeployment } from "./deployment.ts";
import { signIn } from "./resource-manager.ts";
import { awaitReferences, ensureKey } from "./vault.ts";

try {
  const deployment = readDeployment(process.env);
  const arm = await signIn(deployment.SLIPWAY_RESOURCE_MANAGER, deployment.AZURE_TENANT_ID);

  for (const name of [deployment.SLIPWAY_KEY_NAME, deployment.SLIPWAY_SPARE_KEY_NAME]) {
    if (!name) continue;
    const outcome = await ensureKey(arm, deployment.SLIPWAY_VAULT_ID, name);
    console.log(`The vault's key "${name}" was ${outcome}.`);
  }

  console.log("Waiting until the app can read the vault. A new role can take ten minutes.");
  const problem = await awaitReferences(arm, deployment.SLIPWAY_SITE_ID, systemClock);
  // Only a warning: the code can be deployed meanwhile, and refuses to start without its key.
  if (problem) console.warn(`warning: ${problem}. See "The first start" in docs/deploy.md.`);

  const path = join(".azure", deployment.AZURE_ENV_NAME, "kubeconfig");
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, kubeconfigFor(deployment));
  console.log(`Wrote ${path}, which holds no secret. Name it in SLIPWAY_KUBECONFIG.`);
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
