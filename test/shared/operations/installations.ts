import { join } from "node:path";
import { openExport } from "../../../cli/backup/export-file.ts";
import { exportTo } from "../../../cli/backup/export.ts";
import { restoreFrom } from "../../../cli/backup/restore.ts";
import { ask, type Server } from "../../../cli/backup/server.ts";
import { ApiError } from "../../../cli/client/transport.ts";
import { dataFolder } from "../../support/local-stack.ts";
import { azureCluster, identity, secret } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

export const passphrase = "correct horse battery staple";
export const OTHER_KEY = { SLIPWAY_ENCRYPTION_KEY: Buffer.alloc(32, 9).toString("base64") };

export const DEMO = azureCluster();

export function configMap(name: string, text = "x") {
  const metadata = { name, namespace: "default" };
  return { apiVersion: "v1", kind: "ConfigMap", metadata, data: { text } };
}

export async function withNetwork() {
  const world = new World();
  const signIn = identity({ type: "ServicePrincipal", clientSecret: { name: "credentials" } });
  await world.api.apply(secret("hunter2-hunter2"), signIn, DEMO);
  await world.settle();
  return world;
}

export function serverOf(world: World): Server {
  return {
    sleep: (duration) => world.pass(duration),
    async send(method, path, sent) {
      const { status, body } = await world.api.request(method, path, sent);
      if (status >= 300) throw new ApiError(status, body.message);
      return { body, warnings: [] };
    },
  };
}

/** Empty, with another key, and reaching the same Azure and clusters. Its time moves both. */
export function successorOf(world: World) {
  const next = Object.assign(new World(), { azure: world.azure, hosts: world.hosts });
  const advance = next.clock.advance.bind(next.clock);
  advance(world.clock.now() - next.clock.now());
  next.clock.advance = (duration) => {
    world.clock.advance(duration);
    advance(duration);
  };
  next.restartWith(OTHER_KEY);
  return next;
}

export async function suspend(world: World) {
  const { wait } = await ask<{ wait: number }>(serverOf(world), "POST", "/suspend");
  await world.pass(wait);
}

export function resume(world: World) {
  return ask(serverOf(world), "POST", "/resume");
}

export async function exported(world: World, options: object = {}) {
  const path = join(dataFolder(), "slipway.jsonl");
  return { path, ...(await exportTo(serverOf(world), path, { passphrase, ...options })) };
}

export async function restore(world: World, path: string, startOver = false) {
  const file = await openExport(path, passphrase);
  await restoreFrom(serverOf(world), file, { startOver, note() {} });
}

/** Every row that an export would hold. */
export async function rowsOf(world: World) {
  const rows = [];
  for (let query = ""; ;) {
    const { body } = await world.api.request("GET", `/export${query}`);
    rows.push(...body.rows);
    if (!body.next) return rows;
    query = `?continue=${encodeURIComponent(body.next)}`;
  }
}

/** Suspends, exports and restores. The successor is yet to be resumed. */
export async function moved(world: World) {
  await suspend(world);
  const { path } = await exported(world);
  const next = successorOf(world);
  await restore(next, path);
  return next;
}
