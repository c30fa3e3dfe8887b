import { describe, expect, it } from "vitest";
import { errorCodesOf } from "../../../../shared/jobs/gardener/error-codes.ts";
import {
  built,
  credentials,
  infra,
  infrastructure,
  installation,
  OPERATION,
  SHOOT,
  statusIn,
  WITH_NAT,
  WORKERS,
  writesOf,
} from "./shoots.ts";

describe("an Infrastructure's status", () => {
  it("has the state of a failed run, and its error until a run succeeds", async () => {
    const world = await installation();
    const fault = { status: 400, code: "QuotaExceeded", method: "PUT", path: "/natGateways/" };
    world.azure.addFault({ kind: "error", ...fault });
    await writesOf(world, () => world.api.apply(infrastructure(WITH_NAT)));

    const failed = await statusIn(world);
    expect(failed.lastOperation).toMatchObject({ type: "Create", state: "Error", progress: 50 });
    expect(failed.lastError.codes).toEqual(["ERR_INFRA_QUOTA_EXCEEDED"]);
    expect(failed.state.managedItems.map(({ id }: { id: string }) => id.split("/").at(-1))).toEqual(
      [SHOOT, SHOOT, `${SHOOT}-workers`, "worker_route_table", `${SHOOT}-nat-gateway-ip`],
    );
    expect(failed.providerStatus.networks.subnets).toEqual([]);
    expect(failed.egressCIDRs).toBeUndefined();

    await writesOf(world, () => world.api.annotate(infra, { [OPERATION]: "reconcile" }));
    const { metadata, status } = await world.api.get(infra);
    expect(metadata.annotations[OPERATION]).toBeUndefined();
    expect([status.lastOperation.state, status.lastError]).toEqual(["Succeeded", undefined]);
  });

  it.each([
    [{ clientSecret: "" }, "SecretKeyNotFound"],
    [{ tenantID: "hunter2/.." }, "SecretKeyInvalid"],
    [{ workloadIdentityTokenFile: "hunter2.token" }, "SecretKeyNotSupported"],
    [{ subscriptionID: "99999999-0000-4000-8000-000000000001" }, "SubscriptionChanged"],
  ])("keeps the previous pair, and the network, when the Secret gets %o", async (data, reason) => {
    const world = await built();
    const { providerStatus, state } = await statusIn(world);
    const writes = await writesOf(world, () =>
      world.api.apply(credentials(data), infrastructure(WITH_NAT)),
    );

    const status = await statusIn(world);
    expect(writes).toEqual([]);
    const stalled = reason === "SecretKeyNotFound" ? [] : [{ type: "Stalled", reason }];
    expect(status.conditions).toMatchObject([
      { type: "Ready", status: "False", reason },
      ...stalled,
    ]);
    expect([status.providerStatus, status.state]).toEqual([providerStatus, state]);
    expect(status.lastError.codes).toEqual(["ERR_CONFIGURATION_PROBLEM"]);
    expect(JSON.stringify([status, world.logs])).not.toContain("hunter2");
  });

  it("is written again after each conflict, ever later, and loses no edit", async () => {
    const world = await installation();
    const attempts: number[] = [];
    let isEditing = false;
    world.intercept = async (effect, proceed) => {
      if (effect.writes && effect.label.includes("journal") && !isEditing && attempts.length < 6) {
        attempts.push(world.clock.now());
        isEditing = true;
        await world.api.patch(infra, {
          metadata: { labels: { [`edit-${attempts.length}`]: "x" } },
        });
        isEditing = false;
      }
      return proceed();
    };
    await writesOf(world, () => world.api.apply(infrastructure(WORKERS)));

    const pauses = [1, 2, 3].map((index) => attempts[index]! - attempts[index - 1]!);
    expect(pauses.map((pause) => Math.floor(Math.log(pause / 2) / Math.log(5) + 0.01))).toEqual([
      1, 2, 3,
    ]);
    const { metadata, status } = await world.api.get(infra);
    expect(Object.keys(metadata.labels)).toHaveLength(6);
    expect(status.state.managedItems).toHaveLength(5);
    expect(status.providerStatus.networks.subnets).toHaveLength(1);
  });
});

it.each([
  ["SignInFailed: invalid_client", ["ERR_INFRA_UNAUTHENTICATED"]],
  ["AuthorizationFailed: no", ["ERR_INFRA_UNAUTHORIZED"]],
  ["PublicIPCountLimitReached: no", ["ERR_INFRA_QUOTA_EXCEEDED"]],
  ["SubscriptionRequestsThrottled: later", ["ERR_INFRA_RATE_LIMITS_EXCEEDED"]],
  ["InUseSubnetCannotBeDeleted: no", ["ERR_INFRA_DEPENDENCIES"]],
  ["RetryableError: later", ["ERR_RETRYABLE_INFRA_DEPENDENCIES"]],
  [
    "SkuNotAvailable; InvalidParameter",
    ["ERR_INFRA_RESOURCES_DEPLETED", "ERR_CONFIGURATION_PROBLEM"],
  ],
  ["OverconstrainedZonalAllocationRequest", ["ERR_RETRYABLE_CONFIGURATION_PROBLEM"]],
  ["VNet shoot--quota--throttled: InternalServerError", []],
])("gives %s the codes %j", (message, codes) => {
  expect(errorCodesOf([{ reason: "Failed", message }])).toEqual(codes);
});
