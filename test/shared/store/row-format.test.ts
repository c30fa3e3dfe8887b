import { deflateRawSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Cipher, DecryptionError } from "../../../shared/store/cipher.ts";
import { FormatError, TooLargeError } from "../../../shared/store/errors.ts";
import { decodeRow, encodeRow } from "../../../shared/store/row-format.ts";
import type { Fields } from "../../../shared/store/table.ts";
import { largestValue, MAX_BODY_BYTES, noise } from "./samples.ts";

const rowOf = (fields: Fields, partition = "home") => ({ partition, row: "r", etag: "1", fields });

describe("a row", () => {
  it("gives back any JSON", () => {
    fc.assert(
      fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => {
        expect(JSON.stringify(decodeRow(rowOf(encodeRow(value))).value)).toBe(
          JSON.stringify(value),
        );
      }),
    );
  });

  it("joins its chunks by number, whatever order they come back in", () => {
    const value = noise(400_000);
    const fields = Object.entries(encodeRow(value)).sort(([a], [b]) => (a < b ? -1 : 1));

    expect(fields.length).toBeGreaterThan(11);
    expect(decodeRow(rowOf(Object.fromEntries(fields))).value === value).toBe(true);
  });

  it("stays within Table Storage's limits at its largest, under the longest keys", () => {
    const fields = Object.entries(encodeRow(largestValue(), { dueAt: 0 }));
    // As the service counts: text is UTF-16, and every row also has a Timestamp.
    const sizeOf = (value: Fields[string]) =>
      4 + (value instanceof Uint8Array ? value.length : 2 * String(value).length);
    const properties = fields.map(([name, value]) => 8 + 2 * name.length + sizeOf(value));
    const overhead = 4 + 2 * (512 + 512) + (8 + 2 * "Timestamp".length + 8);

    expect(properties.reduce((sum, size) => sum + size, overhead)).toBeLessThan(2 ** 20);
    expect(Math.max(...properties)).toBeLessThan(2 ** 16);
  });

  it("refuses a body just over that, and gives the limit", () => {
    const encode = () => encodeRow(noise(largestValue().length + 32));

    expect(encode).toThrow(TooLargeError);
    expect(encode).toThrow(`a table row holds ${MAX_BODY_BYTES}`);
  });

  it.each<Fields>([{ format: 2 }, { format: "1" }, {}])(
    "is refused with the version %j",
    (version) => {
      const { format: _, ...body } = encodeRow({});
      const decode = () => decodeRow(rowOf({ ...body, ...version }));

      expect(decode).toThrow(FormatError);
      expect(decode).toThrow(/^row r of home has format .*upgrade Slipway$/);
    },
  );
});

describe("a sealed row", () => {
  const cipher = new Cipher(Buffer.alloc(32, 1));
  const seal = () => encodeRow("password", { sealing: { cipher, place: "home" } });

  it("opens with its key, and shows nothing without", () => {
    const fields = seal();

    expect(decodeRow(rowOf(fields), cipher).value).toBe("password");
    expect((fields["body0"] as Buffer).includes(deflateRawSync('"password"'))).toBe(false);
    expect(fields["body0"]).not.toEqual(seal()["body0"]);
  });

  it("names the setting when the key is another", () => {
    const other = new Cipher(Buffer.alloc(32, 2));
    expect(() => decodeRow(rowOf(seal()), other)).toThrow(/but SLIPWAY_ENCRYPTION_KEY is key/);
  });

  it("is refused with any byte changed, or cut short anywhere", () => {
    const fields = seal();
    const body = fields["body0"] as Buffer;
    for (const index of body.keys()) {
      const flipped = body.map((byte, at) => (at === index ? byte ^ 1 : byte));
      for (const body0 of [flipped, body.subarray(0, index)]) {
        expect(() => decodeRow(rowOf({ ...fields, body0 }), cipher)).toThrow(DecryptionError);
      }
    }
  });

  it("is refused under another name", () => {
    expect(() => decodeRow(rowOf(seal(), "elsewhere"), cipher)).toThrow(DecryptionError);
  });
});
