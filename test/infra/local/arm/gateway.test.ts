import { describe, expect, test } from "vitest";
import { azureWithGroup, GROUP, IP, location, NAT, natGateway, NSG, publicIp } from "./azure.ts";
import { TestAzure } from "./azure.ts";

test.each([
  ["401 AuthenticationFailed", GROUP, { authorization: "" }],
  ["401 InvalidAuthenticationToken", GROUP, { authorization: "Bearer made.up.token" }],
  ["401 AuthenticationFailed", "/_simulator/resources", { authorization: "" }],
  ["400 MissingApiVersionParameter", `${GROUP}?`, {}],
  ["400 InvalidApiVersionParameter", `${GROUP}?api-version=2026-06-01`, {}],
  ["400 InvalidSubscriptionId", "/subscriptions/mine/resourceGroups/demo", {}],
  ["400 InvalidRequestUri", `${GROUP}%zz`, {}],
])("the gateway answers %s", async (outcome, path, headers) => {
  expect(await new TestAzure().outcome("GET", path, undefined, headers)).toBe(outcome);
});

test("the log holds ARM requests only, without their query", async () => {
  const azure = new TestAzure();
  const { headers } = await azure.send("PUT", GROUP, { location });
  await azure.send("GET", "/metadata/endpoints");
  await azure.send("GET", "/_simulator/resources");
  expect(headers["x-ms-request-id"]).toMatch(/^[0-9a-f-]{36}$/);
  expect(await azure.read("/_simulator/requests")).toEqual([
    { time: "2030-01-01T00:00:00.000Z", method: "PUT", path: GROUP, status: 201 },
  ]);
});

describe("throttling", () => {
  async function writesAllowed(azure: TestAzure, path = GROUP, headers = {}) {
    let count = 0;
    while (count < 300 && (await azure.send("PUT", path, { location }, headers)).status !== 429)
      count++;
    return count;
  }

  test("allows 200 writes and then 10 a second, for each subscription and principal", async () => {
    const azure = new TestAzure();
    const authorization = `Bearer ${azure.simulator.issueToken("someone else")}`;
    expect(await writesAllowed(azure)).toBe(200);
    expect(await azure.send("PUT", GROUP, { location })).toMatchObject({
      outcome: "429 SubscriptionRequestsThrottled",
      headers: { "retry-after": "1", "x-ms-ratelimit-remaining-subscription-writes": "0" },
    });
    expect(await azure.outcome("GET", GROUP)).toBe("200");
    expect(await writesAllowed(azure, GROUP, { authorization })).toBe(200);
    expect(await writesAllowed(azure, GROUP.replace("1111", "9999"))).toBe(200);
    azure.wait(1);
    expect(await writesAllowed(azure)).toBe(10);
  });

  test("refills faster with the speed, and can be turned off", async () => {
    const fast = new TestAzure({ speed: 5 });
    await writesAllowed(fast);
    fast.wait(1);
    expect(await writesAllowed(fast)).toBe(50);
    expect(await writesAllowed(new TestAzure({ throttling: false }))).toBe(300);
  });
});

describe("a fault", () => {
  test("skips, matches and runs out as it was told", async () => {
    const azure = await azureWithGroup();
    const fault = { kind: "error", status: 503, method: "get", path: "/DEMO", skip: 1, times: 2 };
    expect(await azure.outcome("POST", "/_simulator/faults", fault)).toBe("201");
    const outcomes = [await azure.outcome("HEAD", GROUP)];
    for (let count = 0; count < 4; count++) outcomes.push(await azure.outcome("GET", GROUP));
    expect(outcomes).toEqual([
      "204",
      "200",
      "503 ServiceUnavailable",
      "503 ServiceUnavailable",
      "200",
    ]);
  });

  test("that always applies lasts until the faults are cleared, and spares sign-in", async () => {
    const azure = await azureWithGroup();
    azure.simulator.addFault({ kind: "error", status: 500, times: "always" });
    expect(await azure.outcome("GET", GROUP)).toBe("500 InternalServerError");
    expect(await azure.outcome("GET", GROUP)).toBe("500 InternalServerError");
    expect(await azure.outcome("GET", "/metadata/endpoints")).toBe("200");
    await azure.send("DELETE", "/_simulator/faults");
    expect(await azure.outcome("GET", GROUP)).toBe("200");
  });

  test("that is malformed is refused by field", async () => {
    const refusal = await new TestAzure().send("POST", "/_simulator/faults", {
      kind: "error",
      tims: 2,
    });
    expect(refusal.outcome).toBe("400 InvalidFault");
    expect(refusal.json.error.message).toMatch(/status: .*tims/);
  });

  test.each([
    ["before", "404 ResourceNotFound"],
    ["after", "200"],
  ] as const)("with an error %s the write leaves %s", async (when, outcome) => {
    const azure = await azureWithGroup();
    azure.simulator.addFault({ kind: "error", status: 504, when });
    expect(await azure.outcome("PUT", NSG, { location })).toBe("504 GatewayTimeout");
    expect(await azure.outcome("GET", NSG)).toBe(outcome);
  });

  test.each([
    ["before", "404 ResourceNotFound"],
    ["after", "200"],
  ] as const)(
    "with a delay %s the write lands though the caller gave up",
    async (when, meanwhile) => {
      const azure = await azureWithGroup();
      const caller = new AbortController();
      azure.simulator.addFault({ kind: "delay", seconds: 60, when });
      const hanging = azure.send("PUT", NSG, { location }, {}, caller.signal);
      caller.abort(new Error("timed out"));
      await expect(hanging).rejects.toThrow("timed out");
      expect(await azure.outcome("GET", NSG)).toBe(meanwhile);
      azure.wait(60);
      expect(await azure.outcome("GET", NSG)).toBe("200");
    },
  );

  test("fails an operation, leaving a resource that is useless until written again", async () => {
    const azure = await azureWithGroup();
    azure.simulator.addFault({ kind: "failOperation", code: "AllocationFailed" });
    expect(await azure.outcome("PUT", IP, {})).toBe("400 LocationRequired");
    const accepted = await azure.send("PUT", IP, publicIp());
    azure.settle();

    expect((await azure.poll(accepted)).json).toMatchObject({
      status: "Failed",
      error: { code: "AllocationFailed" },
    });
    expect((await azure.read(IP)).properties.provisioningState).toBe("Failed");
    expect(await azure.outcome("PUT", NAT, natGateway())).toBe(
      "400 ReferencedResourceNotProvisioned",
    );
    expect((await azure.create(IP, publicIp())).properties.provisioningState).toBe("Succeeded");
  });

  test.each([
    ["seconds", "30"],
    ["date", "Tue, 01 Jan 2030 00:00:30 GMT"],
    ["none", undefined],
  ] as const)("throttles with a Retry-After as %s", async (format, header) => {
    const azure = new TestAzure();
    azure.simulator.addFault({ kind: "throttle", retryAfter: 30, format });
    const { status, headers } = await azure.send("GET", GROUP);
    expect([status, headers["retry-after"]]).toEqual([429, header]);
  });
});
