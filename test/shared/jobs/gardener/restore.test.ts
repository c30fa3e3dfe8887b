import { describe, expect, it } from "vitest";
import { DELETION_POLICY } from "../../../../shared/model/annotations.ts";
import type { Manifest } from "../../../../shared/model/object.ts";
import { HOUR, MINUTE } from "../../../../shared/runtime/clock.ts";
import type { World } from "../../../support/world.ts";
import {
  annotated,
  built,
  credentials,
  HUB,
  IN_HUB,
  infra,
  infrastructure,
  migrated,
  neighbourOf,
  OPERATION,
  SHOOT,
  statusIn,
  WITH_NAT,
  WORKERS,
  writesOf,
  ZONES,
} from "./shoots.ts";

const TERRAFORM = { state: { encoding: "none", data: "x" } };

async function moving(networks: object) {
  const old = await built(networks);
  const exported = annotated(await migrated(old), "restore");
  return { old, exported, world: await neighbourOf(old) };
}

async function movingWithoutSecret() {
  const move = await moving(ZONES);
  await writesOf(move.world, () => move.world.api.delete(credentials()));
  return move;
}

async function deleted(world: World) {
  await world.api.delete(infra);
  await world.until(async () => !(await world.api.get(infra)));
}

/** Restores all that comes before the NAT gateways. */
async function restoreHalf(world: World, exported: Manifest) {
  const reads = { method: "GET", path: "/natGateways/", times: "always" } as const;
  world.azure.addFault({ kind: "error", status: 500, code: "InternalError", ...reads });
  await world.api.apply(exported);
  await world.pass(MINUTE);
  expect((await world.api.get(infra)).metadata.annotations[OPERATION]).toBe("restore");
  world.azure.clearFaults();
}

describe("a deletion during a restore", () => {
  it.each([
    ["its own VNet", ZONES],
    ["an existing VNet", IN_HUB],
  ])("removes all that the state lists in %s, though no run has begun", async (_, networks) => {
    const { world, exported } = await moving(networks);
    const mark = world.azure.requests().length;
    await world.api.apply(exported);
    await deleted(world);
    expect(world.portal.names()).toEqual(HUB);
    expect(world.writesSince(mark).filter((write) => !write.startsWith("DELETE"))).toEqual([]);
  });

  it("removes what the phases had not reached", async () => {
    const { world, exported } = await moving(ZONES);
    await restoreHalf(world, exported);
    await deleted(world);
    expect(world.portal.names()).toEqual(HUB);
  });

  it("removes the network at the old home too", async () => {
    const { old, exported } = await moving(ZONES);
    await old.api.apply(exported);
    await deleted(old);
    expect(old.portal.names()).toEqual(HUB);
  });

  it("waits for a missing Secret, and keeps the state", async () => {
    const { world, exported } = await movingWithoutSecret();
    await writesOf(world, () => world.api.apply(exported));
    await world.api.delete(infra);
    await world.pass(HOUR);
    expect(await world.api.condition(infra)).toMatchObject({ reason: "SecretNotFound" });
    const status = await statusIn(world);
    expect(status.lastOperation).toMatchObject({ type: "Delete", state: "Error" });
    expect(exported).toMatchObject({ status: { state: status.state } });

    await writesOf(world, () => world.api.apply(credentials()));
    expect(await world.api.get(infra)).toBeUndefined();
    expect(world.portal.names()).toEqual(HUB);
  });

  it("needs no Secret to orphan the network", async () => {
    const { world, exported } = await movingWithoutSecret();
    await world.api.apply(exported);
    await writesOf(world, () => world.api.delete(infra));
    const orphan = () => world.api.annotate(infra, { [DELETION_POLICY]: "orphan" });
    expect(await writesOf(world, orphan)).toEqual([]);
    expect(await world.api.get(infra)).toBeUndefined();
  });

  it("needs no Secret, and deletes nothing, when the state is of no use", async () => {
    const { world, exported } = await movingWithoutSecret();
    await world.api.apply({ ...exported, status: TERRAFORM });
    expect(await writesOf(world, () => deleted(world))).toEqual([]);
  });

  it("leaves a network that another object has claimed", async () => {
    const world = await built(ZONES);
    const copy = { ...(await world.api.get(infra)), metadata: { name: "copy", namespace: SHOOT } };
    await world.api.apply(annotated(copy, "restore"));
    expect(await writesOf(world, () => world.api.delete(copy))).toEqual([]);
    expect(await world.api.get(copy)).toBeUndefined();
  });
});

describe("a restore of an object that holds its network", () => {
  it("ignores state of no use with a warning, and keeps its own", async () => {
    const world = await built(ZONES);
    const { state } = await statusIn(world);
    const again = { ...annotated(infrastructure(ZONES), "restore"), status: TERRAFORM };
    const plan = JSON.stringify(await world.api.plan(again));
    expect(plan).toContain("remove this annotation and the status");
    expect(plan).toContain("ignored (StateFromTerraform)");

    expect(await writesOf(world, () => world.api.apply(again))).toEqual([]);
    expect(await world.api.isReady(infra)).toBe(true);
    expect((await statusIn(world)).state).toEqual(state);
    expect(await world.api.events(infra)).toContainEqual(
      expect.objectContaining({ type: "Warning", reason: "StateIgnored" }),
    );
    await deleted(world);
    expect(world.portal.names()).toEqual(HUB);
  });

  it.each([
    ["after", (world: World, file: Manifest) => writesOf(world, () => world.api.apply(file))],
    ["during", restoreHalf],
  ])("follows an edit of the exported file %s the first restore", async (_, restore) => {
    const { world, exported } = await moving(WITH_NAT);
    await restore(world, exported);
    const { spec } = infrastructure({ ...WORKERS, natGateway: { enabled: false } });
    await world.api.apply({ ...exported, spec });
    await world.pass(10 * MINUTE);

    const { metadata, status } = await world.api.get(infra);
    expect(await world.api.isReady(infra)).toBe(true);
    expect(metadata.annotations?.[OPERATION]).toBeUndefined();
    expect(world.portal.names().join()).not.toContain("nat-gateway");
    expect(JSON.stringify(status.state)).not.toContain("nat-gateway");
  });
});
