import { RestError } from "@azure/core-rest-pipeline";
import { describe, expect, it } from "vitest";
import type { Operation } from "../../../../shared/azure/client/arm.ts";
import { ADDRESS, ARM, PRINCIPAL, refusal, scriptedArm } from "./scripted-arm.ts";

const OK = { status: 200, body: {} };
const PUT = { ...ADDRESS, method: "PUT", body: {} } as const;
const DELETE = { ...ADDRESS, method: "DELETE" } as const;
const operation = (url = `${ARM}/op`, header: Operation["header"] = "azure-asyncoperation") =>
  ({ method: "PUT", url, header, pollAt: 0 }) as const;

describe("a throttle", () => {
  it.each([
    ["17", 17],
    ["0.5", 0.5],
    ["Tue, 01 Jan 2030 00:02:00 GMT", 120],
    ["99999999999", 6 * 3600],
    [undefined, 60],
    ["soon", 60],
    ["-5", 60],
    ["5, 5", 60],
    ["Tue, 99 Jan 2030 00:02:00 GMT", 60],
  ])("with Retry-After %j holds every session for %d s", async (value, seconds) => {
    const throttle = refusal(429, "TooManyRequests", value ? { "Retry-After": value } : {});
    const { arm, connect, sent, clock } = scriptedArm(throttle, OK);
    const held = { isThrottle: true, fault: { retryAt: clock.now() + seconds * 1000 } };

    await expect(arm.get(ADDRESS)).rejects.toMatchObject(held);
    clock.advance(seconds * 1000 - 1);
    await expect(connect().get(ADDRESS)).rejects.toMatchObject(held);
    expect(sent).toHaveLength(1);
    clock.advance(1);
    expect(await connect().get(ADDRESS)).toEqual({});
  });

  it("is not what contention under one parent is, though both are 429s", async () => {
    const { arm } = scriptedArm(refusal(429, "RetryableError", { "retry-after": "12" }), OK);

    await expect(arm.write(PUT)).rejects.toMatchObject({ isThrottle: false });
    expect(await arm.get(ADDRESS)).toEqual({});
  });
});

describe.each([
  "https://other.test/op",
  "http://arm.test/op",
  "https://arm.test:8443/op",
  "https://arm.test.other.test/op",
  "https://arm.test@other.test/op",
  "https://other.test\\@arm.test/op",
  "blob:https://arm.test/op",
  "//other.test/op",
])("nothing is sent to %s", (url) => {
  it("as a stored operation", async () => {
    const { arm, sent } = scriptedArm(OK);

    expect(await arm.poll(operation(url))).toMatchObject({ state: "ended" });
    expect(sent).toEqual([]);
  });

  it("as a next link", async () => {
    const { arm, sent } = scriptedArm({ status: 200, body: { value: [], nextLink: url } }, OK);

    await expect(arm.list(ADDRESS)[Symbol.asyncIterator]().next()).rejects.toThrow(
      "ForeignAddress",
    );
    expect(sent).toHaveLength(1);
  });

  it("as a redirect", async () => {
    const { arm, sent } = scriptedArm({ status: 307, headers: { location: url } }, OK);

    await expect(arm.write(PUT)).rejects.toThrow("HTTP307");
    expect(sent).toHaveLength(1);
  });
});

it("does not lend a token to an identity that has another secret", async () => {
  const { arm, connect, sent } = scriptedArm(OK, OK);
  await arm.get(ADDRESS);
  await connect({ ...PRINCIPAL, secret: "guess" }).get(ADDRESS);

  expect(sent.map(({ headers }) => headers.get("authorization"))).toEqual([
    "Bearer for-hunter2",
    "Bearer for-guess",
  ]);
});

describe("a poll", () => {
  it.each([`${ARM}/op`, "HTTPS://ARM.TEST:443/op"])(
    "of %s keeps the signature as it is",
    async (url) => {
      const query = "?api-version=1&c=a%2Fb%3D&s=x+y_z-";
      const { arm, sent } = scriptedArm(OK);
      await arm.poll(operation(url + query));

      expect(sent[0]!.url).toBe(`${ARM}/op${query}`);
    },
  );

  it.each([
    ["InProgress", "running"],
    ["Accepted", "running"],
    ["Succeeded", "succeeded"],
    ["succeeded", "succeeded"],
    ["Failed", "ended"],
    ["Canceled", "ended"],
    [undefined, "ended"],
  ])("that answers %s means %s", async (status, state) => {
    const { arm } = scriptedArm({ status: 200, body: { status } });
    expect(await arm.poll(operation())).toMatchObject({ state });
  });

  it("of a Location runs until its 200", async () => {
    const { arm, clock } = scriptedArm(
      { status: 202, headers: { "retry-after": "15" } },
      { status: 200 },
    );
    const deletion = operation(undefined, "location");

    expect(await arm.poll(deletion)).toEqual({ state: "running", pollAt: clock.now() + 15_000 });
    expect(await arm.poll(deletion)).toEqual({ state: "succeeded" });
  });

  it("that itself fails says nothing against the operation", async () => {
    const { arm } = scriptedArm(refusal(500, "InternalServerError"), refusal(403, "Expired"));

    await expect(arm.poll(operation())).rejects.toMatchObject({ isSevere: false });
    expect(await arm.poll(operation())).toMatchObject({ error: { isSevere: false } });
  });
});

it("takes a 404 as absence only when it is about the resource", async () => {
  const [gone, unknown] = [
    refusal(404, "ResourceGroupNotFound"),
    refusal(404, "SubscriptionNotFound"),
  ];
  const { arm } = scriptedArm(gone, gone, unknown, unknown);

  expect(await arm.get(ADDRESS)).toBeUndefined();
  expect(await arm.write(DELETE)).toEqual({ finished: undefined });
  await expect(arm.get(ADDRESS)).rejects.toThrow("SubscriptionNotFound");
  await expect(arm.write(DELETE)).rejects.toThrow("SubscriptionNotFound");
});

it.each([
  [new RestError("reset", { code: "ECONNRESET" }), true],
  [new RestError("refused", { code: "ECONNREFUSED" }), false],
  [refusal(504, "GatewayTimeout"), true],
  [refusal(400, "InvalidCIDRNotation"), false],
])("sends a write once, and knows whether it may yet land: case %#", async (answer, unanswered) => {
  const { arm, sent } = scriptedArm(answer, OK);

  await expect(arm.write(PUT)).rejects.toMatchObject({ fault: { unanswered } });
  expect(sent).toHaveLength(1);
});

it("keeps Azure's code and the request id when parts of an error are null", async () => {
  const body = { error: { code: "ScopeLocked", message: null, details: null } };
  const { arm } = scriptedArm({ status: 409, headers: { "x-ms-request-id": "r1" }, body });

  await expect(arm.write(PUT)).rejects.toThrow(/^ScopeLocked: .*\(request id r1\)$/);
});
