import { z } from "zod";
import { Blocked } from "../../../engine/blocked.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { readSecret } from "../../../engine/secrets.ts";
import { parseObject } from "../../../model/json/parse-object.ts";
import { keyOf, type StoredObject } from "../../../model/object.ts";
import type { ReleaseSpec } from "./schema.ts";

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[A-Za-z\d+/=\s]+-----END CERTIFICATE-----/g;
const registryConfig = z.object({ auths: z.record(z.string(), z.unknown()) });

/**
 * The files that an install reads, by name. Whoever writes a proxy may have no right to read
 * Secrets, so only certificates and the login for the chart's own registry are copied from them.
 */
export async function installFiles(
  objects: ObjectReader,
  release: StoredObject,
  { values, credentials, tlsConfig, repoURL }: ReleaseSpec,
): Promise<Record<string, string>> {
  const user = keyOf(release);
  const read = (name: string, field: string): Promise<string> =>
    readSecret(objects, { ...user, group: "", kind: "Secret", name }, [field], user);
  const files: Record<string, string> = { "values.yaml": values };
  if (credentials) {
    const { secret, key = "config.json" } = credentials;
    files["registry.json"] = loginFor(repoURL, await read(secret.name, key), secret.name);
  }
  if (tlsConfig?.caSecret) {
    const { name } = tlsConfig.caSecret;
    files["ca.crt"] = certificatesIn(await read(name, "ca.crt"), name);
  }
  return files;
}

function loginFor(repoURL: string, config: string, secretName: string): string {
  const registry = registryOf(repoURL);
  const { auths = {} } = registryConfig.safeParse(parseObject(config)).data ?? {};
  const logins = Object.entries(auths).filter(([address]) => registryOf(address) === registry);
  if (logins.length > 0) return JSON.stringify({ auths: Object.fromEntries(logins) });
  const message = `spec.credentials: Secret ${secretName} must hold a Docker config.json with "${registry}" under "auths"`;
  throw new Blocked("InvalidCredentials", message);
}

/** Docker Hub goes by three names. */
function registryOf(address: string): string {
  const [host = ""] = address.replace(/^\w+:\/\//, "").split("/");
  return host.replace(/^(index|registry-1)\.docker\.io$/, "docker.io");
}

function certificatesIn(text: string, secretName: string): string {
  const certificates = text.match(CERTIFICATE);
  if (certificates) return `${certificates.join("\n")}\n`;
  const message = `spec.tlsConfig.caSecret: "ca.crt" in Secret ${secretName} must hold a certificate in PEM`;
  throw new Blocked("InvalidCertificate", message);
}
