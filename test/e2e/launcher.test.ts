import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { dataFolder, until } from "../support/local-stack.ts";

it.each(["SIGTERM", "SIGKILL"] as const)(
  "`npx slipway serve` stops when npx gets %s",
  async (signal) => {
    const data = dataFolder();
    const args = ["--offline", "slipway", "serve", "--port", "0", "--workers", "1", "--data", data];
    const npx = spawn("npx", args, { stdio: ["ignore", "pipe", "inherit"] });
    const endpoints = join(data, "endpoints.json");
    await until(() => existsSync(endpoints));

    npx.kill(signal);
    // The pipe closes only when the last process that inherited it has ended.
    await once(npx.stdout.resume(), "close");

    expect(existsSync(endpoints)).toBe(false);
  },
);
