import { describe, expect, test } from "vitest";
import { azureWithGroup, azureWithSubnet, GROUP, IP, LB, loadBalancer, location } from "./azure.ts";
import {
  nic,
  NIC,
  publicIp,
  SUBNET,
  subnet,
  SUBSCRIPTION,
  TestAzure,
  VNET,
  vnet,
} from "./azure.ts";
import { alignedSet, assignment, assignmentId, azureWithNic, azureWithVm } from "./machines.ts";
import { GALLERY, IDENTITY, SET, vm, VM } from "./machines.ts";

const subscription = SUBSCRIPTION.split("/")[2]!;
const inRegion = (region: string, rest: string) =>
  `${SUBSCRIPTION}/providers/Microsoft.Compute/locations/${region}/${rest}`;

describe("the vCPU quota", () => {
  test.each(["cores", "standardDSv3Family"])(
    "%s refuses the VM that exceeds it, but no spot VM",
    async (name) => {
      const azure = await azureWithVm();
      await azure.create(`${NIC}2`, nic());
      const second = { nicId: `${NIC}2`, osDisk: { name: "second" } };
      expect(
        await azure.outcome("POST", "/_simulator/quotas", {
          subscription,
          location,
          name,
          limit: 3,
        }),
      ).toBe("204");

      const { value } = await azure.read(inRegion(location, "usages"));
      expect(value.find((usage) => usage.name.value === name)).toMatchObject({
        limit: 3,
        currentValue: 2,
      });
      const refusal = await azure.send("PUT", `${VM}2`, vm(second));
      expect(refusal.outcome).toBe("409 OperationNotAllowed");
      expect(refusal.json.error.message).toContain(
        "Current Limit: 3, Current Usage: 2, Additional Required: 2",
      );
      expect(
        await azure.outcome("PUT", `${VM}2`, vm({ ...second, properties: { priority: "Spot" } })),
      ).toBe("201");
    },
  );

  test("cannot be set under a name that Azure lacks", async () => {
    const { json } = await new TestAzure().send("POST", "/_simulator/quotas", {
      subscription,
      location,
      name: "cpus",
      limit: 1,
    });

    expect(json.error).toMatchObject({
      code: "InvalidQuota",
      message: expect.stringContaining("at name"),
    });
  });
});

test.each([
  [location, `communityGalleries/${GALLERY}/images/capi-ubun2-2404/versions/1.33.4`, 200],
  [location, `communityGalleries/${GALLERY}/images/capi-ubun2-2404/versions`, 200],
  [location, `communityGalleries/${GALLERY}/images/capi-ubun2-2404/versions/1.33.99`, 404],
  ["brazilsouth", `communityGalleries/${GALLERY}/images/capi-ubun2-2404`, 404],
  [
    location,
    "publishers/Canonical/artifacttypes/vmimage/offers/ubuntu-24_04-lts/skus/server/versions",
    200,
  ],
  [
    location,
    "publishers/Canonical/artifacttypes/vmimage/offers/ubuntu-24_04-lts/skus/server/versions/latest",
    404,
  ],
])("in %s, %s gives %i", async (region, path, status) => {
  expect((await new TestAzure().send("GET", inRegion(region, path))).status).toBe(status);
});

test("an availability set has no more fault domains than its region", async () => {
  const azure = await azureWithGroup();

  expect(await azure.outcome("PUT", SET, { ...alignedSet, location: "ukwest" })).toBe(
    "400 InvalidParameter",
  );
  expect(await azure.outcome("PUT", SET, alignedSet)).toBe("200");
});

