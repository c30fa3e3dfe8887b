import { describe, expect, it } from "vitest";
import { azureCluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";
import { fileOf } from "../machines.ts";
import { applySet, note, notesIn, planSet, refusalOf, worldWith } from "./sets.ts";

const PART_OF = "applyset.kubernetes.io/part-of";
const [a, b, c] = [note("a"), note("b"), note("c")];

describe("apply --prune", () => {
  it("deletes what has left the files, as the plan said, and then writes no record", async () => {
    const world = await worldWith(a, b, note("c", { namespace: "team" }));
    await world.api.apply(note("d"));

    expect((await planSet(world, [a])).objects).toEqual([
      { object: "ConfigMap default/b", action: "delete" },
      { object: "ConfigMap team/c", action: "delete" },
    ]);
    expect(await notesIn(world)).toEqual(["a", "b", "d", "c"]);
    expect(await applySet(world, [a])).toContain("ConfigMap default/b deleted");
    expect(await notesIn(world)).toEqual(["a", "d"]);

    const requests: string[] = [];
    const lines = await applySet(world, [a], { before: (request) => requests.push(request) });
    expect(lines).toEqual(["ConfigMap default/a unchanged"]);
    expect(requests.filter((each) => !each.startsWith("GET"))).toEqual(["PATCH a"]);
  });

  it("keeps a member through a plain apply, and prunes later what --applyset alone left", async () => {
    const world = await worldWith(a, b);
    await applySet(world, [b], { applyset: undefined, prune: false });
    await applySet(world, [a], { prune: false });
    expect(await notesIn(world)).toEqual(["a", "b"]);

    await applySet(world, [a]);

    expect(await notesIn(world)).toEqual(["a"]);
  });

  it("leaves what another set has taken, what only has the label, and what a job controls", async () => {
    const world = await worldWith(a, b, c);
    const { labels, uid } = (await world.api.get(a)).metadata;
    const owner = { apiVersion: "v1", kind: "ConfigMap", name: "a", uid, controller: true };
    await applySet(world, [b], { applyset: "other" });
    await world.api.patch(c, { metadata: { ownerReferences: [owner] } });
    await world.api.apply(note("d", { labels }));

    expect(await applySet(world, [a])).toEqual([
      "ConfigMap default/a unchanged",
      "ConfigMap default/b stays: it has moved to another set",
      "ConfigMap default/c stays: it goes when ConfigMap a does",
    ]);
    expect(await notesIn(world)).toEqual(["a", "b", "c", "d"]);
  });

  it("stores and deletes nothing while a dropped object is protected", async () => {
    const annotations = { "slipway.dev/deletion-policy": "protect" };
    const world = await worldWith(a, note("b", { annotations }), c);

    const refusal = await refusalOf(applySet(world, [a, note("d")], { pruneClusters: true }));

    expect(refusal).toMatch(/ConfigMap default\/b is protected[^]*Nothing was stored/);
    expect(await notesIn(world)).toEqual(["a", "b", "c"]);
    await world.api.patch(b, { metadata: { labels: { [PART_OF]: null } } });
    await applySet(world, [a]);
    expect(await notesIn(world)).toEqual(["a", "b"]);
  });

  it("refuses files that came out empty, or that are another folder's", async () => {
    const world = await worldWith(a, b);

    expect(await refusalOf(applySet(world, []))).toMatch(/there are no objects/);
    expect(await refusalOf(applySet(world, [a], { also: [fileOf([])] }))).toMatch(/has no objects/);
    expect(await refusalOf(applySet(world, [c]))).toMatch(/none of the objects of the set/);
    expect(await notesIn(world)).toEqual(["a", "b"]);
  });

  it("takes over no ConfigMap that is not its record", async () => {
    const world = new World();
    const annotations = { "applyset.kubernetes.io/tooling": "kubectl/v1.34.3" };
    await world.api.apply(note("fleet"), note("theirs", { annotations }));

    expect(await refusalOf(applySet(world, [a]))).toMatch(/is no set's record/);
    expect(await refusalOf(applySet(world, [a], { applyset: "theirs" }))).toMatch(/of kubectl/);
    expect(await refusalOf(applySet(world, [a], { applyset: "a" }))).toMatch(/is in the files/);
  });

  it("prunes nothing if the wait fails", async () => {
    const world = await worldWith(a, b);

    await expect(applySet(world, [a, azureCluster()], { wait: true })).rejects.toThrow("not ready");

    expect(await notesIn(world)).toEqual(["a", "b"]);
  });
});
