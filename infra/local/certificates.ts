import { KeyObject, randomBytes, webcrypto, X509Certificate } from "node:crypto";
import { HOUR } from "../../shared/runtime/clock.ts";

/** All in PEM. */
export interface Certificates {
  ca: string;
  cert: string;
  key: string;
}

const DAY = 24 * HOUR;
const LIFETIME = 365 * DAY;
const RENEW_WITHIN = 30 * DAY;
const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/**
 * Makes an authority and one server certificate for loopback. The authority's key is thrown away,
 * so whoever trusts it trusts nothing but this certificate.
 */
export async function createCertificates(now = Date.now()): Promise<Certificates> {
  // Loaded on demand: it is slow to import, and most starts reuse their certificates.
  const x509 = await import("@peculiar/x509");
  x509.cryptoProvider.set(webcrypto);
  const [authorityKeys, serverKeys] = await Promise.all([generateKeys(), generateKeys()]);
  const common = {
    notBefore: new Date(now - HOUR),
    notAfter: new Date(now + LIFETIME),
    signingAlgorithm: ALGORITHM,
  };
  const authority = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    // OpenSSL finds an issuer by name, so two stacks' authorities must not share one.
    name: `CN=Slipway local authority ${randomBytes(4).toString("hex")}`,
    keys: authorityKeys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  const server = await x509.X509CertificateGenerator.create({
    ...common,
    subject: "CN=localhost",
    issuer: authority.subject,
    publicKey: serverKeys.publicKey,
    signingKey: authorityKeys.privateKey,
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension([
        { type: "ip", value: "127.0.0.1" },
        { type: "dns", value: "localhost" },
      ]),
      await x509.AuthorityKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  return {
    ca: `${authority.toString("pem")}\n`,
    cert: `${server.toString("pem")}\n`,
    key: KeyObject.from(serverKeys.privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
  };
}

export function needsRenewal({ cert }: Certificates, now = Date.now()): boolean {
  const { validFrom, validTo } = new X509Certificate(cert);
  return now < Date.parse(validFrom) || now > Date.parse(validTo) - RENEW_WITHIN;
}

function generateKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
}
