import { createHmac, randomBytes, scryptSync } from "node:crypto";
import { z } from "zod";
import { archivedRow, type ArchivedRow } from "../../shared/store/archive.ts";
import { Cipher } from "../../shared/store/cipher.ts";

// An export is JSON Lines: a header, one line for each table row, and a trailer. Every line ends
// in a MAC over itself and the MAC before it, so none can be changed, moved, added or dropped.

export const EXPORT_KIND = "SlipwayExport";
export const EXPORT_FORMAT = 1;

/** Part of the format. It takes 64 MiB to try one passphrase. */
const SCRYPT = { N: 2 ** 16, r: 8, p: 2, maxmem: 2 ** 27 };

export const header = z.object({
  kind: z.literal(EXPORT_KIND),
  format: z.literal(EXPORT_FORMAT),
  id: z.uuid(),
  createdAt: z.string(),
  /** The release of the command that wrote it. */
  version: z.string(),
  rowFormat: z.int(),
  salt: z.base64(),
  /** Tells a wrong passphrase from an edited file. */
  keyId: z.string(),
  /** Set if the file holds only this cluster, and what it uses. */
  cluster: z.object({ namespace: z.string(), name: z.string() }).optional(),
});
export type Header = z.infer<typeof header>;

export const trailer = z.object({
  end: z.literal(true),
  rows: z.int(),
  objects: z.int(),
  /** Slipway was suspended from the first row to the last. */
  frozen: z.boolean(),
});
export type Trailer = z.infer<typeof trailer>;

const sealedRow = archivedRow.omit({ value: true }).extend({ sealed: z.base64() });

const SIGNED = /^(\{.*),"mac":"([\w-]{22})"\}$/s;

/** The keys that a passphrase gives for one file. */
export class ExportKeys {
  private readonly cipher: Cipher;
  private readonly macKey: Buffer;

  constructor(
    passphrase: string,
    readonly salt = randomBytes(16).toString("base64"),
  ) {
    const keys = scryptSync(passphrase.normalize(), Buffer.from(salt, "base64"), 64, SCRYPT);
    this.cipher = new Cipher(keys.subarray(0, 32));
    this.macKey = keys.subarray(32);
  }

  get keyId(): string {
    return this.cipher.keyId;
  }

  /** Returns a function that turns each record of a file, in order, into its line. */
  signer(): (record: object) => string {
    const next = this.chain();
    return (record) => {
      const open = JSON.stringify(record).slice(0, -1);
      return `${open},"mac":"${next(open)}"}`;
    };
  }

  /** Returns a function that checks the MAC of each line of a file, in order. */
  verifier(): (line: string) => boolean {
    const next = this.chain();
    return (line) => {
      const [, open = "", mac] = SIGNED.exec(line) ?? [];
      return next(open) === mac;
    };
  }

  seal(row: ArchivedRow): object {
    if (!row.secret) return row;
    const { value, ...rest } = row;
    const { data } = this.cipher.seal(Buffer.from(JSON.stringify(value)), row.partition);
    return { ...rest, sealed: data.toString("base64") };
  }

  open(record: object): ArchivedRow {
    if (!("sealed" in record)) return archivedRow.parse(record);
    const { sealed, ...rest } = sealedRow.parse(record);
    const data = Buffer.from(sealed, "base64");
    const plain = this.cipher.open({ keyId: this.keyId, data }, rest.partition);
    return archivedRow.parse({ ...rest, value: JSON.parse(plain.toString()) });
  }

  private chain(): (text: string) => string {
    let mac = "";
    return (text) => {
      const digest = createHmac("sha256", this.macKey).update(mac).update(text).digest();
      mac = digest.subarray(0, 16).toString("base64url");
      return mac;
    };
  }
}
