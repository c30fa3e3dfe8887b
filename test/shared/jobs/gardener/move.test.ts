import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../../shared/runtime/clock.ts";
import { pathOf } from "../../../support/api-client.ts";
import { groupId, networkId } from "../../../support/manifests.ts";
import {
  annotated,
  built,
  HUB,
  IN_HUB,
  infra,
  infrastructure,
  installation,
  location,
  migrated,
  neighbourOf,
  OPERATION,
  PROVIDER,
  SHOOT,
  statusIn,
  WORKERS,
  writesOf,
  ZONES,
} from "./shoots.ts";

const stateWith = (...managedItems: object[]) => ({
  apiVersion: PROVIDER,
  kind: "InfrastructureState",
  managedItems,
});
const GROUP = { kind: "Microsoft.Resources/resourceGroups", id: groupId(SHOOT) };
const vnetIn = (group: string, name: string) => ({
  kind: "Microsoft.Network/virtualNetworks",
  id: networkId(group, `virtualNetworks/${name}`),
});

describe("moving a network", () => {
  it.each([
    ["its own VNet", ZONES],
    ["an existing VNet", IN_HUB],
  ])("in %s writes nothing, and the new home can delete it all", async (_, networks) => {
    const a = await built(networks);
    const { providerStatus, state, egressCIDRs } = await statusIn(a);
    const mark = a.azure.requests().length;
    const exported = await migrated(a);
    expect(a.requestsSince(mark)).toEqual([]);
    expect(exported.metadata).not.toHaveProperty("finalizers");
    expect(exported.status).toMatchObject({
      lastOperation: { type: "Migrate", state: "Succeeded" },
      providerStatus,
      state,
    });

    const b = await neighbourOf(a);
    expect(
      (await b.api.plan(annotated(exported, "restore"))).resources.filter(
        ({ action }) => action !== "leave",
      ),
    ).toEqual([]);
    await writesOf(b, () => b.api.apply(annotated(exported, "restore")));
    const restored = await b.api.get(infra);
    expect(restored.metadata.annotations[OPERATION]).toBeUndefined();
    expect(restored.status).toMatchObject({
      lastOperation: { type: "Restore", state: "Succeeded" },
      providerStatus,
      state,
      egressCIDRs,
    });
    await a.api.delete(infra);
    await b.pass(HOUR);
    expect(await a.api.get(infra)).toBeUndefined();
    expect(a.writesSince(mark)).toEqual([]);

    await writesOf(b, () => b.api.delete(infra));
    expect(b.portal.names()).toEqual(HUB);
  });

  it("waits for state that comes through the status subresource", async () => {
    const a = await built(IN_HUB);
    const { state } = (await migrated(a)).status;
    const b = await neighbourOf(a);
    const mark = b.azure.requests().length;
    await writesOf(b, () => b.api.apply(annotated(infrastructure(IN_HUB), "wait-for-state")));
    await b.api.request("PATCH", `${pathOf(infra)}/status`, { status: { state } });
    await b.pass(HOUR);
    expect(await b.api.condition(infra)).toMatchObject({ reason: "WaitingForState" });
    expect(b.requestsSince(mark)).toEqual([]);

    expect(await writesOf(b, () => b.api.annotate(infra, { [OPERATION]: "restore" }))).toEqual([]);
    await writesOf(b, () => b.api.delete(infra));
    expect(b.portal.names()).toEqual(HUB);
  });

  it("can begin while the network is still being built", async () => {
    const a = await installation();
    await a.api.apply(infrastructure(IN_HUB));
    await a.until(() => a.portal.find(`${SHOOT}-nodes`));
    const exported = await migrated(a);
    const b = await neighbourOf(a);
    expect(await writesOf(b, () => b.api.apply(annotated(exported, "restore")))).toEqual([]);
    await writesOf(b, () => b.api.delete(infra));
    expect(b.portal.names()).toEqual(HUB);
  });

  it("suspends edits and repairs at the old home, until it is restored there", async () => {
    const world = await built(IN_HUB);
    await migrated(world);
    const edited = infrastructure({ ...IN_HUB, serviceEndpoints: ["Microsoft.Sql"] });
    expect(await writesOf(world, () => world.api.apply(annotated(edited, "reconcile")))).toEqual(
      [],
    );
    expect(await world.api.condition(infra, "Migrated")).toMatchObject({ status: "True" });

    const writes = await writesOf(world, () =>
      world.api.annotate(infra, { [OPERATION]: "restore" }),
    );
    expect(writes).toEqual([`PUT ${SHOOT}-nodes`]);
    await writesOf(world, () => world.api.delete(infra));
    expect(world.portal.names()).toEqual(HUB);
  });

  it("releases its claims, so that another object may take the network", async () => {
    const world = await built();
    const exported = await migrated(world);
    const heir = { ...exported, metadata: { name: "heir", namespace: SHOOT } };
    expect(await writesOf(world, () => world.api.apply(annotated(heir, "restore")))).toEqual([]);
    expect(await world.api.isReady(heir)).toBe(true);
  });

  it("comes before a deletion that follows at once", async () => {
    const world = await built();
    await world.api.annotate(infra, { [OPERATION]: "migrate" });
    expect(await writesOf(world, () => world.api.delete(infra))).toEqual([]);
    expect(await world.api.get(infra)).toBeUndefined();
  });

  it("takes over what Gardener built and left untagged, and only what its state lists", async () => {
    const world = await installation();
    const vnet = vnetIn(SHOOT, SHOOT);
    const addressSpace = { addressPrefixes: [WORKERS.workers] };
    await world.portal.put(GROUP.id, { location });
    await world.portal.put(vnet.id, { location, properties: { addressSpace } });
    await world.portal.put(networkId(SHOOT, "routeTables/worker_route_table"), { location });
    const status = { state: stateWith(GROUP, vnet) };
    await writesOf(world, () => world.api.apply({ ...annotated(infra, "restore"), status }));
    expect(await world.api.isReady(infra)).toBe(true);

    await writesOf(world, () => world.api.delete(infra));
    expect(world.portal.names()).toEqual([...HUB, SHOOT, "worker_route_table"]);
  });
});

