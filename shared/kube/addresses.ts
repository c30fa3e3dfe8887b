import { X509Certificate } from "node:crypto";
import { z } from "zod";
import type { Findings } from "../model/kind.ts";
import type { Problem } from "../model/problem.ts";
import type { Tls } from "./outbound.ts";

export const addressMapping = z.strictObject({
  from: z.string().max(2000).describe("A scheme, host and port, as pods would use them."),
  to: z.string().max(2000).describe("The URL at which Slipway reaches the same server."),
  caBundle: z.string().max(100_000).optional().describe("Its authority: PEM, or PEM in base64."),
  serverName: z
    .hostname()
    .optional()
    .describe("The name in its certificate, if not the host of to."),
});

export type AddressMapping = z.infer<typeof addressMapping>;

/** Applies the address mappings. Undefined for an unmapped Service name, which only pods resolve. */
export function reachableAddress(
  address: URL,
  mappings: readonly AddressMapping[] = [],
): { url: URL; tls: Tls } | undefined {
  const mapping = mappings.find(({ from }) => originOf(new URL(from)) === originOf(address));
  if (!mapping) return hostOf(address).endsWith(".svc") ? undefined : { url: address, tls: {} };
  const url = new URL(mapping.to);
  url.pathname = url.pathname.replace(/\/$/, "") + address.pathname;
  url.search = address.search;
  const { caBundle, serverName } = mapping;
  return { url, tls: { ca: caBundle && pemOf(caBundle), serverName } };
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/\.$/, "").replace(/\.svc\.cluster\.local$/, ".svc");
}

function originOf(url: URL): string {
  return `${url.protocol}//${hostOf(url)}:${url.port}`;
}

function pemOf(bundle: string): string {
  return bundle.includes("-----BEGIN ") ? bundle : Buffer.from(bundle, "base64").toString();
}

export function addressFindings(mappings: readonly AddressMapping[] = []): Findings {
  const findings: Findings = { problems: [], warnings: [] };
  const seen = new Set<string>();
  for (const [index, mapping] of mappings.entries()) {
    const at = (field: string, message: string): Problem => ({
      path: ["spec", "addresses", index, field],
      message,
    });
    const refuse = (field: string, message: string): void =>
      void findings.problems.push(at(field, message));
    const [from, to] = [plainUrl(mapping.from), plainUrl(mapping.to)];

    if (from?.pathname !== "/") refuse("from", "must be http(s)://HOST[:PORT], and no more");
    else if (seen.has(originOf(from))) refuse("from", "is already mapped; remove one");
    else seen.add(originOf(from));

    if (!to) refuse("to", "must be an http:// or https:// URL with no user, query or fragment");
    if (mapping.caBundle !== undefined && !isCertificate(pemOf(mapping.caBundle))) {
      refuse("caBundle", "must be certificates in PEM, or that in base64");
    }
    if (to?.protocol !== "http:") continue;
    if (mapping.caBundle || mapping.serverName) {
      refuse("to", "must be https:// to go with caBundle or serverName");
    } else if (from?.protocol === "https:") {
      findings.warnings.push(at("to", "is not https://, so tokens will travel unencrypted"));
    }
  }
  return findings;
}

function plainUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return url.username || url.password || url.search || url.hash ? undefined : url;
}

function isCertificate(pem: string): boolean {
  try {
    return new X509Certificate(pem).raw.length > 0;
  } catch {
    return false;
  }
}
