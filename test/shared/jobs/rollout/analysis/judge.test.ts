import { expect, it } from "vitest";
import { parseCondition } from "../../../../../shared/jobs/rollout/analysis/expression/condition.ts";
import { judge } from "../../../../../shared/jobs/rollout/analysis/judge.ts";

const GOOD = "result[0] >= 0.9";
const BAD = "result[0] < 0.5";

it.each([
  [GOOD, "", [0.95], "Successful"],
  [GOOD, "", [0.7], "Failed"],
  [GOOD, BAD, [0.7], "Inconclusive"],
  [GOOD, BAD, [0.4], "Failed"],
  [GOOD, "result[0] > 0.9", [1], "Failed"],
  ["", BAD, [0.7], "Successful"],
  ["", "", [0], "Successful"],
  [GOOD, "", [Infinity], "Successful"],
  [GOOD, "", [1, 0], "Successful"],
  ["result >= 0.9", "", 1, "Successful"],

  [GOOD, "", [NaN], "Failed"],
  [GOOD, BAD, [NaN], "Inconclusive"],
  ["", BAD, [NaN], "Inconclusive"],
  ["", "", [NaN], "Inconclusive"],
  ["!(result[0] < 0.9)", "", [NaN], "Inconclusive"],
  ["len(result) > 0 && result[0] != 0", "", [NaN], "Inconclusive"],
  [`isNaN(result[0]) || ${GOOD}`, "", [NaN], "Successful"],
  ["", "result[0] / result[1] < 0.9", [0, 0], "Error"],

  [GOOD, "", [], "Error"],
  ["", "", [], "Error"],
  ["all(result, # < 5)", "", [], "Error"],
  ["", "any(result, # > 5)", [], "Error"],
  [`len(result) == 0 || ${GOOD}`, "", [], "Successful"],
  [`len(result) > 0 && ${GOOD}`, "", [], "Failed"],
  ["default(result[0], 1) >= 0.9", "", [], "Successful"],
  ["default(result, 0) < 0.05", "", [], "Successful"],

  ["result >= 0.9", "", [1], "Error"],
  ["result != 0", "", [0], "Error"],
  ['result[0] != "0"', "", [0], "Error"],
  ["result[1] > 0", "", [1], "Error"],
  ["result[0]", "", [1], "Error"],
  ["result[0] && true", "", [1], "Error"],

  ["all(result, {# < 5}) and not any(result, { # == 3 })", "", [1, 2], "Successful"],
  ["result[0] > 5 or result[-1] in [2, 3]", "", [1, 2], "Successful"],
  ["max(result) - min(result) * 2 == mean(result) - 1", "", [1, 3], "Successful"],
  ["count(result, # > 1) == 1 ? sum(filter(result, # > 1)) == 3 : false", "", [1, 3], "Successful"],
  [
    'asInt(result[0]) == asFloat("1") && !isInf(result[0]) && !isNil(result)',
    "",
    [1.5],
    "Successful",
  ],
  ["none(result, # > 2) || one(result, abs(-#) > 2)", "", [3, 4], "Failed"],
])("success %j and failure %j make %o %s", (successCondition, failureCondition, result, phase) => {
  expect(judge({ successCondition, failureCondition }, result).phase).toBe(phase);
});

it.each([
  ["results[0] > 1", '"results" is unknown'],
  ["result.length > 0", "has no fields"],
  ["result.at(0)", "methods are not supported"],
  ["constructor(1)", '"constructor" is not supported'],
  ["result[0] === 1", '"===" is not supported'],
  ["# > 1", "only inside"],
  ["len()", "takes 1"],
  ["true false", "one expression"],
  ["all(result, {# > 1)", "Unclosed {"],
  ["result[0] >", "Expected expression"],
  [`${"!".repeat(40)}true`, "32 levels"],
  ["(".repeat(1001), "1000 characters"],
])("refuses the condition %s", (text, message) => {
  expect(() => parseCondition(text)).toThrow(message);
});

it("gives up on closures that would run for hours", () => {
  const successCondition = "all(result, all(result, all(result, all(result, # > 0))))";
  const result = Array.from({ length: 1000 }, () => 1);
  expect(judge({ successCondition, failureCondition: undefined }, result)).toEqual({
    phase: "Error",
    message: expect.stringContaining("steps"),
    value: "[1,1,1,1,1,1,1,1,1,1,… 990 more]",
  });
});
