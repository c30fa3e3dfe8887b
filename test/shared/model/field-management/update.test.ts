import { expect, it } from "vitest";
import { kinds } from "../../../../shared/kinds.ts";
import { patchAt } from "../../../../shared/model/json/merge-patch.ts";
import { Subject } from "./widgets.ts";

it("an update takes what it changes, without a conflict, and nobody keeps what it removes", () => {
  const widget = new Subject();
  widget.apply("a", { spec: { size: 1, tier: "Basic", args: ["a"], zones: ["a", "b"] } });
  widget.patch("b", { spec: { size: 2, tier: null, args: ["a"], zones: ["b", "c"] } });
  expect(widget.owners).toEqual({
    a: [".spec.args", '.spec.zones[="b"]'],
    b: [".spec.size", '.spec.zones[="c"]'],
  });
});

it("an object that nests as deeply as any may can still be edited", () => {
  const type = { apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2", kind: "AWSCluster" };
  const deep = new Subject(kinds, type);
  expect(deep.patch("a", patchAt(["spec", ...Array(98).fill("a")], 1))).toEqual([]);
  expect(deep.patch("a", { metadata: { labels: { a: "b" } } })).toEqual([]);
});

it("an update that admission undoes takes nothing", () => {
  const widget = new Subject();
  widget.apply("a", { spec: { protocol: "Tcp", tier: "Standard" } });
  widget.patch("b", { spec: { protocol: "tcp", tier: null, size: 1 } });
  expect(widget.owners).toEqual({ a: [".spec.protocol", ".spec.tier"], b: [".spec.size"] });
});

it("a manager's updates and applies are separate owners", () => {
  const widget = new Subject();
  widget.patch("a", { spec: { size: 1 } });
  expect(widget.apply("a", { spec: { size: 2 } })).toEqual(['"a" using example.com/v1 .spec.size']);
});

it("keeps ten updaters, the oldest of them together", () => {
  const widget = new Subject();
  for (const name of "abcdefghijkl") {
    const now = widget.clock.now() + 1000;
    widget.clock.now = () => now;
    widget.patch(name, { spec: { tags: { [name]: "" } } });
  }
  expect(Object.keys(widget.owners)).toEqual(["ancient-changes", ..."defghijkl".split("")]);
  expect(widget.owners["ancient-changes"]).toEqual([
    ".spec",
    ".spec.tags",
    ".spec.tags.a",
    ".spec.tags.b",
    ".spec.tags.c",
  ]);
});
