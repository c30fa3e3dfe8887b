import { expect, test } from "vitest";
import { azureWithGroup, azureWithSubnet, GROUP, IP, LB, loadBalancer, location } from "./azure.ts";
import { NAT, publicIp, SUBNET, VNET, vnet } from "./azure.ts";

const edge = { extendedLocation: { name: "losangeles", type: "EdgeZone" } };
const zonal = (properties: object) =>
  loadBalancer({}, { frontendIPConfigurations: [{ name: "front", zones: ["1"], properties }] });

test("a dual-stack subnet needs a /64, and gives a zonal frontend an IPv6 address", async () => {
  const azure = await azureWithGroup();
  const dual = (v6: string) => ({ addressPrefixes: ["10.0.0.0/16", v6] });
  await azure.create(VNET, { location, properties: { addressSpace: dual("fd00::/56") } });
  expect(await azure.outcome("PUT", SUBNET, { properties: dual("fd00::/60") })).toBe(
    "400 NetcfgInvalidSubnet",
  );
  await azure.create(SUBNET, { properties: dual("fd00::/64") });
  const { properties } = await azure.create(
    LB,
    zonal({ subnet: { id: SUBNET }, privateIPAddressVersion: "IPv6" }),
  );
  expect(properties.frontendIPConfigurations).toMatchObject([
    { zones: ["1"], properties: { privateIPAddress: "fd00::4" } },
  ]);
});

test.each<[string, string, unknown]>([
  ["201", `${IP}2`, { ...publicIp(), ...edge }],
  ["400 AvailabilityZonesNotSupported", `${IP}2`, { ...publicIp(), ...edge, zones: ["1"] }],
  ["400 ExtendedLocationNotSupported", NAT, { location, ...edge }],
  ["409 InvalidResourceExtendedLocation", VNET, { ...vnet(), ...edge }],
  ["400 InvalidResourceReference", LB, { ...loadBalancer({ subnet: { id: SUBNET } }), ...edge }],
  ["400 LoadBalancerFrontendIPConfigCannotHaveZone", LB, zonal({ publicIPAddress: { id: IP } })],
])("a write to a zone or an edge zone gets %s", async (outcome, id, body) => {
  const azure = await azureWithSubnet();
  await azure.create(IP, publicIp());
  expect(await azure.outcome("PUT", id, body)).toContain(outcome);
});

test.each([
  ["usgovvirginia", "usgovcloudapi.net", "USGov"],
  ["chinanorth3", "chinacloudapi.cn", "China"],
])("%s has its cloud's DNS suffix and audiences", async (region, domain, suffix) => {
  const azure = await azureWithGroup();
  const { simulator } = azure;
  const address = { ...publicIp({ dnsSettings: { domainNameLabel: "demo" } }), location: region };
  expect((await azure.create(IP, address)).properties.dnsSettings.fqdn).toBe(
    `demo.${region}.cloudapp.${domain}`,
  );

  const exchange = async (resource: string) => {
    const url = `/msi/token?api-version=2019-08-01&resource=${resource}`;
    const { json } = await azure.send("GET", url, undefined, {
      "x-identity-header": simulator.identityHeader,
    });
    const form = new URLSearchParams({
      grant_type: "client_credentials",
      client_id: "app",
      scope: `https://management.${domain}/.default`,
      client_assertion: json.access_token,
      client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
    });
    return simulator.handle({
      method: "POST",
      url: "/tenant/oauth2/v2.0/token",
      headers: {},
      body: form.toString(),
    });
  };
  expect((await exchange("api://AzureADTokenExchange")).status).toBe(401);
  const { body } = await exchange(`api://AzureADTokenExchange${suffix}`);
  const authorization = `Bearer ${JSON.parse(body).access_token}`;
  expect(await azure.outcome("GET", GROUP, undefined, { authorization })).toBe("200");
});
