import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { json } from "node:stream/consumers";
import type { Endpoints } from "../../../../infra/local/endpoints.ts";
import { send } from "../../send.ts";
import type { World } from "../../world.ts";
import { armOf, servedArm, type CapzArm } from "../arm.ts";

export interface Admin {
  host: string;
  port: number;
  ca: string;
  cert: string;
  key: string;
}

/** Undefined while no API server answers. */
export type Kube = (
  method: string,
  path: string,
  body?: unknown,
) => Promise<{ status: number; body: ReturnType<typeof JSON.parse> } | undefined>;

/** Azure and the workload clusters, as the management cluster's controllers reach them. */
export interface CapzCloud {
  arm: CapzArm;
  now(): number;
  connect(admin: Admin): Kube;
}

export function cloudOf(world: World): CapzCloud {
  const user = { name: "kubernetes-admin", groups: ["system:masters"] };
  const connect =
    ({ host, port }: Admin): Kube =>
    async (method, path, sent) => {
      const asked = { method, path, headers: headersFor(method), user, body: JSON.stringify(sent) };
      const reply = world.clusters.connect(host, port)?.serve(asked);
      return reply && JSON.parse(JSON.stringify(reply));
    };
  return { arm: armOf(world), now: () => world.clock.now(), connect };
}

/** A running stack. `addressMap` is in its kubeconfig, in the extension `slipway.dev/simulator`. */
export function servedCloud(endpoints: Endpoints, addressMap: string): CapzCloud {
  const connect =
    ({ host, port, ...tls }: Admin): Kube =>
    async (method, path, sent) => {
      const lookup = new Request(`${addressMap}?host=${host}&port=${port}`);
      const { to, serverName: servername } = await (await send(lookup, endpoints.ca)).json();
      if (!to) return undefined;
      const options = { ...tls, method, headers: headersFor(method), servername, agent: false };
      const reply = await new Promise<IncomingMessage | undefined>((resolve) => {
        request(`https://${to}${path}`, options, resolve)
          .on("error", () => resolve(undefined))
          .end(JSON.stringify(sent));
      });
      return reply && { status: reply.statusCode!, body: await json(reply) };
    };
  return { arm: servedArm(endpoints), now: () => Date.now(), connect };
}

export async function succeed(kube: Kube, method: string, path: string, sent?: unknown) {
  const reply = await kube(method, path, sent);
  if (reply && reply.status < 300) return reply.body;
  throw new Error(`${method} ${path}: ${reply?.body.message ?? "no API server answers"}`);
}

function headersFor(method: string) {
  const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
  return { "content-type": type };
}
