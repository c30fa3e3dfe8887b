import { stringify } from "yaml";
import { z } from "zod";
import type { Environment } from "../../shared/runtime/settings.ts";

const keyName = z.string().regex(/^[\da-z-]*$/i, "may hold only letters, digits and hyphens");
const resourceId = z.string().startsWith("/subscriptions/");
const httpsUrl = z.url({ protocol: /^https$/ });

/** The outputs of infra/main.bicep, as azd passes them to a hook. */
const deployment = z.object({
  AZURE_ENV_NAME: z.string().regex(/^[\w().-]+$/),
  AZURE_TENANT_ID: z.guid(),
  SLIPWAY_APP_ID: z.guid(),
  SLIPWAY_URL: httpsUrl,
  SLIPWAY_RESOURCE_MANAGER: httpsUrl,
  SLIPWAY_SITE_ID: resourceId,
  SLIPWAY_VAULT_ID: resourceId,
  SLIPWAY_KEY_NAME: keyName.min(1),
  SLIPWAY_SPARE_KEY_NAME: keyName.optional(),
});

export type Deployment = z.infer<typeof deployment>;

export function readDeployment(environment: Environment): Deployment {
  const { data, error } = deployment.safeParse(environment);
  if (data) return data;
  const mistakes = error.issues.map(({ path, message }) => `${path.join()}: ${message}`);
  const summary =
    "the deployment's outputs are missing or wrong. Run this through `azd provision`.";
  throw new Error([summary, ...mistakes].join("\n  "));
}

export function kubeconfigFor(given: Deployment): string {
  const name = `slipway-${given.AZURE_ENV_NAME}`;
  const audience = ["--server-id", given.SLIPWAY_APP_ID, "--tenant-id", given.AZURE_TENANT_ID];
  const exec = {
    apiVersion: "client.authentication.k8s.io/v1beta1",
    command: "kubelogin",
    args: ["get-token", "--login", "azurecli", ...audience],
    installHint: "Install it with `az aks install-cli`, then run `az login`.",
  };
  return stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server: given.SLIPWAY_URL } }],
    users: [{ name, user: { exec } }],
  });
}
