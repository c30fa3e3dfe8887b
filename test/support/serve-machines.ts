import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { launch } from "../cli/slipway.ts";
import type { AtEnd } from "./local-stack.ts";
import { clientsFor } from "./stack-clients.ts";

/** Runs `slipway serve --machines` in a folder, until it is stopped or the test ends. */
export async function serveMachines(cwd: string, speed: number, atEnd: AtEnd = onTestFinished) {
  const flags = ["--machines", "--port=0", `--speed=${speed}`, "--workers=1"];
  const server = launch(["serve", ...flags], { cwd });
  const stop = async (signal?: NodeJS.Signals) => {
    server.child.kill(signal);
    await server.ended;
  };
  atEnd(() => stop());
  await server.printed("Slipway is ready.");
  const endpoints = JSON.parse(readFileSync(join(cwd, ".slipway/endpoints.json"), "utf8"));
  return { api: clientsFor(endpoints).api, endpoints, stop };
}