describe("a network interface", () => {
  const stack = (v4: object, v6: object) => ({
    location,
    properties: {
      ipConfigurations: [
        { name: "v4", properties: { subnet: { id: SUBNET }, ...v4 } },
        {
          name: "v6",
          properties: { subnet: { id: SUBNET }, privateIPAddressVersion: "IPv6", ...v6 },
        },
      ],
    },
  });

  test("has both IP versions, if IPv4 is primary", async () => {
    const azure = await azureWithGroup();
    await azure.create(
      VNET,
      vnet("", { addressSpace: { addressPrefixes: ["10.0.0.0/16", "fd00::/48"] } }),
    );
    await azure.create(SUBNET, {
      properties: { addressPrefixes: [subnet().properties.addressPrefix, "fd00::/64"] },
    });
    await azure.create(IP, publicIp());
    const primary = { primary: true };

    expect(await azure.outcome("PUT", NIC, stack({}, {}))).toBe(
      "400 NicMustHaveOnePrimaryIpConfiguration",
    );
    expect(await azure.outcome("PUT", NIC, stack({}, primary))).toBe(
      "400 PrimaryIpConfigurationMustBeIPv4",
    );
    expect(
      await azure.outcome("PUT", NIC, stack(primary, { publicIPAddress: { id: IP } })),
    ).toMatch(/^400 PublicIpAddressVersion/);
    const { properties } = await azure.create(NIC, stack(primary, {}));
    expect(properties.ipConfigurations.map((each) => each.properties.privateIPAddress)).toEqual([
      "10.0.0.4",
      "fd00::4",
    ]);
  });

  test("joins one internal load balancer, whose private name then leads to its VM", async () => {
    const azure = await azureWithSubnet();
    const pools = [LB, `${LB}2`].map((id) => ({ id: `${id}/backendAddressPools/pool` }));
    for (const id of [LB, `${LB}2`]) {
      const properties = {
        frontendIPConfiguration: { id: `${id}/frontendIPConfigurations/front` },
        backendAddressPool: { id: `${id}/backendAddressPools/pool` },
        frontendPort: 6443,
        backendPort: 6443,
      };
      await azure.create(
        id,
        loadBalancer(
          { subnet: { id: SUBNET } },
          {
            backendAddressPools: [{ name: "pool" }],
            loadBalancingRules: [{ name: "api", properties }],
          },
        ),
      );
    }
    expect(
      await azure.outcome("PUT", NIC, nic(SUBNET, { loadBalancerBackendAddressPools: pools })),
    ).toBe("400 NetworkInterfaceUsesMultipleLoadBalancersOfSameType");
    await azure.create(NIC, nic(SUBNET, { loadBalancerBackendAddressPools: [pools[0]] }));
    await azure.create(VM, vm());

    const zone = `${GROUP}/providers/Microsoft.Network/privateDnsZones/demo.capz.io`;
    const inDns = (rest: string, body: object) =>
      azure.create(`${zone}${rest}?api-version=2024-06-01`, body);
    await inDns("", { location: "global" });
    await inDns("/A/apiserver", {
      properties: { ttl: 300, aRecords: [{ ipv4Address: "10.0.0.4" }] },
    });
    expect(azure.simulator.backendsOf("apiserver.demo.capz.io", 6443)).toEqual([]);
    await inDns("/virtualNetworkLinks/link", {
      location: "global",
      properties: { virtualNetwork: { id: VNET }, registrationEnabled: false },
    });
    expect(azure.simulator.backendsOf("apiserver.demo.capz.io", 6443)).toEqual([VM]);
  });
});

describe("a role assignment", () => {
  const listed = async (azure: TestAzure, scope: string, filter = "") => {
    const path = `${scope}/providers/Microsoft.Authorization/roleAssignments?api-version=2022-04-01`;
    const { value } = await azure.read(filter ? `${path}&$filter=${filter}` : path);
    return value.map(({ properties }) => properties.scope).sort();
  };

  test("is made once for a principal, role and scope, and cannot be changed", async () => {
    const azure = await azureWithGroup();
    await azure.create(assignmentId(GROUP), assignment());

    expect(await azure.outcome("PUT", assignmentId(GROUP, 2), assignment())).toBe(
      "409 RoleAssignmentExists",
    );
    expect(
      await azure.outcome("PUT", assignmentId(GROUP), assignment({ principalId: subscription })),
    ).toBe("400 RoleAssignmentUpdateNotPermitted");
  });

  test("is listed from above and below, and goes with its scope but not with its principal", async () => {
    const azure = await azureWithNic();
    const { properties } = await azure.create(IDENTITY, { location });
    const userAssignedIdentities = { [IDENTITY]: {} };
    const { identity } = await azure.create(
      VM,
      vm({ identity: { type: "SystemAssigned, UserAssigned", userAssignedIdentities } }),
    );
    expect(identity.userAssignedIdentities[IDENTITY].clientId).toBe(properties.clientId);
    const { principalId } = identity;
    await azure.create(
      assignmentId(SUBSCRIPTION),
      assignment({ principalId, principalType: undefined }),
    );
    await azure.create(assignmentId(GROUP, 2), assignment());
    await azure.create(assignmentId(NIC, 3), assignment());

    expect(await listed(azure, GROUP)).toEqual([SUBSCRIPTION, GROUP, NIC]);
    expect(await listed(azure, GROUP, "atScope()")).toEqual([SUBSCRIPTION, GROUP]);
    expect(await listed(azure, GROUP, `principalId eq '${principalId}'`)).toEqual([SUBSCRIPTION]);
    await azure.send("DELETE", GROUP);
    azure.settle();
    expect(await listed(azure, SUBSCRIPTION)).toEqual([SUBSCRIPTION]);
  });
});

test("an added route takes a token and JSON, and reports a throw as 400", async () => {
  const azure = new TestAzure();
  azure.simulator.addControl("POST /_simulator/double", (body) => {
    if (typeof body !== "number") throw new Error("Send a number.");
    return body * 2;
  });

  expect((await azure.send("POST", "/_simulator/double", 2)).json).toBe(4);
  expect((await azure.send("POST", "/_simulator/double", "a")).json.error.message).toBe(
    "Send a number.",
  );
  expect((await azure.send("POST", "/_simulator/double", 2, { authorization: "" })).status).toBe(
    401,
  );
});
