import { describe, expect, it } from "vitest";
import type { JsonObject } from "../../../../../shared/model/json/merge-patch.ts";
import { formatProblem } from "../../../../../shared/model/problem.ts";
import { StepBudget } from "../../../../../shared/jobs/topology/variables/budget.ts";
import { checkVariableSchema } from "../../../../../shared/jobs/topology/variables/schema-check.ts";
import { checkValue } from "../../../../../shared/jobs/topology/variables/value-check.ts";

const text = { type: "string" };
const integer = { type: "integer" };
const map = (properties: object, more = {}) => ({ type: "object", properties, ...more });
const list = (items: object, more = {}) => ({ type: "array", items, ...more });
const check = (value: unknown, schema: object) => checkValue(value, schema, new StepBudget());
const faults = (value: unknown, schema: object) => check(value, schema).problems.map(formatProblem);

describe("a variable's value", () => {
  it.each<[object, unknown, unknown, string]>([
    [text, "", 1, "must be a string"],
    [integer, 0, 1.5, "must be a whole number"],
    [{ type: "boolean" }, false, "false", "must be true or false"],
    [{ "x-kubernetes-int-or-string": true }, "5%", true, "must be a whole number or a string"],
    [{ ...text, enum: ["a", "b"] }, "b", "c", 'must be one of "a", "b"'],
    [{ ...integer, minimum: 1 }, 1, 0, "must be at least 1"],
    [{ ...integer, maximum: 5, exclusiveMaximum: true }, 4, 5, "must be less than 5"],
    [{ type: "number", multipleOf: 0.1 }, 0.3, 0.35, "must be a multiple of 0.1"],
    [{ ...text, maxLength: 1 }, "😀", "ab", "must have at most 1 character"],
    [
      { ...text, pattern: "^Standard_" },
      "Standard_B2s",
      "Basic",
      "must match the pattern ^Standard_",
    ],
    [list(text), ["a"], ["a", 1], "[1]: must be a string"],
    [list(text, { minItems: 1 }), ["a"], [], "must have at least 1 item"],
    [
      list(text, { uniqueItems: true }),
      ["a", "b"],
      ["a", "a"],
      "must not have the same item twice",
    ],
    [map({ a: text }, { required: ["a"] }), { a: "" }, {}, "a: is required"],
    [
      map({ a: text }),
      {},
      { constructor: 1 },
      "constructor: is not a field of the variable's schema",
    ],
    [{ type: "object", additionalProperties: text }, { a: "" }, { a: 1 }, "a: must be a string"],
    [
      map({ a: text }, { "x-kubernetes-preserve-unknown-fields": true }),
      { b: 1 },
      { a: 1 },
      "a: must be a string",
    ],
    [{ ...integer, allOf: [{ minimum: 2 }] }, 2, 1, "must be at least 2"],
    [
      { ...integer, anyOf: [{ maximum: 1 }, { minimum: 5 }] },
      5,
      3,
      "must fit at least one of the schemas under anyOf",
    ],
    [
      { ...integer, oneOf: [{ minimum: 1 }, { minimum: 5 }] },
      2,
      6,
      "must fit exactly one of the schemas under oneOf, but fits 2",
    ],
    [{ ...text, not: { enum: ["root"] } }, "me", "root", "must not fit the schema under not"],
  ])("under %j may be %j but not %j", (schema, good, bad, message) => {
    expect(faults(good, schema)).toEqual([]);
    expect(faults(bad, schema)).toEqual([message]);
  });

  it.each([
    ["cidr", "10.0.0.0/8", "10.0.0.0/33"],
    ["ipv4", "10.0.0.1", "10.0.0"],
    ["hostname", "a.example.com", "-a.example.com"],
    ["duration", "1h30m", "90"],
    ["date-time", "2030-01-01T00:00:00Z", "2030-01-01"],
    ["uuid", "00000000-0000-0000-0000-000000000000", "0"],
    ["byte", "YQ==", "a"],
  ])("of format %s may be %s but not %s", (format, good, bad) => {
    expect(faults(good, { ...text, format })).toEqual([]);
    expect(faults(bad, { ...text, format })).toEqual([`must have the format ${format}`]);
  });

  const sized = map({ size: { ...integer, default: 30 } }, { required: ["size"] });
  it.each<[unknown, object, unknown]>([
    [{}, sized, { size: 30 }],
    [{ size: 0 }, sized, { size: 0 }],
    [{ size: null }, sized, { size: 30 }],
    [undefined, sized, undefined],
    [undefined, { ...sized, default: {} }, { size: 30 }],
    [[{}, { size: 1 }], list(sized), [{ size: 30 }, { size: 1 }]],
    [{ os: {} }, { type: "object", additionalProperties: sized }, { os: { size: 30 } }],
  ])("%j gets its defaults before it is checked (%#)", (given, schema, value) => {
    expect(check(given, schema)).toEqual({ value, problems: [] });
  });

  it("is refused once checking it takes too long", () => {
    const schema = list({ ...integer, allOf: Array.from({ length: 500 }, () => ({ minimum: 0 })) });
    expect(
      faults(
        Array.from({ length: 5000 }, () => 1),
        schema,
      ),
    ).toEqual([expect.stringContaining("takes too long")]);
  });
});

describe("a variable's schema", () => {
  const deep = Array.from({ length: 20 }).reduce<JsonObject>((inner) => list(inner), text);

  it.each<[JsonObject, string]>([
    [{}, "type: is required"],
    [{ type: "text" }, "type: must be one of"],
    [{ type: "array" }, "items: is required"],
    [map({ a: { ...text, maxLenght: 1 } }), 'properties.a.maxLenght: "maxLenght" is not a keyword'],
    [map({ a: null }), "properties.a: must be a map"],
    [map({}, { additionalProperties: text }), "cannot be used together with properties"],
    [{ ...text, pattern: "(?=a)" }, "pattern: is not a regular expression in Go's syntax"],
    [{ ...text, anyOf: [{ default: "a" }] }, "anyOf[0].default: has no effect"],
    [
      map({ a: { ...integer, minimum: 1, default: 0 } }),
      "properties.a.default: must be at least 1",
    ],
    [deep, "nests more than 20"],
  ])("is refused with the place and the cause (%#)", (schema, expected) => {
    expect(checkVariableSchema(schema).problems.map(formatProblem)).toEqual([
      expect.stringContaining(expected),
    ]);
  });

  it.each<[JsonObject, string]>([
    [{ ...text, format: "isbn" }, 'format: the format "isbn" is not enforced'],
    [
      list({ ...text, "x-kubernetes-validations": [{ rule: "self == oldSelf" }] }),
      'the rule "self == oldSelf" is not enforced',
    ],
  ])("warns by name of what is not enforced in %j", (schema, expected) => {
    const { problems, warnings } = checkVariableSchema(schema);
    expect(problems).toEqual([]);
    expect(warnings.map(formatProblem)).toEqual([expect.stringContaining(expected)]);
  });
});
