import { describe, expect, test } from "vitest";
import type { ResourceEvent } from "../../../../infra/local/arm/simulator.ts";
import { azureWithGroup, azureWithSubnet, GROUP, IP, location, NAT, NSG } from "./azure.ts";
import { natGateway, publicIp, ROUTE_TABLE, SUBNET, subnet, VNET, vnet } from "./azure.ts";

describe("a long-running operation", () => {
  test.each([
    { id: VNET, body: vnet(), seconds: 4, retryAfter: "3" },
    { id: NSG, body: { location }, seconds: 4, retryAfter: "1" },
    { id: ROUTE_TABLE, body: { location }, seconds: 3, retryAfter: "2" },
    { id: IP, body: publicIp(), seconds: 4, retryAfter: "1" },
    { id: NAT, body: { location }, seconds: 14, retryAfter: "10" },
  ])("takes $seconds s for $id", async ({ id, body, seconds, retryAfter }) => {
    const azure = await azureWithGroup();
    const accepted = await azure.send("PUT", id, body);
    expect(accepted).toMatchObject({ status: 201, headers: { "retry-after": retryAfter } });

    azure.wait(seconds - 0.01);
    expect((await azure.poll(accepted)).json).toEqual({ status: "InProgress" });
    azure.wait(0.02);
    expect((await azure.poll(accepted)).json).toEqual({ status: "Succeeded" });
    const finished = await azure.read(id);
    expect(finished.properties.provisioningState).toBe("Succeeded");
    expect(finished.etag).not.toBe(accepted.json.etag);
  });

  test("is shortened by the speed, and so is its Retry-After", async () => {
    const azure = await azureWithGroup({ speed: 10 });
    const accepted = await azure.send("PUT", VNET, vnet());
    azure.wait(0.4);
    expect(accepted.headers["retry-after"]).toBe("0.3");
    expect((await azure.poll(accepted)).json.status).toBe("Succeeded");
  });

  test("has a long URL that is refused when cut short", async () => {
    const azure = await azureWithGroup();
    const url = (await azure.send("PUT", VNET, vnet())).headers["azure-asyncoperation"]!;
    expect(url.length).toBeGreaterThan(3500);
    expect(await azure.outcome("GET", url.slice(0, 2048))).toBe(
      "400 InvalidAsyncOperationSignature",
    );
  });

  test("gives a public IP its address only at the end, and keeps it afterwards", async () => {
    const azure = await azureWithGroup();
    const accepted = await azure.send("PUT", IP, publicIp());
    azure.settle();
    const { ipAddress } = (await azure.read(IP)).properties;
    const updated = await azure.create(IP, publicIp({ idleTimeoutInMinutes: 9 }));
    expect(accepted.json.properties.ipAddress).toBeUndefined();
    expect(ipAddress).toMatch(/^198\.1[89]\./);
    expect(updated.properties.ipAddress).toBe(ipAddress);
  });

  test("gives the same replies to the same requests", async () => {
    const [one, other] = [await azureWithSubnet(), await azureWithSubnet()];
    expect(one.simulator.resources()).toEqual(other.simulator.resources());
    expect(one.simulator.resources().map(({ id }) => id)).toEqual([GROUP, VNET, SUBNET]);
  });
});

describe("under one virtual network", () => {
  test("a second subnet waits for the first, and the network shows as busy", async () => {
    const azure = await azureWithSubnet();
    await azure.send("PUT", `${VNET}/subnets/a`, subnet("10.0.1.0/24"));
    const refused = await azure.send("PUT", `${VNET}/subnets/b`, subnet("10.0.2.0/24"));
    expect(refused).toMatchObject({ status: 429, headers: { "retry-after": "11" } });
    expect(refused.json.error.details[0].code).toBe("RetryableErrorDueToAnotherOperation");
    expect((await azure.read(VNET)).properties.provisioningState).toBe("Updating");
    expect(await azure.outcome("DELETE", VNET)).toBe("409 AnotherOperationInProgress");
  });

  test("a repeated write cancels the one in flight", async () => {
    const azure = await azureWithSubnet();
    const first = await azure.send("PUT", SUBNET, subnet("10.0.1.0/24"));
    const second = await azure.send("PUT", SUBNET, subnet("10.0.2.0/24"));
    azure.settle();
    expect((await azure.poll(first)).json.status).toBe("Canceled");
    expect((await azure.poll(second)).json.status).toBe("Succeeded");
    expect((await azure.read(SUBNET)).properties.addressPrefix).toBe("10.0.2.0/24");
  });

  test("a write to one subnet makes the ETag of all the others stale", async () => {
    const azure = await azureWithSubnet();
    const read = await azure.read(SUBNET);
    expect((await azure.read(VNET)).etag).toBe(read.etag);
    await azure.create(`${VNET}/subnets/other`, subnet("10.0.1.0/24"));
    expect(await azure.outcome("PUT", SUBNET, read, { "if-match": read.etag })).toBe(
      "412 PreconditionFailed",
    );
  });

  test("a resource that is being deleted takes no write, and a second delete joins the first", async () => {
    const azure = await azureWithSubnet();
    const first = await azure.send("DELETE", SUBNET);
    expect((await azure.send("DELETE", SUBNET)).headers.location).toBe(first.headers.location);
    expect(await azure.outcome("PUT", SUBNET, subnet())).toBe("409 AnotherOperationInProgress");
    expect(await azure.outcome("GET", first.headers.location!)).toBe("202");
    azure.settle();
    expect(await azure.outcome("GET", first.headers.location!)).toBe("200");
    expect(await azure.outcome("GET", SUBNET)).toBe("404 NotFound");
  });
});

test("conditions tell a resource that exists from one that does not", async () => {
  const azure = await azureWithSubnet();
  const refused = "412 PreconditionFailed";
  expect(await azure.outcome("PUT", VNET, vnet(), { "if-none-match": "*" })).toBe(refused);
  expect(await azure.outcome("PUT", NSG, { location }, { "if-match": "*" })).toBe(refused);
  expect(await azure.outcome("DELETE", VNET, undefined, { "if-match": 'W/"old"' })).toBe(refused);
  expect(await azure.outcome("PUT", NSG, { location }, { "if-none-match": "*" })).toBe("201");
});

test("each successful write and delete is an event, at the time it finishes", async () => {
  const azure = await azureWithGroup();
  const events: ResourceEvent[] = [];
  azure.simulator.onResourceEvent((event) => events.push(event));
  const started = azure.clock.now();
  await azure.send("PUT", IP, publicIp(), { "x-ms-correlation-request-id": "mine" });
  expect(events).toEqual([]);
  azure.settle();
  azure.simulator.addFault({ kind: "failOperation" });
  await azure.create(NAT, natGateway());
  await azure.send("DELETE", NAT);
  azure.settle();

  expect(events).toMatchObject([
    {
      eventType: "Microsoft.Resources.ResourceWriteSuccess",
      subject: IP,
      eventTime: new Date(started + 4000).toISOString(),
      data: {
        resourceUri: IP,
        correlationId: "mine",
        operationName: "Microsoft.Network/publicIPAddresses/write",
      },
    },
    { eventType: "Microsoft.Resources.ResourceDeleteSuccess", subject: NAT },
  ]);
});
