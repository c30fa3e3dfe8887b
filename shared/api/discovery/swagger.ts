import protobuf from "protobufjs/minimal.js";
import { mergeSchemaOf, type MergeSchema } from "./merge-schema.ts";
import { GVK, gvkOf, schemaName } from "./openapi.ts";
import type { GroupVersion } from "./resources.ts";
import { schemaOf } from "./schemas.ts";
import { SERVER_VERSION } from "./version.ts";

/** OpenAPI v2. It has no paths, as clients take those from v3. */
export interface Swagger {
  swagger: "2.0";
  info: { title: string; version: string };
  paths: Record<string, never>;
  definitions: Record<string, MergeSchema>;
}

const LENGTH_DELIMITED = 2;

export function swaggerOf(served: readonly GroupVersion[]): Swagger {
  const definitions = served.flatMap((each) =>
    each.kinds.map((kind) => [
      schemaName(each, kind),
      { ...mergeSchemaOf(schemaOf(kind, each.version)), [GVK]: [gvkOf(each, kind)] },
    ]),
  );
  return {
    swagger: "2.0",
    info: { title: "Slipway", version: SERVER_VERSION.gitVersion },
    paths: {},
    definitions: Object.fromEntries(definitions),
  };
}

/** As client-go reads it: a Document of gnostic's OpenAPIv2.proto, from which the numbers come. */
export function swaggerProtobuf({ swagger, info, definitions }: Swagger): Uint8Array {
  return Buffer.concat([
    field(1, swagger),
    field(2, field(1, info.title), field(2, info.version)),
    field(8),
    field(9, ...namedSchemas(definitions)),
  ]);
}

function namedSchemas(schemas: Record<string, MergeSchema>): Uint8Array[] {
  return Object.entries(schemas).map(([name, schema]) =>
    field(1, field(1, name), field(2, ...schemaFields(schema))),
  );
}

function schemaFields(schema: MergeSchema): Uint8Array[] {
  const { type, properties, additionalProperties: values, items, ...extensions } = schema;
  return [
    values && field(21, field(1, ...schemaFields(values))),
    type && field(22, field(1, type)),
    items && field(23, field(1, ...schemaFields(items))),
    properties && field(25, ...namedSchemas(properties)),
    // An extension's value travels as YAML, which JSON is.
    ...Object.entries(extensions).map(([name, value]) =>
      field(31, field(1, name), field(2, field(2, JSON.stringify(value)))),
    ),
  ].filter((bytes) => bytes !== undefined);
}

/** A field that holds a string, or a message with these fields. */
function field(number: number, ...content: (string | Uint8Array)[]): Uint8Array {
  return protobuf.Writer.create()
    .uint32((number << 3) | LENGTH_DELIMITED)
    .bytes(Buffer.concat(content.map((part) => Buffer.from(part))))
    .finish();
}
