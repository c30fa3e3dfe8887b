import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { TableClient } from "@azure/data-tables";
import { expect, onTestFinished, test } from "vitest";
import type { Endpoints } from "../../../infra/local/stack.ts";
import { objectsTable } from "./fixture-stack.ts";
import { EVENTUALLY, scratchFolder } from "./scratch.ts";

const SERVE = fileURLToPath(new URL("fixture-serve.ts", import.meta.url));

/** Starts a stack as a shell would: as the leader of a process group. */
async function serve(dataDir: string) {
  const parent = spawn(process.execPath, ["--import", "tsx", SERVE, dataDir], {
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(parent, "exit");
  onTestFinished(async () => {
    parent.kill("SIGTERM");
    await exited;
  });
  const [line] = await Promise.race([once(createInterface(parent.stdout), "line"), exited]);
  const { endpoints, workers }: { endpoints: Endpoints; workers: number[] } = JSON.parse(line);
  const tables = Number(readFileSync(join(dataDir, "state", "tables", "lock.pid"), "utf8"));
  return {
    pid: parent.pid!,
    children: [tables, ...workers],
    table: await objectsTable(endpoints),
    exited,
  };
}

type Serving = Awaited<ReturnType<typeof serve>>;

const ENDINGS: Record<string, (serving: Serving) => void> = {
  "Ctrl-C": ({ pid }) => process.kill(-pid, "SIGINT"),
  "SIGTERM to every process": ({ pid, children }) => {
    for (const each of [...children, pid]) process.kill(each, "SIGTERM");
  },
  "kill -9": ({ pid }) => process.kill(pid, "SIGKILL"),
  "kill -9 of the group": ({ pid }) => process.kill(-pid, "SIGKILL"),
};

/** An orphan that has exited stays listed as a zombie until the system reaps it. */
function isRunning(pid: number): boolean {
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], {
    encoding: "utf8",
  });
  if (error) throw error;
  return /^[^Z]/.test(stdout.trim());
}

async function writeUntilRefused(table: TableClient, partitionKey: string, acknowledged: string[]) {
  try {
    for (let row = 0; ; row++) {
      await table.createEntity({ partitionKey, rowKey: String(row) });
      acknowledged.push(`${partitionKey}/${row}`);
    }
  } catch {
    // The stack has gone, which is what the test is waiting for.
  }
}

async function rowsOf(table: TableClient): Promise<string[]> {
  const rows: string[] = [];
  for await (const { partitionKey, rowKey } of table.listEntities())
    rows.push(`${partitionKey}/${rowKey}`);
  return rows;
}

test("however a stack ends, no process stays and the next start has every write", async () => {
  const dataDir = scratchFolder();
  const acknowledged: string[] = [];
  let serving = await serve(dataDir);

  for (const [ending, end] of Object.entries(ENDINGS)) {
    const enough = acknowledged.length + 20;
    const writing = writeUntilRefused(serving.table, ending, acknowledged);
    await expect.poll(() => acknowledged.length, EVENTUALLY).toBeGreaterThan(enough);

    const ended = serving;
    end(ended);
    const [code] = await ended.exited;
    expect(code, ending).toBe(ending.startsWith("kill -9") ? null : 0);

    serving = await serve(dataDir);
    await writing;
    expect(await rowsOf(serving.table), ending).toEqual(expect.arrayContaining(acknowledged));
    await expect.poll(() => ended.children.filter(isRunning), EVENTUALLY).toEqual([]);
  }
}, 180_000);
