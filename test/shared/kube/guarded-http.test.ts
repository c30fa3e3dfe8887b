import { once } from "node:events";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { createCertificates } from "../../../infra/local/certificates.ts";
import { guardedHttp, MAX_REPLY_BYTES } from "../../../shared/kube/guarded-http.ts";

const { ca, cert, key } = await createCertificates();

/** A server of the test's own, which is the only thing that these requests are aimed at. */
async function serve(listener: RequestListener, options: object = {}) {
  const seen: string[] = [];
  const server = createServer({ cert, key, ...options }, (request, response) => {
    seen.push(request.url!);
    listener(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const get = (send = open(), { host = "127.0.0.1", tls = { ca } as object } = {}) => {
    const { signal } = new AbortController();
    return send({
      method: "GET",
      url: new URL(`https://${host}:${port}/`),
      headers: {},
      tls,
      signal,
    });
  };
  return { seen, get };
}

const open = () => guardedHttp({ allowLoopback: true, allowed: undefined });
const hello: RequestListener = (_, response) => response.end("hello");

it.each(["127.0.0.1", "localhost"])("reaches %s only if loopback is allowed", async (host) => {
  const { seen, get } = await serve(hello);
  const strict = guardedHttp({ allowLoopback: false, allowed: undefined });

  await expect(get(strict, { host })).rejects.toMatchObject({ reason: "AddressRefused" });
  expect(seen).toEqual([]);
  expect(await get(open(), { host })).toEqual({ status: 200, body: "hello" });
});

it("sends nothing to a server that it cannot verify", async () => {
  const { seen, get } = await serve(hello);
  const send = open();
  await get(send);

  for (const tls of [{}, { ca, serverName: "other.test" }]) {
    await expect(get(send, { tls })).rejects.toMatchObject({ reason: "Unreachable" });
  }
  expect(seen).toHaveLength(1);
});

it("keeps the cause of a failure, which tells whether the name resolved", async () => {
  const { get } = await serve(hello);
  await expect(get(open(), { tls: {} })).rejects.toMatchObject({
    cause: { code: expect.any(String) },
    isUnresolved: false,
  });
});

it("presents a client certificate", async () => {
  const { get } = await serve(
    ({ socket }, response) => response.end(socket.getPeerCertificate().subject?.CN),
    { requestCert: true, rejectUnauthorized: false },
  );

  expect((await get(open(), { tls: { ca, cert, key } })).body).toBe("localhost");
});

it("follows no redirect", async () => {
  const { seen, get } = await serve((_, reply) => reply.writeHead(302, { location: "/b" }).end());

  await expect(get()).rejects.toMatchObject({ reason: "Redirected" });
  expect(seen).toEqual(["/"]);
});

it("gives up on a reply that is too large, without waiting for its end", async () => {
  const { get } = await serve((_, response) => response.write(Buffer.alloc(MAX_REPLY_BYTES + 1)));

  await expect(get()).rejects.toMatchObject({ reason: "ReplyTooLarge" });
});

it("tries again when an idle connection turns out to be closed", async () => {
  const { seen, get } = await serve(({ socket }, response) =>
    seen.length === 2 ? socket.destroy() : response.end("hello"),
  );
  const send = open();
  await get(send);

  expect((await get(send)).body).toBe("hello");
  expect(seen).toHaveLength(3);
});
