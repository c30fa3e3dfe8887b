import { describe, expect, it } from "vitest";
import { configMapKind, namespaceKind, secretKind } from "../../../shared/model/core-kinds.ts";
import { admitted } from "./admitted.ts";

describe("a Secret", () => {
  it("has stringData folded into data, over what was there", () => {
    const { object } = admitted(secretKind, {
      data: { a: "eA==", b: "eA\n==" },
      stringData: { a: "y" },
    });
    expect(object).toMatchObject({ type: "Opaque", data: { a: "eQ==", b: "eA==" } });
    expect(object).not.toHaveProperty("stringData");
  });

  it.each([
    [{ data: { key: "hunter2!" } }, "data.key: must be base64"],
    [{ data: "hunter2" }, "data: must be a map"],
    [{ stringData: { key: ["hunter2"] } }, "stringData.key: must be text"],
    [{ stringData: { "a/b": "hunter2" } }, "is not a valid key"],
  ])("is refused for %j without repeating the value", (content, expected) => {
    const { problems } = admitted(secretKind, content);
    expect(problems).toEqual([expect.stringContaining(expected)]);
    expect(problems.join()).not.toContain("hunter2");
  });

  it("can be applied again, but not changed, once immutable", () => {
    const frozen = { immutable: true, stringData: { a: "x" } };
    expect(admitted(secretKind, frozen, frozen).problems).toEqual([]);
    expect(admitted(secretKind, { stringData: { a: "y" } }, frozen).problems).toEqual([
      expect.stringContaining("data: cannot change"),
      expect.stringContaining("immutable: cannot change"),
    ]);
  });

  it("keeps its type", () => {
    expect(admitted(secretKind, { type: "other" }, {}).problems).toEqual([
      expect.stringContaining("type: cannot change"),
    ]);
  });
});

describe("the other core kinds", () => {
  it("stores a ConfigMap with a warning", () => {
    expect(admitted(configMapKind, { data: { a: "b" } }).warnings).toEqual([
      expect.stringContaining("stored only"),
    ]);
  });

  it("accepts a Namespace as kubectl writes it", () => {
    expect(admitted(namespaceKind, { spec: {}, status: {} })).toMatchObject({
      problems: [],
      warnings: [],
    });
  });
});
