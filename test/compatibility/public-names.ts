import { execFile } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import type { Command } from "commander";
import { UNUSED_CONNECTIONS } from "../support/connections.ts";

/** The names that users' scripts, settings and deployments rely on, in a built checkout. */
export async function publicNames(root: string) {
  const load = (path: string) => import(pathToFileURL(join(root, path)).href);
  const { QUEUES } = await load("shared/app.ts");
  const { SETTING_NAMES } = await load("shared/runtime/settings.ts");
  const { createProgram } = await load("cli/program.ts");
  return {
    queues: QUEUES.toSorted(),
    functions: (await functionsOf(root)).sort(),
    settings: SETTING_NAMES.toSorted(),
    commands: usagesOf(createProgram({})).sort(),
  };
}

/** Such as `slipway get`, `slipway get -o` and `slipway get --output json`. */
function usagesOf(command: Command, parent = ""): string[] {
  return [command.name(), ...command.aliases()].flatMap((name) => {
    const words = `${parent}${name}`;
    const flags = command.options.flatMap(({ short, long, argChoices = [] }) => [
      short,
      long,
      ...argChoices.map((choice) => `${long} ${choice}`),
    ]);
    return [
      words,
      ...flags.filter(Boolean).map((flag) => `${words} ${flag}`),
      ...command.commands.flatMap((child) => usagesOf(child, `${words} `)),
    ];
  });
}

async function functionsOf(root: string): Promise<string[]> {
  const args = [
    "--import",
    "tsx",
    "test/e2e/deploy/list-functions.ts",
    join(root, "dist/app/index.js"),
  ];
  const env = {
    ...UNUSED_CONNECTIONS,
    // The bundle makes a real table client, which wants an account. It sends nothing.
    SLIPWAY_TABLES: `DefaultEndpointsProtocol=http;AccountName=unused;AccountKey=unused;${UNUSED_CONNECTIONS.SLIPWAY_TABLES}`,
    SLIPWAY_API_TOKEN: "a-token-for-the-tests",
    SLIPWAY_ENCRYPTION_KEY: Buffer.alloc(32).toString("base64"),
  };
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: root, env });
  return JSON.parse(stdout.split("\n").at(-1)!).map(({ name }) => name);
}