describe("state that is of no use", () => {
  const elsewhere = { ...GROUP, id: groupId(SHOOT, "99999999-0000-4000-8000-000000000001") };

  it.each([
    ["absent", undefined, "StateMissing"],
    ["text", "AAAA", "StateCorrupt"],
    ["without ids", stateWith({ kind: GROUP.kind }), "StateCorrupt"],
    ["Terraform's", { data: "e30=", encoding: "base64" }, "StateFromTerraform"],
    ["another provider's", { ...stateWith(), apiVersion: "aws.example/v1" }, "StateForeign"],
    ["another subscription's", stateWith(elsewhere), "StateForeign"],
    ["for a stranger's group", stateWith(GROUP, { ...GROUP, id: groupId("hub") }), "StateForeign"],
    ["for the VNet that is only used", stateWith(GROUP, vnetIn("hub", "hub-vnet")), "StateForeign"],
  ])("is named and kept when %s, and causes no write", async (_, state, reason) => {
    const a = await built(IN_HUB);
    const b = await neighbourOf(a);
    const mark = b.azure.requests().length;
    await b.api.apply({ ...annotated(infrastructure(IN_HUB), "restore"), status: { state } });
    await b.pass(MINUTE);

    const status = await statusIn(b);
    expect(status.conditions).toMatchObject([
      { status: "False", severity: "Error", reason },
      { type: "Stalled", reason },
    ]);
    expect(status.lastOperation).toMatchObject({ type: "Restore", state: "Error" });
    expect([status.state, status.providerStatus]).toEqual([state, undefined]);
    await b.api.delete(infra);
    await b.until(async () => !(await b.api.get(infra)));
    expect(b.writesSince(mark)).toEqual([]);
  });

  it("is replaced, not merged, by applying a good export", async () => {
    const a = await built(IN_HUB);
    const exported = annotated(await migrated(a), "restore");
    const b = await neighbourOf(a);
    await b.api.apply({ ...exported, status: { state: { data: "e30=", encoding: "base64" } } });
    await b.pass(MINUTE);
    expect(await writesOf(b, () => b.api.apply(exported))).toEqual([]);
    expect(await b.api.isReady(infra)).toBe(true);
  });

  it("is not taken from a manifest that asks for no restore", async () => {
    const world = await installation();
    await world.api.apply({ ...infra, status: { state: stateWith(GROUP) } });
    expect(await statusIn(world)).toEqual({ observedGeneration: 0 });
  });
});
