import { Client } from "../../cli/client/client.ts";
import { ApiError } from "../../cli/client/transport.ts";
import { openProgress } from "../../cli/render/progress.ts";
import type { World } from "../support/world.ts";
import { recordingTerminal } from "./terminal.ts";

/** What one command works with, in a world where each of its requests takes two seconds. */
export function commandIn(world: World) {
  const { terminal, lines } = recordingTerminal();
  let time = Promise.resolve();
  const client = new Client(async (method, path, sent) => {
    await (time = time.then(() => world.pass(2000)));
    const { status, body } = await world.api.request(method, path, sent);
    if (status >= 300) throw new ApiError(status, body.message);
    return { body, warnings: [] };
  });
  const wait = { timeout: Infinity, interval: 0, progress: openProgress(terminal) };
  return { client, terminal, wait, lines };
}
