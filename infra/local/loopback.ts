import { once } from "node:events";
import type { AddressInfo, Server } from "node:net";
import { hasCode } from "./system-error.ts";

export const LOOPBACK = "127.0.0.1";

export class PortInUseError extends Error {
  override readonly name = "PortInUseError";
  readonly code = "EADDRINUSE";

  constructor(readonly port: number) {
    super(`port ${port} is in use: stop what is using it, or pass --port 0 to pick a free one`);
  }
}

/** Returns the port that the server got. */
export async function listenOnLoopback(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    throw hasCode(error, "EADDRINUSE") ? new PortInUseError(port) : error;
  }
  return (server.address() as AddressInfo).port;
}

/** Starts a server on the port it had before, or on any other if that one is taken. */
export async function preferringPort<T>(
  port: number | undefined,
  start: (port: number) => Promise<T>,
): Promise<T> {
  try {
    return await start(port ?? 0);
  } catch (error) {
    if (!hasCode(error, "EADDRINUSE")) throw error;
    return start(0);
  }
}
