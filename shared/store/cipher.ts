import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";

const ALGORITHM = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export class DecryptionError extends Error {
  override readonly name = "DecryptionError";
}

export interface Sealed {
  /** A fingerprint, which tells a wrong key from a damaged row. */
  keyId: string;
  data: Buffer;
}

/** Encrypts Secrets at rest. `place` is authenticated, so a row cannot be moved to another name. */
export class Cipher {
  readonly keyId: string;
  private readonly keys: Map<string, Buffer>;

  /** Encrypts with `key`, and decrypts with `key` or any of `others`. */
  constructor(
    private readonly key: Buffer,
    others: Buffer[] = [],
  ) {
    this.keyId = fingerprint(key);
    this.keys = new Map([key, ...others].map((each) => [fingerprint(each), each]));
  }

  seal(plain: Buffer, place: string): Sealed {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(ALGORITHM, this.key, nonce).setAAD(Buffer.from(place));
    const encrypted = Buffer.concat([cipher.update(plain), cipher.final()]);
    return { keyId: this.keyId, data: Buffer.concat([nonce, cipher.getAuthTag(), encrypted]) };
  }

  open({ keyId, data }: Sealed, place: string): Buffer {
    const key = this.keys.get(keyId);
    if (!key) {
      throw new DecryptionError(
        `${place} was encrypted with key ${keyId}, but SLIPWAY_ENCRYPTION_KEY is key ${this.keyId}; add the other to SLIPWAY_DECRYPTION_KEYS`,
      );
    }
    try {
      const nonce = data.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(ALGORITHM, key, nonce, { authTagLength: TAG_BYTES })
        .setAAD(Buffer.from(place))
        .setAuthTag(data.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      const plain = decipher.update(data.subarray(NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([plain, decipher.final()]);
    } catch (cause) {
      throw new DecryptionError(`${place} was altered after it was encrypted`, { cause });
    }
  }
}

function fingerprint(key: Buffer): string {
  return createHash("sha256").update(key).digest("hex").slice(0, 12);
}
