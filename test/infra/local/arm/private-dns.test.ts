import { expect, test } from "vitest";
import { azureWithSubnet, GROUP, VNET } from "./azure.ts";

const ZONE = `${GROUP}/providers/Microsoft.Network/privateDnsZones/demo.internal`;
const at = (below = "") => `${ZONE}${below}?api-version=2024-06-01`;
const LINK = at("/virtualNetworkLinks/main");
const RECORD = at("/A/api");
const global = { location: "global" };
const link = (id = VNET) => ({
  ...global,
  tags: { a: "b" },
  properties: { virtualNetwork: { id }, registrationEnabled: false },
});
const record = (ipv4Address = "10.0.0.100") => ({
  properties: { ttl: 300, aRecords: [{ ipv4Address }] },
});

async function linkedZone() {
  const azure = await azureWithSubnet();
  await azure.create(at(), global);
  await azure.create(LINK, link());
  await azure.create(RECORD, record());
  return azure;
}

test("a zone is written through an operation, and counts what it holds", async () => {
  const azure = await linkedZone();
  const accepted = await azure.send("PUT", at(), global, {
    "if-match": (await azure.read(at())).etag,
  });
  expect([accepted.status, accepted.json]).toEqual([202, {}]);
  expect((await azure.poll(accepted)).json.status).toBe("InProgress");
  expect(await azure.outcome("PUT", LINK, link())).toBe("409 Conflict");
  azure.settle();
  expect((await azure.poll(accepted)).json.status).toBe("Succeeded");
  expect((await azure.read(at())).properties).toMatchObject({
    numberOfRecordSets: 2,
    numberOfVirtualNetworkLinks: 1,
  });
  expect((await azure.read(at("/ALL"))).value).toMatchObject([{ name: "api" }, { name: "@" }]);
  expect((await azure.read(at("/virtualNetworkLinks"))).value).toMatchObject([link()]);
  expect((await azure.read(`${GROUP}/resources`)).value).toContainEqual(
    expect.objectContaining({ name: "demo.internal/main", tags: { a: "b" }, ...global }),
  );
});

test("a record set changes at once, under its own ETag", async () => {
  const azure = await linkedZone();
  const { etag, properties } = await azure.read(RECORD);
  expect(properties).toEqual({
    ...record().properties,
    fqdn: "api.demo.internal.",
    isAutoRegistered: false,
  });
  expect(await azure.outcome("PUT", RECORD, record("10.0.0.9"), { "if-match": etag })).toBe("200");
  expect(await azure.outcome("DELETE", RECORD, undefined, { "if-match": etag })).toBe(
    "412 PreconditionFailed",
  );
  expect(await azure.outcome("DELETE", RECORD)).toBe("200");
  expect(await azure.outcome("GET", RECORD)).toBe("404 NotFound");
});

test.each<[string, string, string, unknown]>([
  ["400 NoRegisteredProviderFound", "GET", ZONE, undefined],
  ["400 LocationNotAvailableForResourceType", "PUT", at(), { location: "eastus" }],
  ["404 ParentResourceNotFound", "PUT", at("2/A/api"), record()],
  ["409 Conflict", "PUT", at("/virtualNetworkLinks/again"), link()],
  ["400 BadRequest", "PUT", at("/virtualNetworkLinks/lost"), link(`${VNET}2`)],
  ["400 InvalidRequestFormat", "PUT", RECORD, record("::1")],
  ["400 BadRequest", "DELETE", at("/SOA/@"), undefined],
  ["409 CannotDeleteResource", "DELETE", at(), undefined],
])("a bad request gets %s (%#)", async (outcome, method, url, body) => {
  expect(await (await linkedZone()).outcome(method, url, body)).toBe(outcome);
});

test.each([LINK, VNET])("a zone goes with its records after the deletion of %s", async (first) => {
  const azure = await linkedZone();
  for (const url of [first, at()]) {
    expect(await azure.outcome("DELETE", url)).toBe("202");
    azure.settle();
  }
  expect(await azure.outcome("GET", RECORD)).toBe("404 ParentResourceNotFound");
});

test("a group's deletion takes a zone and its links, and tells of each", async () => {
  const azure = await linkedZone();
  await azure.create(at("2"), global);
  const subjects: string[] = [];
  azure.simulator.onResourceEvent(({ subject }) => subjects.push(subject));
  await azure.send("DELETE", GROUP);
  azure.settle();
  expect(azure.simulator.resources()).toEqual([]);
  expect(subjects).toEqual(expect.arrayContaining([ZONE, `${ZONE}/virtualNetworkLinks/main`]));
});
