import { setTimeout as sleep } from "node:timers/promises";
import { kubeconfigPath, readKubeconfig } from "../client/kubeconfig.ts";
import { httpsTransport, isNotFound, isTransient, type Transport } from "../client/transport.ts";
import { CliError, messageOf } from "../errors.ts";

const ATTEMPTS = 4;
const FIRST_PAUSE = 500;
const NOT_SERVED = "nothing is served at";

export interface Server {
  send: Transport;
  /** In milliseconds. */
  sleep(duration: number): Promise<unknown>;
}

export async function connectServer(kubeconfig: string | undefined): Promise<Server> {
  return { send: httpsTransport(await readKubeconfig(kubeconfigPath(kubeconfig))), sleep };
}

/** For a request on a path that the earlier releases lack, and answer with 404. */
export function requireRoute<T>(request: Promise<T>, purpose: string): Promise<T> {
  return request.catch((error: unknown) => {
    if (!isNotFound(error) || !messageOf(error).includes(NOT_SERVED)) throw error;
    throw new CliError(`the server is of a release that cannot ${purpose}; upgrade it`);
  });
}

/** An export is hundreds of requests, each safe to repeat, so one failure need not end it. */
export async function ask<T>(
  server: Server,
  method: string,
  path: string,
  body?: object,
): Promise<T> {
  for (let attempt = 1; ; attempt += 1) {
    try {
      return (await server.send(method, path, body)).body as T;
    } catch (error) {
      if (!isTransient(error) || attempt === ATTEMPTS) throw error;
      await server.sleep(FIRST_PAUSE * 2 ** (attempt - 1));
    }
  }
}
