import fc from "fast-check";
import { expect, it } from "vitest";
import { objectKeyOf, partitionOf, partsOf, tableKey } from "../../../shared/store/keys.ts";
import { HOSTILE_NAMES } from "./samples.ts";

it("gives back the parts of a key, whatever they hold", () => {
  const text = fc.oneof(fc.string({ unit: "binary", maxLength: 8 }), fc.constantFrom("!", "_0021"));
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 4 }), (parts) => {
      expect(partsOf(tableKey(...parts))).toEqual(parts);
    }),
  );
});

it("makes a distinct, legal key of each hostile name", () => {
  const keys = HOSTILE_NAMES.map((name) => tableKey("kind", name));

  expect(new Set(keys).size).toBe(HOSTILE_NAMES.length);
  for (const key of keys) expect(key).toMatch(/^[\w.!-]{1,512}$/);
});

it("recovers the longest valid object's key from its partition", () => {
  const key = {
    group: "infrastructure.cluster.x-k8s.io",
    kind: "KubeadmControlPlaneTemplate",
    namespace: "n".repeat(63),
    name: "a.b-".repeat(63) + "c",
  };
  expect(objectKeyOf(partitionOf(key))).toEqual(key);
});
