import { NetworkManagementClient } from "@azure/arm-network";
import { createHttpHeaders, type PipelineRequest } from "@azure/core-rest-pipeline";
import { expect, it } from "vitest";
import { NETWORK_API } from "../../../../shared/azure/types/network-provider.ts";
import { azureCluster, identity, networkId } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";
import { addFar, addStore, STORE } from "../reconcile/scenes.ts";

const TYPES = [
  "loadBalancers",
  "natGateways",
  "networkSecurityGroups",
  "publicIPAddresses",
  "routeTables",
  "subnets",
  "virtualNetworks",
] as const;

const OPTIONAL_TYPES = ["bastionHosts", "privateEndpoints", "virtualNetworkPeerings"] as const;

interface Typed {
  get(...names: string[]): Promise<unknown>;
  createOrUpdate(...namesAndModel: unknown[]): { submitted(): Promise<void> };
}

/** Reads a body into the SDK's typed model and writes it again, which drops what the model lacks. */
async function throughTheSdk(url: string, body: unknown) {
  const sent: PipelineRequest[] = [];
  const [, , subscription, , group, , , ...rest] = new URL(url).pathname.split("/");
  const credential = { getToken: async () => ({ token: "token", expiresOnTimestamp: Infinity }) };
  const client = new NetworkManagementClient(credential, subscription!, {
    endpoint: new URL(url).origin,
    httpClient: {
      async sendRequest(request) {
        sent.push(request);
        return {
          request,
          status: 200,
          headers: createHttpHeaders(),
          bodyAsText: JSON.stringify(body),
        };
      },
    },
  });
  const typed = client[
    rest.at(-2) as (typeof TYPES | typeof OPTIONAL_TYPES)[number]
  ] as unknown as Typed;
  const names = [group!, ...rest.filter((_, index) => index % 2 === 1)];
  await typed.createOrUpdate(...names, await typed.get(...names)).submitted();
  return { url: decodeURIComponent(sent[1]!.url), body: JSON.parse(sent[1]!.body as string) };
}

async function networkPuts(spec: object) {
  const world = new World();
  await addFar(world);
  await addStore(world);
  const puts: { url: string; body: string }[] = [];
  world.intercept = ({ label, request }, proceed) => {
    // Private DNS has an SDK of its own.
    if (/^PUT .*Microsoft\.Network\/(?!privateDns)/.test(label))
      puts.push(request as unknown as (typeof puts)[0]);
    return proceed();
  };
  const cluster = azureCluster("demo", spec);
  await world.api.apply(identity(), cluster);
  await world.until(() => world.api.isReady(cluster));
  return puts.map(({ url, body }) => ({ url, body: JSON.parse(body) }));
}

const rule = {
  name: "web",
  description: "Web traffic",
  priority: 300,
  protocol: "Tcp",
  direction: "Inbound",
  sources: ["10.8.0.0/16", "10.9.0.0/16"],
  sourcePorts: "*",
  destination: "*",
  destinationPorts: "443",
};

const ip = { name: "out", dnsName: "out.westeurope.cloudapp.azure.com" };

const CUSTOM = {
  networkSpec: {
    nodeOutboundLB: { frontendIPsCount: 2 },
    subnets: [
      { name: "masters", role: "control-plane" },
      {
        name: "workers",
        role: "node",
        securityGroup: { securityRules: [rule] },
        serviceEndpoints: [{ service: "Microsoft.Storage", locations: ["westeurope"] }],
        natGateway: { name: "gateway", zones: ["1"], ip },
      },
    ],
  },
};

const switches = {
  allowForwardedTraffic: true,
  allowGatewayTransit: true,
  allowVirtualNetworkAccess: true,
  useRemoteGateways: false,
};

const endpoint = (name: string, fields: object) => ({
  name,
  privateLinkServiceConnections: [
    { privateLinkServiceID: STORE, groupIDs: ["blob"], requestMessage: "Please" },
  ],
  ...fields,
});

const privateEndpoints = [
  endpoint("fixed", { privateIPAddresses: ["10.1.0.9"], customNetworkInterfaceName: "fixed-nic" }),
  endpoint("manual", {
    manualApproval: true,
    applicationSecurityGroups: [networkId("far", "applicationSecurityGroups/web")],
  }),
];

const PRIVATE = {
  bastionSpec: { azureBastion: { sku: "Standard", enableTunneling: true } },
  networkSpec: {
    apiServerLB: { type: "Internal", availabilityZones: ["1"] },
    vnet: {
      peerings: [
        { resourceGroup: "far", remoteVnetName: "far-vnet", forwardPeeringProperties: switches },
      ],
    },
    subnets: [{ name: "workers", role: "node", privateEndpoints }],
  },
};

it.each([
  ["the default network", {}, []],
  ["a network with its own rules, endpoints, zones and outbound load balancer", CUSTOM, []],
  ["a private network with a peering, endpoints and a bastion", PRIVATE, OPTIONAL_TYPES],
])("every property sent for %s is one that the SDK's models know", async (_, spec, optional) => {
  const puts = await networkPuts(spec);

  expect(new Set(puts.map(({ url }) => url.split("/").at(-2)))).toEqual(
    new Set([...TYPES, ...optional]),
  );
  for (const { url, body } of puts) {
    const again = await throughTheSdk(url, body);
    // The SDK leaves out a `properties` that is empty.
    expect({ properties: {}, ...again.body }).toEqual({ properties: {}, ...body });
    expect(again.url).toBe(url);
    expect(url).toContain(`?api-version=${NETWORK_API}`);
  }
});

it("a misspelt property does not survive that round trip", async () => {
  const url =
    "https://arm.test/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/natGateways/n";
  const properties = { publicIPAddresses: [{ id: "ip" }], idleTimeoutInMinutes: 4 };
  const { body } = await throughTheSdk(url, { properties });

  expect(body).toEqual({ properties: { idleTimeoutInMinutes: 4 } });
});
