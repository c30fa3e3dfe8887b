import { describe, expect, it } from "vitest";
import { labelSelector, matchesSelector } from "../../../shared/model/label-selector.ts";

const where = (key: string, operator: string, values?: string[]) => ({
  matchExpressions: [{ key, operator, values }],
});

describe("label selectors", () => {
  it.each([
    [{}, true],
    [{ matchLabels: { env: "prod" } }, true],
    [{ matchLabels: { env: "prod", team: "a" } }, false],
    [where("env", "In", ["dev", "prod"]), true],
    [where("team", "In", ["a"]), false],
    [where("env", "NotIn", ["prod"]), false],
    [where("team", "NotIn", ["a"]), true],
    [where("env", "Exists"), true],
    [where("constructor", "Exists"), false],
    [where("env", "DoesNotExist"), false],
  ])("%j on env=prod gives %s", (selector, expected) => {
    expect(matchesSelector(labelSelector.parse(selector), { env: "prod" })).toBe(expected);
  });

  it.each([where("a", "In"), where("a", "Exists", ["b"]), where("a", "Like", ["b"])])(
    "refuses %j",
    (selector) => {
      expect(labelSelector.safeParse(selector).success).toBe(false);
    },
  );
});
