import fc from "fast-check";
import { expect, it } from "vitest";
import { decodeRow, encodeRow } from "../../shared/store/row-format.ts";
import type { RunRow } from "../../shared/store/rows.ts";
import type { Write } from "../../shared/store/table.ts";
import { convergence } from "./schedules.ts";

// A test that cannot fail proves nothing. These take a safeguard away, and expect it to be missed.

async function failureOf(property: ReturnType<typeof convergence>) {
  const { errorInstance } = await fc.check(property, { numRuns: 200, seed: 1, endOnFailure: true });
  return JSON.stringify(errorInstance);
}

/** The lease is both its expiry and the ETag by which its holder writes, so both go. */
function unleased<W extends Write>(write: W) {
  if (write.row !== "run" || write.action === "delete") return write;
  const { value } = decodeRow<RunRow>({ ...write, partition: "", etag: "" });
  const row = { ...value, run: value.run && { ...value.run, leasedUntil: undefined } };
  return { action: "upsert", row: "run", fields: encodeRow(row, { dueAt: row.dueAt }) } as const;
}

it("loses someone else's rule without If-Match", async () => {
  const property = convergence((_, chaos) => {
    chaos.tamper = ({ request }) => delete request?.headers["if-match"];
  });

  expect(await failureOf(property)).toContain("theirs-");
});

it("creates a resource twice without the lease", async () => {
  const property = convergence(({ world }) => {
    const table = world.tables.objects;
    const [put, commit] = [table.put.bind(table), table.commit.bind(table)];
    table.put = (partition, write) => put(partition, unleased(write));
    table.commit = (partition, writes) => commit(partition, writes.map(unleased));
  });

  expect(await failureOf(property)).toContain("creates what already exists");
});
