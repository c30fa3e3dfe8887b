import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { referenceData } from "../../../support/reference-data.ts";
import { nic, publicIp, securityRule, subnet, vnet } from "./azure.ts";
import { type Exchange, parentOf, Replay, type Script } from "./replay.ts";

const atOnce = () => undefined;
const groupOf = (id: string) => id.split("/", 5).join("/");
const network = (id: string, rest: string) => `${groupOf(id)}/providers/Microsoft.Network/${rest}`;
const firstLink = ({ requestBody }: Exchange) =>
  /"id":"([^"]+)"/.exec(JSON.stringify(requestBody))![1]!;

const refuse = ({ azure }: Replay, _: string, { status }: Exchange) =>
  azure.simulator.addFault({
    kind: "error",
    status,
    code: status === 403 ? "AuthorizationFailed" : undefined,
  });

async function occupy(replay: Replay, subnetId: string, more = {}) {
  await replay.ensure(
    network(subnetId, "networkInterfaces/machine"),
    replay.at(nic(subnetId, more)),
  );
}

async function withRemoteNetwork(replay: Replay, path: string, { responseBody }: Exchange) {
  const [, remote] = /"remoteVirtualNetwork":\{"id":"([^"]+)"/.exec(JSON.stringify(responseBody))!;
  await replay.ensure(remote!, replay.at(vnet("10.1.0.0/16")));
  await replay.ensure(path, responseBody);
}

const SCRIPTS: Record<string, Script> = {
  "error-400-dns-label": {
    body: publicIp({ dnsSettings: { domainNameLabel: "under_score" } }),
  },
  "error-400-idle-timeout": { body: publicIp({ idleTimeoutInMinutes: 31 }) },
  "error-400-probe-path": {
    body: {
      location: "westus2",
      properties: {
        probes: [{ name: "p", properties: { protocol: "Tcp", port: 80, requestPath: "/" } }],
      },
    },
  },
  "error-400-route-cidr": {
    body: { properties: { addressPrefix: "10.1.2.3/8", nextHopType: "None" } },
  },
  "error-400-rule-port": { body: securityRule({ destinationPortRange: "70000" }) },
  "error-400-rule-prefix": { body: securityRule({ destinationAddressPrefix: "10.0.0.0/33" }) },
  "error-400-rule-priority": { body: securityRule({ priority: 5000 }) },
  "error-400-subnet-range": { body: subnet("192.168.0.0/24") },
  "error-400-in-use": {
    before: {
      46: (replay, id) =>
        occupy(replay, network(id, "virtualNetworks/other/subnets/a"), { publicIPAddress: { id } }),
      47: async (replay, id) => {
        await replay.ensure(
          network(id, "networkInterfaces/second"),
          replay.at(nic(`${id}/subnets/a`)),
        );
      },
    },
  },
  "error-400-subnet-in-use": {
    before: {
      12: (replay, id) => occupy(replay, id),
      16: async ({ azure }, id) => {
        for (const doomed of [network(id, "networkInterfaces/machine"), id]) {
          await azure.send("DELETE", doomed);
          azure.settle();
        }
      },
    },
  },
  "error-403-authorization-failed": { before: { 0: refuse } },
  "error-409-another-operation": { before: { 84: (replay, id) => replay.start(parentOf(id)) } },
  "error-409-resource-group-being-deleted": {
    before: {
      0: async (replay, id) => {
        await replay.ensure(id);
        await replay.azure.send("DELETE", id);
      },
    },
  },
  "error-429-parallel-subnets": { order: [20, 19, 23], before: { 19: atOnce } },
  "error-504-gateway-timeout": { before: { 18: refuse } },
  "error-async-failed": {
    before: {
      58: async (replay, path, { url }) => {
        const id = `${path.split("/", 3).join("/")}/resourceGroups/g/providers/Microsoft.Network/natGateways/n`;
        replay.azure.simulator.addFault({
          kind: "failOperation",
          code: "VmssGatewayDeploymentFailed",
        });
        replay.alias(url, (await replay.start(id)).headers["azure-asyncoperation"]);
      },
    },
  },
  "error-canceled-superseded": {
    order: [2, 3, 5, 4, 6, 8, 9, 11, 12, 13, 18, 19, 20],
    before: { 8: atOnce, 11: atOnce },
  },
  "error-referenced-not-provisioned": {
    before: {
      23: (replay, _, exchange) => replay.start(firstLink(exchange)),
      135: async (replay, id, exchange) => {
        await replay.ensure(firstLink(exchange), replay.at(vnet("192.168.0.0/16")));
        await replay.start(`${parentOf(id)}/subnets/busy`);
      },
    },
  },
  "load-balancer-with-rules": {
    before: {
      4: async (replay, _, { responseBody }) => {
        const [, id] = /"subnet":\{"id":"([^"]+)"/.exec(JSON.stringify(responseBody))!;
        await replay.ensure(parentOf(id!), replay.at(vnet("172.18.0.0/16")));
        await replay.ensure(id!, subnet("172.18.0.0/24"));
      },
    },
  },
  "nat-gateway-crud": {
    order: [2, 3, 4, 8, 5, 6, 9, 10, 12, 13, 14, 15, 16],
    before: { 3: atOnce },
  },
  "nsg-crud": { before: { 11: atOnce } },
  "route-table-crud": {
    order: [2, 3, 4, 5, 8, 7, 9, 10, 11, 13, 14, 16, 17, 18, 21, 20, 22, 23, 24, 25, 26, 27, 28],
    before: { 7: atOnce, 20: atOnce },
  },
  "subnet-uppercase-back-reference": { before: { 12: (replay, id) => occupy(replay, id) } },
  "vnet-subnet-with-route-table": {
    before: {
      25: async ({ azure }, id, { responseBody }) => {
        azure.settle();
        const { properties } = await azure.create(id, responseBody);
        await azure.create(properties.subnets[0].id, subnet());
      },
    },
  },
  "vnet-update-keeps-peerings": { before: { 16: withRemoteNetwork } },
};

