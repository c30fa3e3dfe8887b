import { describe, expect, it } from "vitest";
import { nameProblem, type NameType } from "../../../../shared/azure/network/names.ts";

describe("Azure's naming rules", () => {
  it.each<[NameType, string[], string[]]>([
    [
      "subnet",
      ["a", "A.b-c_", "x".repeat(80)],
      ["", "_a", "a.", "a-", "a/b", "a?b", "..", "a\n", "x".repeat(81)],
    ],
    ["VNet", ["ab", "x".repeat(64)], ["a", "x".repeat(65)]],
    [
      "resource group",
      ["(a)", "größe", "x".repeat(90)],
      ["a.", "..", "a b", "a#b", "x".repeat(91)],
    ],
    [
      "DNS",
      ["abc", "demo-1.westeurope.cloudapp.azure.com"],
      ["ab", "1abc.example", "Abc", "abc-.example"],
    ],
    ["private DNS zone", ["demo.capz.io"], ["demo", "a..b"]],
  ])("tells good %s names from bad", (type, good, bad) => {
    expect([...good, ...bad].filter((name) => nameProblem(type, name))).toEqual(bad);
  });
});
