import { describe, expect, it } from "vitest";
import { parseGoYaml } from "../../../../shared/model/json/go-yaml.ts";

describe("a template's output", () => {
  it.each([
    ["[yes, Off, 'yes', ~]", [true, false, "yes", null]],
    ["[0644, '0644', 0x1f, 1_000, -1.5, 1e3]", [420, "0644", 31, 1000, -1.5, 1000]],
    ["[2030-01-01, 1:30, 1.2.3, !!str 1]", ["2030-01-01", "1:30", "1.2.3", "1"]],
    ["a: &x {b: 1}\nc: {<<: *x, d: 2}", { a: { b: 1 }, c: { b: 1, d: 2 } }],
    ["", null],
  ])("%j is read as Go reads YAML", (text, expected) => {
    expect(parseGoYaml(text)).toEqual(expected);
  });

  it.each([
    ["a: 1\n---\nb: 2", "several YAML documents"],
    ["12345678901234567890", "too large"],
    [".inf", "not finite"],
    ["*x", "alias"],
    ["[".repeat(100), "nests more than 64"],
  ])("is refused with the cause (%#)", (text, cause) => {
    expect(() => parseGoYaml(text)).toThrow(cause);
  });
});