/** Each of these is explained in docs/simulator.md. */
const KNOWN_DIFFERENCES: Record<string, string[]> = {
  "error-504-gateway-timeout": ["19 - retry-after 3", "19 + retry-after 1"],
  "error-async-failed": ["58 - retry-after 100", "58 + retry-after 10"],
  "error-canceled-superseded": [
    '3 - body.error.code: "NotFound"',
    "3 - body.error.details: list",
    '3 + body.error.code: "ResourceNotFound"',
    '4 - body.properties.privateEndpointNetworkPolicies: "Enabled"',
    '4 + body.properties.privateEndpointNetworkPolicies: "Disabled"',
    '8 - body.status: "Canceled"',
    '8 - body.error.code: "Canceled"',
    "8 - body.error.message: string",
    "8 - body.error.details: list",
    '8 - body.error.details[].code: "CanceledAndSupersededDueToAnotherOperation"',
    "8 - body.error.details[].message: string",
    '8 + body.status: "Succeeded"',
    '19 - body.properties.privateEndpointNetworkPolicies: "Enabled"',
    '19 + body.properties.privateEndpointNetworkPolicies: "Disabled"',
  ],
  "load-balancer-with-rules": ["4 + retry-after 3", '4 + body.sku.tier: "Regional"'],
  "resource-group-delete-polling": ["18 + header location"],
  "route-table-crud": ["7 - retry-after 14", "7 + retry-after 11"],
  "vnet-repeat-put-412-404": [
    '6 - body.properties.provisioningState: "Succeeded"',
    "6 + retry-after 3",
    '6 + body.properties.provisioningState: "Updating"',
  ],
  "vnet-subnet-with-nsg": ["6 + retry-after 3"],
  "vnet-subnet-with-route-table": ["6 + retry-after 3"],
};

test("every recording replays with Azure's status, error code and reply shape", async (context) => {
  const folder = referenceData(context, "arm-recordings");
  const files = readdirSync(folder).filter((file) => file.endsWith(".json"));
  const differences: Record<string, string[]> = {};
  for (const file of files) {
    const name = basename(file, ".json");
    const { exchanges } = JSON.parse(readFileSync(join(folder, file), "utf8"));
    const script = SCRIPTS[name] ?? {};
    expect(script.order?.length ?? exchanges.length, `steps of ${name}`).toBe(exchanges.length);
    const found = await new Replay(exchanges, script).run();
    if (found.length > 0) differences[name] = found;
  }

  expect(files).not.toHaveLength(0);
  expect(differences).toEqual(KNOWN_DIFFERENCES);
});
