import { webcrypto } from "node:crypto";
import { cryptoProvider } from "@peculiar/x509";

// The library is CommonJS, and in the bundled app `import()` would give it no named exports.
// So this module is the one that is loaded on demand.

cryptoProvider.set(webcrypto);

export {
  AuthorityKeyIdentifierExtension,
  BasicConstraintsExtension,
  ExtendedKeyUsage,
  ExtendedKeyUsageExtension,
  KeyUsageFlags,
  KeyUsagesExtension,
  PublicKey,
  SubjectKeyIdentifierExtension,
  X509Certificate,
  X509CertificateGenerator,
} from "@peculiar/x509";
