import { TableClient } from "@azure/data-tables";
import { expect, onTestFinished, test } from "vitest";
import { startTables } from "../../../../infra/local/tables/azurite.ts";
import { TABLE_NAMES } from "../../../../shared/store/table-names.ts";
import { scratchFolder } from "../scratch.ts";

const open = (connectionString: string, table: string) =>
  TableClient.fromConnectionString(connectionString, table, { allowInsecureConnection: true });

test("every table exists, keeps its rows across a restart, and needs the current key", async () => {
  const dataDir = scratchFolder();
  const first = await startTables({ dataDir });
  onTestFinished(() => first.stop());
  for (const table of Object.values(TABLE_NAMES)) {
    await open(first.connectionString, table).createEntity({
      partitionKey: "p",
      rowKey: "r",
      table,
    });
  }
  await first.stop();

  const second = await startTables({ dataDir });
  onTestFinished(() => second.stop());
  for (const table of Object.values(TABLE_NAMES)) {
    expect(await open(second.connectionString, table).getEntity("p", "r")).toMatchObject({ table });
  }

  const [oldKey = ""] = /AccountKey=[^;]+/.exec(first.connectionString) ?? [];
  const stale = second.connectionString.replace(/AccountKey=[^;]+/, oldKey);
  await expect(open(stale, TABLE_NAMES.objects).getEntity("p", "r")).rejects.toMatchObject({
    statusCode: 403,
  });
});
