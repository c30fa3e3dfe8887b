import { expect, it } from "vitest";
import { CONTROL_PLANE, readyNetwork } from "../shared/jobs/machines/azure-machine/fixture.ts";

const EVERYTHING = {
  image: {
    marketplace: {
      publisher: "Canonical",
      offer: "ubuntu-24_04-lts",
      sku: "server",
      version: "latest",
    },
  },
  identity: "SystemAssigned",
  allocatePublicIP: true,
  dataDisks: [{ nameSuffix: "etcddisk", diskSizeGB: 8 }],
  vmExtensions: [{ name: "CustomScript", publisher: "Microsoft.Azure.Extensions", version: "2.1" }],
};

/** Makes and deletes a machine with one of each resource. Returns how many writes to Azure that took. */
async function liveAndDie(crash?: {
  at: number;
  when: "before" | "after";
  deletesAtOnce: boolean;
}) {
  // A region with no zones, so that there is an availability set.
  const { world, before, add, ready, remove } = await readyNetwork({ location: "northcentralus" });
  let writes = 0;
  let hasCrashed = false;
  const crashNow = () => {
    hasCrashed = true;
    world.crash();
    return new Promise<never>(() => {});
  };
  world.intercept = async (effect, proceed) => {
    if (effect.target !== "arm" || !effect.writes) return proceed();
    writes += 1;
    if (writes !== crash?.at) return proceed();
    if (crash.when === "after") await proceed();
    return crashNow();
  };
  const machine = await add("cp", EVERYTHING, { labels: CONTROL_PLANE });
  if (crash?.deletesAtOnce)
    await world.until(async () => hasCrashed || (await world.api.isReady(machine)));
  else await ready(machine);
  await remove(machine);
  await world.settle();

  const what = JSON.stringify(crash);
  const creates = world
    .requestsSince()
    .filter(({ method, path }) => method === "PUT" && path.endsWith("virtualMachines/cp"));
  expect(creates.length, what).toBeLessThanOrEqual(1);
  expect(world.portal.names(), what).toEqual(before);
  expect(world.portal.find("demo-public-lb").properties.inboundNatRules ?? [], what).toEqual([]);
  return writes;
}

/** One for each resource but the two disks. */
const CREATES = 7;
/** One for each resource but the extension. */
const DELETES = 8;

const crashes = Array.from({ length: CREATES + DELETES }, (_, index) => index + 1).flatMap((at) =>
  (["before", "after"] as const).flatMap((when) =>
    (at <= CREATES ? [false, true] : [false]).map((deletesAtOnce) => ({ at, when, deletesAtOnce })),
  ),
);

it("takes one write to make each resource of a machine, and one to delete it", async () => {
  expect(await liveAndDie()).toBe(CREATES + DELETES);
});

it.each(crashes)(
  "makes one VM and leaks nothing with a crash $when write $at (deleted at once: $deletesAtOnce)",
  async (crash) => {
    expect(await liveAndDie(crash)).toBeGreaterThanOrEqual(crash.at);
  },
);
