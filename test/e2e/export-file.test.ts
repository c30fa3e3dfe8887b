import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, it } from "vitest";
import { openExport } from "../../cli/backup/export-file.ts";
import { exportTo } from "../../cli/backup/export.ts";
import { MINUTE } from "../../shared/runtime/clock.ts";
import { slipway } from "../cli/slipway.ts";
import {
  configMap,
  DEMO,
  exported,
  moved,
  OTHER_KEY,
  passphrase,
  restore,
  resume,
  rowsOf,
  serverOf,
  successorOf,
  suspend,
  withNetwork,
} from "../shared/operations/installations.ts";
import { collectionOf } from "../support/api-client.ts";
import { startLocalStack } from "../support/local-stack.ts";
import { secret } from "../support/manifests.ts";
import { World } from "../support/world.ts";

describe("the file", () => {
  it("is private, shows no Secret, and is refused by line once damaged", async () => {
    const { path } = await exported(await withNetwork());
    const text = readFileSync(path, "utf8");
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(text).not.toMatch(new RegExp(`hunter2|${btoa("hunter2-hunter2")}`));

    const lines = text.trimEnd().split("\n");
    const damaged: [string, string][] = [
      [lines.slice(0, 4).join("\n"), ":4: the file is cut short after this line"],
      [lines.slice(0, 4).join("\n").slice(0, -9), ":4: this line is cut short"],
      [
        lines.with(2, lines[2].replace("westeurope", "eastus")).join("\n"),
        ":3: this line has been",
      ],
      [lines.toSpliced(4, 1).join("\n"), ":5: this line has been changed, or one before it is"],
      [text + text, `:${lines.length + 1}: there is more after the end`],
      [text.replace('"format":1', '"format":2'), ":1: it has format 2, and this release reads 1"],
      ["kind: Secret\n", ":1: this is not a file from"],
      ["", " is empty"],
    ];
    for (const [content, message] of damaged) {
      writeFileSync(path, content);
      await expect(openExport(path, passphrase)).rejects.toThrow(path + message);
    }

    writeFileSync(path, `\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");
    expect(await openExport(path, passphrase)).toMatchObject({ objects: 3 });
    await expect(openExport(path, "another passphrase")).rejects.toThrow(":1: the passphrase");
  });

  it("outlives an export that fails, and is replaced only on request", async () => {
    const world = await withNetwork();
    const { path } = await exported(world);
    const text = readFileSync(path, "utf8");
    await expect(exportTo(serverOf(world), path, { passphrase })).rejects.toThrow("--force");

    world.restartWith(OTHER_KEY);
    const options = { passphrase, force: true };
    await expect(exportTo(serverOf(world), path, options)).rejects.toThrow(
      "keys do not open Secret default/credentials",
    );
    expect(readFileSync(path, "utf8")).toBe(text);
    expect(readdirSync(dirname(path))).toHaveLength(1);

    // This is the way out of a lost key.
    const { skipped } = await exportTo(serverOf(world), path, { ...options, skipUnreadable: true });
    expect(skipped).toEqual(["Secret default/credentials"]);
    await suspend(world);
    const [mark, next] = [world.azure.requests().length, successorOf(world)];
    await restore(next, path);
    await resume(next);
    await next.api.apply(secret("hunter2-hunter2"));
    await next.pass(12 * MINUTE);
    expect(await next.api.isReady(DEMO)).toBe(true);
    expect(next.writesSince(mark)).toEqual([]);
  });

  it("holds the largest objects, over many pages, some of them empty", async () => {
    const world = new World();
    const noise = () => randomBytes(700_000).toString("base64");
    for (const name of ["a", "b", "c", "d", "e"]) {
      const path = collectionOf(configMap(name));
      expect((await world.api.request("POST", path, configMap(name, noise()))).status).toBe(201);
    }
    await world.api.apply(...Array.from({ length: 110 }, (_, n) => configMap(`small-${n}`)));
    await world.settle();
    world.tables.objects.emptyPages = true;
    const next = await moved(world);
    expect(await rowsOf(next)).toEqual(await rowsOf(world));
    const { body } = await next.api.request("GET", "/export");
    expect(JSON.stringify(body).length).toBeLessThan(4 * 2 ** 20);
  });

  it("takes 10,000 objects through the real host and tables, both ways", async () => {
    const world = new World();
    for (let n = 0; n < 10_000; n += 1) await world.api.apply(configMap(`map-${n}`));
    await world.settle();
    const { path, rows } = await exported(world);
    const { kubeconfigPath } = await startLocalStack({ settings: { SLIPWAY_CALL_TIMEOUT: "5s" } });
    const env = { SLIPWAY_KUBECONFIG: kubeconfigPath, SLIPWAY_EXPORT_PASSPHRASE: passphrase };
    const options = { cwd: dirname(path), env };
    expect(await slipway(["restore", path], options)).toMatchObject({ code: 0 });
    const { stdout } = await slipway(["export", "again.jsonl"], options);
    expect(stdout).toContain(`10000 objects in ${rows} rows`);
  }, 600_000);
});
