import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { loadDrafts } from "../../cli/apply/load.ts";
import { printResults } from "../../cli/apply/results.ts";
import { review } from "../../cli/apply/review.ts";
import { store } from "../../cli/apply/store.ts";
import { waitUntilReady } from "../../cli/apply/wait.ts";
import { Client } from "../../cli/client/client.ts";
import { ApiError, type Transport } from "../../cli/client/transport.ts";
import { openProgress } from "../../cli/render/progress.ts";
import { createMissingIdentities } from "../../cli/simulator/identities.ts";
import { dataFolder } from "../support/local-stack.ts";
import type { World } from "../support/world.ts";
import { recordingTerminal } from "./terminal.ts";

/** One command, in a world where each of its requests takes `pace` milliseconds. */
export function machineCommand(world: World, pace = 5000) {
  const { terminal, lines } = recordingTerminal();
  let time = Promise.resolve();
  const client = new Client(async (method, path, sent) => {
    await (time = time.then(() => world.pass(method === "GET" ? pace : 0)));
    const { status, body } = await world.api.request(method, path, sent);
    if (status >= 300) throw new ApiError(status, body.message, body.details?.causes);
    return { body, warnings: [] };
  });
  const wait = { timeout: Infinity, interval: 0, progress: openProgress(terminal) };
  return { client, terminal, wait, lines, output: () => lines.join("\n") };
}

export function fileOf(objects: object[]): string {
  const path = join(dataFolder(), "cluster.yaml");
  const texts = objects.map((each) =>
    stringify(each, { version: "1.1", aliasDuplicateObjects: false }),
  );
  writeFileSync(path, texts.join("---\n"));
  return path;
}

/** As `slipway apply --wait`. Resolves with all that it printed. */
export async function applyAndWait(
  world: World,
  filename: string[],
  { envFile = [] as string[], createIdentities = true } = {},
) {
  const { client, terminal, wait, output } = machineCommand(world);
  const writes = await review(client, await loadDrafts({ filename, envFile }, terminal), terminal);
  if (createIdentities) await createMissingIdentities(simulatorOf(world), client, writes, terminal);
  const objects = await waitUntilReady(client, await store(client, writes, terminal), wait);
  await printResults(client, objects, terminal);
  return output();
}

function simulatorOf({ azure }: World): Transport {
  return async (method, url, sent) => {
    const headers = {
      authorization: `Bearer ${azure.issueToken("operator")}`,
      "content-type": "application/json",
    };
    const { status, body } = await azure.handle({
      method,
      url,
      headers,
      body: JSON.stringify(sent) ?? "",
    });
    if (status >= 300) throw new ApiError(status, body);
    return { body, warnings: [] };
  };
}
