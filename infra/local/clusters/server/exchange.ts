import type { IncomingMessage, ServerResponse } from "node:http";
import type { TLSSocket } from "node:tls";
import { ApiError, type ApiReply, type ApiRequest, textOf, type User } from "../api/http.ts";
import { userOf } from "../pki.ts";

/** As kube-apiserver's. */
const MAX_BODY_BYTES = 3 * 2 ** 20;

/** The certificate that the client showed, and its user if the authority vouches for it. */
export function clientOf(
  incoming: IncomingMessage,
  authority: string,
): { pem?: string; user?: User | undefined } {
  // `getPeerX509Certificate` gives the certificate only once on each connection.
  const raw = (incoming.socket as TLSSocket).getPeerCertificate()?.raw as Buffer | undefined;
  const pem =
    raw && `-----BEGIN CERTIFICATE-----\n${raw.toString("base64")}\n-----END CERTIFICATE-----`;
  return pem ? { pem, user: userOf(pem, authority, Date.now()) } : {};
}

/** Throws ApiError if the client showed a certificate that is no good. */
export function requestOf(incoming: IncomingMessage, authority: string): ApiRequest {
  const { pem, user } = clientOf(incoming, authority);
  if (pem && !user) throw new ApiError("Unauthorized", "Unauthorized");
  const headers = Object.entries(incoming.headers).map(
    ([name, value]) => [name, String(value)] as const,
  );
  return {
    method: incoming.method ?? "GET",
    path: incoming.url ?? "/",
    headers: Object.fromEntries(headers),
    user,
  };
}

export async function bodyOf(incoming: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new ApiError("RequestEntityTooLarge", "the body is over 3 MiB");
  return Buffer.concat(chunks).toString();
}

export function failureOf(error: unknown): ApiReply {
  return (
    error instanceof ApiError ? error : new ApiError("InternalError", String(error))
  ).toReply();
}

export function respond(response: ServerResponse, answer: () => Promise<ApiReply>): void {
  void answer()
    .catch(failureOf)
    .then((reply) => {
      const type = typeof reply.body === "string" ? "text/plain" : "application/json";
      response.writeHead(reply.status, { "content-type": type }).end(textOf(reply));
    });
}
