import { createHash, createPrivateKey, createPublicKey, X509Certificate } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { User } from "./api/http.ts";

/** Both in PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

/** Parsing takes far longer than answering a request, and the same few certificates recur. */
const certificates = new LRUCache<string, X509Certificate>({
  max: 200,
  memoMethod: (pem) => new X509Certificate(pem),
});

/** `cert` may be a bare public key, as that of the service account keys is. */
export function isKeyPair({ cert, key }: KeyPair): boolean {
  try {
    return createPublicKey(cert).equals(createPublicKey(createPrivateKey(key)));
  } catch {
    return false;
  }
}

export function isAuthority(pem: string): boolean {
  return certificatesIn(pem)[0]?.ca === true;
}

/** What a joining machine pins an authority by. */
export function publicKeyHashes(bundle: string): string[] {
  return certificatesIn(bundle).map(({ publicKey }) => {
    const der = publicKey.export({ type: "spki", format: "der" });
    return `sha256:${createHash("sha256").update(der).digest("hex")}`;
  });
}

/** Whether a client with this bundle accepts a server whose certificate the authority signed. */
export function trusts(bundle: string, authority: string): boolean {
  const [own] = certificatesIn(authority);
  return certificatesIn(bundle).some(({ publicKey }) => own?.publicKey.equals(publicKey));
}

/** Whose certificate it is, if the authority signed it and it is valid now. */
export function userOf(pem: string, authority: string, now: number): User | undefined {
  const [certificate] = certificatesIn(pem);
  if (
    !certificate ||
    !certificatesIn(authority).some(({ publicKey }) => certificate.verify(publicKey))
  ) {
    return undefined;
  }
  if (now < Date.parse(certificate.validFrom) || now > Date.parse(certificate.validTo))
    return undefined;
  const valuesOf = (field: string): string[] =>
    certificate.subject
      .split(/\n| \+ /)
      .filter((part) => part.startsWith(`${field}=`))
      .map((part) => part.slice(field.length + 1));
  return { name: valuesOf("CN")[0] ?? "", groups: valuesOf("O") };
}

function certificatesIn(bundle: string): X509Certificate[] {
  const blocks = bundle.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
  try {
    return blocks.map((block) => certificates.memo(block));
  } catch {
    return [];
  }
}
