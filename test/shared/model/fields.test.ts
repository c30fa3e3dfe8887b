import { describe, expect, it } from "vitest";
import { z } from "zod";
import { kinds } from "../../../shared/kinds.ts";
import { spelledAs, textOrNumber, zeroAsAbsent } from "../../../shared/model/fields.ts";

type Schema = z.core.JSONSchema.JSONSchema;

function undescribed(schema: Schema, path: string): string[] {
  const fields = Object.entries(schema.properties ?? {}) as [string, Schema][];
  const nested = [schema.items, schema.additionalProperties].filter(
    (part) => typeof part === "object",
  );
  return [
    ...fields.flatMap(([name, field]) =>
      field.description ? undescribed(field, `${path}.${name}`) : [`${path}.${name}`],
    ),
    ...nested.flatMap((part) => undescribed(part as Schema, `${path}[]`)),
  ];
}

describe("schemas as JSON Schema", () => {
  it("shows the corrected type of a lenient field, and whether it is required", () => {
    const schema = z.strictObject({
      a: spelledAs(["Tcp"]),
      b: textOrNumber(),
      c: zeroAsAbsent(z.string()),
    });
    expect(z.toJSONSchema(schema, { io: "input" })).toMatchObject({
      properties: { a: { enum: ["Tcp"] }, b: { type: "string" }, c: { type: "string" } },
      required: ["a", "b"],
    });
  });

  it.each(kinds)("describes every field of $kind", ({ kind, schema }) => {
    expect(undescribed(z.toJSONSchema(schema, { io: "input" }), kind)).toEqual([]);
  });
});
