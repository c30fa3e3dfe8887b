import { stringify } from "yaml";
import { writePrivateFile } from "./private-file.ts";

/** What endpoints.json holds. There is no `arm` or `armToken` when Azure is real. */
export interface Endpoints {
  api: string;
  token: string;
  ca: string;
  arm?: string;
  armToken?: string;
  serviceBus: string;
}

const CONTEXT = "slipway";
/** Of the kubeconfig's cluster. It goes along when the file is copied, and kubectl ignores it. */
export const SIMULATOR_EXTENSION = "slipway.dev/simulator";

/** endpoints.json comes last, so that a script can take it as the sign that all is ready. */
export function publishEndpoints(
  endpoints: Endpoints,
  paths: { kubeconfig: string; endpoints: string },
  addressMap?: string,
): void {
  writePrivateFile(paths.kubeconfig, kubeconfigFor(endpoints, addressMap));
  writePrivateFile(paths.endpoints, `${JSON.stringify(endpoints, null, 2)}\n`);
}

function kubeconfigFor({ api, token, ca }: Endpoints, addressMap: string | undefined): string {
  const cluster = {
    server: api,
    "certificate-authority-data": Buffer.from(ca).toString("base64"),
    extensions: addressMap && [{ name: SIMULATOR_EXTENSION, extension: { addressMap } }],
  };
  const context = { cluster: CONTEXT, user: CONTEXT, namespace: "default" };
  const kubeconfig = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: CONTEXT, cluster }],
    users: [{ name: CONTEXT, user: { token } }],
    contexts: [{ name: CONTEXT, context }],
    "current-context": CONTEXT,
  };
  return stringify(kubeconfig, { lineWidth: 0 });
}
