import { createPrivateKey, createPublicKey } from "node:crypto";
import { stringify } from "yaml";
import * as x509 from "../../../../shared/jobs/machines/secrets/certificates.ts";
import type { StoredObject } from "../../../../shared/model/object.ts";
import type { CapzNetwork } from "../network.ts";
import { CLUSTER_NAME, controlledBy, ownedBy, sourceSecret } from "../objects.ts";

export const CLUSTER_SECRET = "cluster.x-k8s.io/secret";

/** The authorities and the kubeconfig, which Cluster API makes the control plane's own. */
export async function clusterSecrets(network: CapzNetwork, owner: StoredObject, now: number) {
  const { name: cluster, namespace } = network.cluster.metadata;
  const { host, port } = network.azureCluster.spec.controlPlaneEndpoint;
  const authority = async () => inPkcs1(await x509.createAuthority({ now }));
  const [ca, etcd, proxy, { key }] = await Promise.all([
    authority(),
    authority(),
    authority(),
    authority(),
  ]);
  const sa = { key, cert: String(createPublicKey(key).export({ type: "spki", format: "pem" })) };
  const subject = { commonName: "kubernetes-admin", organization: "system:masters" };
  const client = inPkcs1(
    await x509.issueClientCertificate(ca, { ...subject, now, algorithm: "RSA-2048" }),
  );

  const user = `${cluster}-admin`;
  const server = { "certificate-authority-data": btoa(ca.cert), server: `https://${host}:${port}` };
  const login = {
    "client-certificate-data": btoa(client.cert),
    "client-key-data": btoa(client.key),
  };
  const kubeconfig = stringify({
    apiVersion: "v1",
    clusters: [{ cluster: server, name: cluster }],
    contexts: [{ context: { cluster, user }, name: `${user}@${cluster}` }],
    "current-context": `${user}@${cluster}`,
    kind: "Config",
    preferences: {},
    users: [{ name: user, user: login }],
  });

  const secret = (purpose: string, values: Record<string, string>) => {
    const marks = { labels: { [CLUSTER_NAME]: cluster }, ownerReferences: [controlledBy(owner)] };
    const metadata = { name: `${cluster}-${purpose}`, namespace, ...marks };
    return sourceSecret(metadata, values, CLUSTER_SECRET);
  };
  const authorities = { ca, etcd, proxy, sa };
  const objects = [
    ...Object.entries(authorities).map(([purpose, pair]) =>
      secret(purpose, { "tls.crt": pair.cert, "tls.key": pair.key }),
    ),
    secret("kubeconfig", { value: kubeconfig }),
  ];
  return { authorities, admin: { host, port, ca: ca.cert, ...client }, objects };
}

export type Authorities = Awaited<ReturnType<typeof clusterSecrets>>["authorities"];

/** CAPZ writes one for each AzureMachineTemplate. */
export function azureJsonSecret({ cluster, azureCluster }: CapzNetwork, template: StoredObject) {
  const { name, namespace } = cluster.metadata;
  const { subscriptionID, resourceGroup, location, networkSpec } = azureCluster.spec;
  const [, subnet] = networkSpec.subnets;
  const config = {
    cloud: "AzurePublicCloud",
    subscriptionId: subscriptionID,
    resourceGroup,
    securityGroupName: subnet.securityGroup.name,
    location,
    vmType: "vmss",
    vnetName: networkSpec.vnet.name,
    vnetResourceGroup: networkSpec.vnet.resourceGroup,
    subnetName: subnet.name,
    routeTableName: subnet.routeTable.name,
    loadBalancerSku: "Standard",
    useManagedIdentityExtension: true,
    useInstanceMetadata: true,
  };
  const text = JSON.stringify(config, undefined, 4);
  const metadata = {
    name: `${template.metadata.name}-azure-json`,
    namespace,
    labels: { [name]: "owned", [CLUSTER_NAME]: name },
    ownerReferences: [ownedBy(template)],
  };
  const keys = ["azure.json", "control-plane-azure.json", "worker-node-azure.json"];
  return sourceSecret(metadata, Object.fromEntries(keys.map((key) => [key, text])));
}

/** As Go writes an RSA key. */
function inPkcs1({ cert, key }: x509.KeyPair) {
  return { cert, key: String(createPrivateKey(key).export({ type: "pkcs1", format: "pem" })) };
}
