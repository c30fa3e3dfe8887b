import { once } from "node:events";
import { createServer } from "node:https";
import { connect, type AddressInfo, type Server } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { WebSocketServer, type WebSocket } from "ws";
import { createCertificates } from "../../../infra/local/certificates.ts";
import { EtcdClient } from "../../../shared/kube/etcd.ts";
import { guardedHttp } from "../../../shared/kube/guarded-http.ts";
import { systemClock } from "../../../shared/runtime/clock.ts";

const [api, pod] = await Promise.all([createCertificates(), createCertificates()]);
const ID = "18446744073709551615";
const PORT_FRAME = Buffer.of(0x4b, 0x09);

async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

interface Options {
  reply?: [status: number, body: object];
  /** In place of forwarding. */
  onSocket?: (socket: WebSocket) => void;
  refusal?: string;
  host?: string;
  allowLoopback?: boolean;
  etcdAuthority?: string;
  timeout?: number;
}

/** An API server and an etcd of the test's own, which are all that these calls are aimed at. */
async function cluster(options: Options = {}) {
  const { reply = [200, {}], host = "127.0.0.1", allowLoopback = true } = options;
  const seen = { forwards: [] as string[], calls: [] as string[], closed: Promise.resolve() };
  const etcdPort = await listen(
    createServer(pod, (request, response) => {
      request.on("data", (body) => seen.calls.push(`${request.url} ${body}`));
      request.on("end", () => response.writeHead(reply[0]).end(JSON.stringify(reply[1])));
    }),
  );
  const forward = (socket: WebSocket) => {
    const target = connect(etcdPort, "127.0.0.1").on("error", () => socket.terminate());
    target.on("data", (data) => socket.send(Buffer.concat([Buffer.of(0), data])));
    socket.on("message", (frame: Buffer) => target.write(frame.subarray(1)));
    socket.on("close", () => target.destroy());
  };
  const sockets = new WebSocketServer({ noServer: true });
  const server = createServer(api).on("upgrade", (request, raw, head) => {
    const { url, headers } = request;
    seen.forwards.push(`${url} ${headers["sec-websocket-protocol"]} ${headers.authorization}`);
    if (options.refusal) return void raw.end(options.refusal);
    sockets.handleUpgrade(request, raw, head, (socket) => {
      seen.closed = once(socket, "close").then(() => {});
      for (const channel of [0, 1]) socket.send(Buffer.concat([Buffer.of(channel), PORT_FRAME]));
      (options.onSocket ?? forward)(socket);
    });
  });
  const session = {
    access: {
      server: new URL(`https://${host}:${await listen(server)}`),
      token: "t0ken",
      tls: { ca: api.ca },
    },
    outbound: guardedHttp({ allowLoopback, allowed: undefined }),
    clock: systemClock,
    timeout: options.timeout ?? 5000,
    signal: new AbortController().signal,
  };
  return { seen, etcd: new EtcdClient(session, { ca: options.etcdAuthority ?? pod.ca }) };
}

it("lists members through the pod's port-forward, keeps 64-bit ids whole, and hangs up", async () => {
  const members = [
    { ID, name: "a", peerURLs: ["https://10.0.0.4:2380"] },
    { ID: "7", peerURLs: ["https://10.0.0.5:2380"], isLearner: true },
  ];
  const { seen, etcd } = await cluster({ reply: [200, { members }] });

  expect(await etcd.members("a")).toEqual([
    { id: ID, name: "a", peerUrls: ["https://10.0.0.4:2380"], isLearner: false },
    { id: "7", name: "", peerUrls: ["https://10.0.0.5:2380"], isLearner: true },
  ]);
  expect(seen.forwards).toEqual([
    "/api/v1/namespaces/kube-system/pods/etcd-a/portforward?ports=2379 v4.channel.k8s.io Bearer t0ken",
  ]);
  await seen.closed;
});

it("takes a member that has gone already as removed", async () => {
  const { seen, etcd } = await cluster({ reply: [404, { message: "member not found" }] });
  await etcd.removeMember("a", ID);
  expect(seen.calls).toEqual([`/v3/cluster/member/remove {"ID":"${ID}"}`]);
});

it("quotes etcd's refusal", async () => {
  const { etcd } = await cluster({ reply: [400, { message: "etcdserver: not leader" }] });
  await expect(etcd.moveLeader("a", ID)).rejects.toThrow("400: etcdserver: not leader");
});

it.each(["127.0.0.1", "localhost"])("passes the address guard on the way to %s", async (host) => {
  const { seen, etcd } = await cluster({ host, allowLoopback: false });
  await expect(etcd.status("a")).rejects.toMatchObject({ reason: "AddressRefused" });
  expect(seen.forwards).toEqual([]);
});

it("sends nothing to an etcd that it cannot verify", async () => {
  const { seen, etcd } = await cluster({ etcdAuthority: api.ca });
  await expect(etcd.status("a")).rejects.toMatchObject({ reason: "Unreachable" });
  expect(seen.calls).toEqual([]);
});

it("says why the kubelet could not forward", async () => {
  const onSocket = (socket: WebSocket) => socket.send(Buffer.from("\u0001connection refused"));
  const { etcd } = await cluster({ onSocket });
  await expect(etcd.status("a")).rejects.toThrow("the port-forward failed: connection refused");
});

it("says why the API server would not forward", async () => {
  const body = JSON.stringify({ kind: "Status", message: "no preferred addresses found" });
  const refusal = `HTTP/1.1 500 Error\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
  const { etcd } = await cluster({ refusal });
  await expect(etcd.status("a")).rejects.toThrow("with 500: no preferred addresses found");
});

it("fails when the forward closes early", async () => {
  const { etcd } = await cluster({ onSocket: (socket) => socket.close() });
  await expect(etcd.status("a")).rejects.toMatchObject({ reason: "Unreachable" });
});

it("gives up on a silent pod, and hangs up", async () => {
  const { seen, etcd } = await cluster({ onSocket: () => {}, timeout: 200 });
  await expect(etcd.status("a")).rejects.toMatchObject({ reason: "TimedOut" });
  await seen.closed;
});
