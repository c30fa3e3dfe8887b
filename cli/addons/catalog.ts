import { parseAllDocuments, type Document } from "yaml";
import { CLUSTER_NAME } from "../../shared/model/cluster-api/labels.ts";
import { readExample } from "../init/examples.ts";

/** By their names in examples/addons.yaml. `provider` matches the name of any add-on that does the same job. */
export const ADDONS = {
  calico: {
    purpose: "a network plugin",
    provider:
      /calico|tigera|cilium|flannel|canal|weave|antrea|kindnet|kube-router|kube-ovn|\bcni\b/i,
  },
  "cloud-provider-azure": {
    purpose: "the Azure cloud provider",
    provider: /cloud-provider|cloud-controller|cloud-node-manager/i,
  },
};

export type AddonName = keyof typeof ADDONS;

/**
 * The example's HelmChartProxies, for one Cluster alone. Shared ones would reach other Clusters, and
 * deleting them with this Cluster would take those clusters' network plugin away.
 */
export async function proxiesFor(
  cluster: string,
  namespace?: string,
): Promise<Map<AddonName, Document>> {
  const documents = parseAllDocuments(await readExample("addons.yaml", {}), { version: "1.1" });
  const proxies = documents.map((document): [AddonName, Document] => {
    const name = document.getIn(["metadata", "name"]) as AddonName;
    document.commentBefore = null;
    document.setIn(["metadata", "name"], proxyName(cluster, name));
    if (namespace) document.setIn(["metadata", "namespace"], namespace);
    document.setIn(["spec", "clusterSelector"], { matchLabels: { [CLUSTER_NAME]: cluster } });
    if (!document.hasIn(["spec", "releaseName"])) document.setIn(["spec", "releaseName"], name);
    return [name, document];
  });
  return new Map(proxies);
}

export function proxyName(cluster: string, addon: AddonName): string {
  return `${cluster}-${addon}`;
}

export function asYamlStream(documents: Iterable<Document>): string {
  const texts = [...documents].map((document) =>
    document.toString({ lineWidth: 0, directives: false }),
  );
  return texts.join("---\n");
}
