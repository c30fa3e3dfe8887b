import { createHash, webcrypto, X509Certificate } from "node:crypto";
import { HOUR, MINUTE } from "../../../runtime/clock.ts";
import { generateKey, importSigningKey, publicKeyOf, type KeyAlgorithm } from "./keys.ts";
import type * as X509 from "./x509.ts";

export const DAY = 24 * HOUR;

/** A machine's clock may be behind ours. */
const BACKDATING = 5 * MINUTE;

/** Both in PEM. For the keys that sign service account tokens, `cert` is a bare public key. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface CertificateOptions {
  now: number;
  /** In milliseconds. */
  lifetime?: number | undefined;
  algorithm?: KeyAlgorithm | undefined;
}

export interface ClientOptions extends CertificateOptions {
  commonName: string;
  organization?: string | undefined;
}

export async function createAuthority({
  now,
  lifetime = 3650 * DAY,
  algorithm = "RSA-2048",
}: CertificateOptions): Promise<KeyPair> {
  const [x509, key] = await Promise.all([loadX509(), generateKey(algorithm)]);
  const { digitalSignature, keyEncipherment, keyCertSign } = x509.KeyUsageFlags;
  const publicKey = new x509.PublicKey(publicKeyOf(key));
  const certificate = await x509.X509CertificateGenerator.create({
    ...(await signedBy(key, now, lifetime)),
    subject: "CN=kubernetes",
    issuer: "CN=kubernetes",
    publicKey,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(digitalSignature | keyEncipherment | keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(publicKey),
    ],
  });
  return { cert: `${certificate.toString("pem")}\n`, key };
}

/** The default key takes a millisecond to make, so a phase can issue one for its own use. */
export async function issueClientCertificate(
  authority: KeyPair,
  { commonName, organization, now, lifetime = 365 * DAY, algorithm = "ECDSA-P256" }: ClientOptions,
): Promise<KeyPair> {
  const [x509, key] = await Promise.all([loadX509(), generateKey(algorithm)]);
  const issuer = new x509.X509Certificate(new X509Certificate(authority.cert).raw);
  const keyId = issuer.getExtension(x509.SubjectKeyIdentifierExtension)?.keyId;
  const certificate = await x509.X509CertificateGenerator.create({
    ...(await signedBy(authority.key, now, lifetime)),
    subject: [...(organization ? [{ O: [organization] }] : []), { CN: [commonName] }],
    issuer: issuer.subjectName,
    publicKey: new x509.PublicKey(publicKeyOf(key)),
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth]),
      ...(keyId ? [new x509.AuthorityKeyIdentifierExtension(keyId)] : []),
    ],
  });
  return { cert: `${certificate.toString("pem")}\n`, key };
}

export function certificatesIn(pem: string): X509Certificate[] {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
  return blocks.map((block) => new X509Certificate(block));
}

/** What a joining machine pins the cluster's authority by, one for each certificate of a bundle. */
export function caCertHashes(pem: string): string[] {
  return certificatesIn(pem).map(({ publicKey }) => {
    const der = publicKey.export({ type: "spki", format: "der" });
    return `sha256:${createHash("sha256").update(der).digest("hex")}`;
  });
}

async function signedBy(key: string, now: number, lifetime: number): Promise<Signature> {
  const signingKey = await importSigningKey(key);
  return {
    signingKey,
    signingAlgorithm: { name: signingKey.algorithm.name, hash: "SHA-256" },
    notBefore: new Date(now - BACKDATING),
    notAfter: new Date(now + lifetime),
  };
}

interface Signature {
  signingKey: webcrypto.CryptoKey;
  signingAlgorithm: { name: string; hash: string };
  notBefore: Date;
  notAfter: Date;
}

let library: Promise<typeof X509> | undefined;

/** Loaded on demand: it is slow to import, and most function instances issue nothing. */
function loadX509(): Promise<typeof X509> {
  return (library ??= import("./x509.ts"));
}
