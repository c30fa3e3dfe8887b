import { createPrivateKey, createPublicKey, KeyObject, webcrypto } from "node:crypto";

const rsa = (modulusLength: number): webcrypto.RsaHashedKeyGenParams => ({
  name: "RSASSA-PKCS1-v1_5",
  hash: "SHA-256",
  modulusLength,
  publicExponent: new Uint8Array([1, 0, 1]),
});

/** By kubeadm's names for them. */
const ALGORITHMS = {
  "RSA-2048": rsa(2048),
  "RSA-3072": rsa(3072),
  "RSA-4096": rsa(4096),
  "ECDSA-P256": { name: "ECDSA", namedCurve: "P-256" },
  "ECDSA-P384": { name: "ECDSA", namedCurve: "P-384" },
};

/** Web Crypto's names for OpenSSL's. */
const CURVES: Record<string, string> = {
  prime256v1: "P-256",
  secp384r1: "P-384",
  secp521r1: "P-521",
};

export type KeyAlgorithm = keyof typeof ALGORITHMS;

export function isKeyAlgorithm(name: unknown): name is KeyAlgorithm {
  return typeof name === "string" && Object.hasOwn(ALGORITHMS, name);
}

/** Returns the private key in PEM. The work is done off the main thread. */
export async function generateKey(algorithm: KeyAlgorithm): Promise<string> {
  const pair = await webcrypto.subtle.generateKey(ALGORITHMS[algorithm], true, ["sign", "verify"]);
  return KeyObject.from(pair.privateKey).export({ type: "pkcs8", format: "pem" }).toString();
}

export function publicKeyOf(privateKey: string): string {
  return createPublicKey(privateKey).export({ type: "spki", format: "pem" }).toString();
}

export function canSignWith({ asymmetricKeyType, asymmetricKeyDetails }: KeyObject): boolean {
  return asymmetricKeyType === "rsa" || (asymmetricKeyDetails?.namedCurve ?? "") in CURVES;
}

export function importSigningKey(pem: string): Promise<webcrypto.CryptoKey> {
  const key = createPrivateKey(pem);
  const namedCurve = CURVES[key.asymmetricKeyDetails?.namedCurve ?? ""];
  const algorithm = namedCurve ? { name: "ECDSA", namedCurve } : ALGORITHMS["RSA-2048"];
  const der = key.export({ type: "pkcs8", format: "der" });
  return webcrypto.subtle.importKey("pkcs8", der, algorithm, false, ["sign"]);
}
