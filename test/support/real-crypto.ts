import { webcrypto } from "node:crypto";
import { setImmediate as drain } from "node:timers/promises";
import { createAuthority } from "../../shared/jobs/machines/secrets/certificates.ts";

// Web Crypto works on other threads, in real time. A virtual clock that did not wait for it would
// run on, and time out each phase that makes a key or signs a certificate.

const rsaKeys: Promise<unknown>[] = [];
let current: CryptoWork | undefined;

/** The Web Crypto calls of one World. They end in the order in which they began. */
export class CryptoWork {
  private last: Promise<unknown> | undefined;
  private keysTaken = 0;

  async during<T>(work: () => Promise<T>) {
    const outer = current;
    activate(this);
    try {
      return await work();
    } finally {
      activate(outer);
    }
  }

  /** Resolves once all that can happen without the clock has happened. */
  async drain() {
    await drain();
    while (this.last) {
      const last = this.last;
      await last;
      await drain();
      if (this.last === last) this.last = undefined;
    }
  }

  enqueue(call: () => Promise<unknown>) {
    const result = Promise.resolve(this.last).then(call);
    this.last = result.catch(() => {});
    return result;
  }

  /** An RSA key takes a tenth of a second, so Worlds share them. No World gets the same one twice. */
  rsaKey(generate: () => Promise<unknown>) {
    const index = this.keysTaken++;
    return this.enqueue(() => (rsaKeys[index] ??= generate()));
  }
}

function activate(work: CryptoWork | undefined) {
  current = work;
}

for (const method of ["generateKey", "importKey", "exportKey", "sign", "digest"]) {
  const real = webcrypto.subtle[method].bind(webcrypto.subtle);
  webcrypto.subtle[method] = (...args) => {
    const call = () => real(...args);
    if (!current) return call();
    const isRsaKey = method === "generateKey" && args[0].modulusLength === 2048;
    return isRsaKey ? current.rsaKey(call) : current.enqueue(call);
  };
}

// The first certificate imports a library, which takes real time too.
await createAuthority({ now: Date.now(), algorithm: "ECDSA-P256" });
