import { CLUSTER_NAME } from "../../shared/model/cluster-api/labels.ts";
import { asYamlStream, proxiesFor } from "../addons/catalog.ts";
import { readExample } from "./examples.ts";
import type { NetworkChoices } from "./network.ts";
import { scalar } from "./scalar.ts";

const HEAD = `# A whole Kubernetes cluster: its network, its machines and its add-ons. It runs as it is on the
# simulator. To build it in Azure, first change each line that says "For Azure".
`;

/** The example's head, and the labels by which the shared add-ons select its Cluster. */
const EXAMPLE_HEAD = /^(#.*\n)+/;
const EXAMPLE_LABELS = /^ {2}labels:\n( {4}.*\n)+/m;

/** examples/machines.yaml with add-ons of its own. It has no variables, so kubectl can apply it too. */
export async function wholeClusterStarter({
  name,
  location,
  subscription,
}: NetworkChoices): Promise<string> {
  const values = {
    CLUSTER_NAME: name,
    CONTROL_PLANE_MACHINE_COUNT: 3,
    AZURE_LOCATION: location,
    AZURE_SUBSCRIPTION_ID: subscription,
  };
  const cluster = (await readExample("machines.yaml", values))
    .replace(EXAMPLE_HEAD, HEAD)
    .replace(
      EXAMPLE_LABELS,
      `  labels:\n    ${CLUSTER_NAME}: ${scalar(name)} # Its add-ons select it by this\n`,
    )
    .replace(/ # For Azure: your subscription/, (advice) => (subscription ? "" : advice));
  const addons = asYamlStream((await proxiesFor(name)).values());
  return `${cluster}---\n# The Nodes become Ready once they have a network plugin, and the cloud provider below.\n${addons}`;
}
