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
  private readonly keyId: string;

  constructor(private readonly key: Buffer) {
    this.keyId = createHash("sha256").update(key).digest("hex").slice(0, 12);
  }

  seal(plain: Buffer, place: string): Sealed {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(ALGORITHM, this.key, nonce).setAAD(Buffer.from(place));
    const encrypted = Buffer.concat([cipher.update(plain), cipher.final()]);
    return { keyId: this.keyId, data: Buffer.concat([nonce, cipher.getAuthTag(), encrypted]) };
  }

  open({ keyId, data }: Sealed, place: string): Buffer {
    if (keyId !== this.keyId) {
      throw new DecryptionError(
        `${place} was encrypted with key ${keyId}, but SLIPWAY_ENCRYPTION_KEY is key ${this.keyId}`,
      );
    }
    try {
      const nonce = data.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(ALGORITHM, this.key, nonce, { authTagLength: TAG_BYTES })
        .setAAD(Buffer.from(place))
        .setAuthTag(data.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      const plain = decipher.update(data.subarray(NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([plain, decipher.final()]);
    } catch (cause) {
      throw new DecryptionError(`${place} was altered after it was encrypted`, { cause });
    }
  }
}
