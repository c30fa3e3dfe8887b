import { isTransient, type Transport } from "../client/transport.ts";

const ATTEMPTS = 4;
const FIRST_PAUSE = 500;

export interface Server {
  send: Transport;
  /** In milliseconds. */
  sleep(duration: number): Promise<unknown>;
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
