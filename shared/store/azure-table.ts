import {
  odata,
  RestError,
  type TableClient,
  type TableEntity,
  type TransactionAction,
} from "@azure/data-tables";
import { z } from "zod";
import { SECOND, type Clock } from "../runtime/clock.ts";
import { instruments } from "../runtime/metrics.ts";
import { withTimeout } from "../runtime/timeout.ts";
import { BadContinuationError, ConflictError } from "./errors.ts";
import { failureOf, isLostCondition, isMissingRow } from "./table-failures.ts";
import type { Fields, Page, Query, Row, Table, Write } from "./table.ts";

/** Sorts after every character that an encoded key can hold. */
const AFTER_ANY_KEY = "~";

const CONNECTION_CLOSED = new Set(["ECONNRESET", "EPIPE"]);

const continuation = z.object({
  nextPartitionKey: z.string().regex(/^[!-~]{1,2048}$/),
  nextRowKey: z
    .string()
    .regex(/^[!-~]{0,2048}$/)
    .optional(),
});

export class AzureTable implements Table {
  constructor(
    private readonly client: TableClient,
    private readonly clock: Clock,
    private readonly callTimeout: number,
  ) {}

  async get(partition: string, row: string): Promise<Row | undefined> {
    try {
      const entity = await this.read((abortSignal) =>
        this.client.getEntity(partition, row, { abortSignal }),
      );
      return toRow(entity);
    } catch (error) {
      if (isMissingRow(error)) return undefined;
      throw error;
    }
  }

  async page(query: Query): Promise<Page> {
    const { limit, from, keysOnly } = query;
    if (from !== undefined) checkContinuation(from);
    const queryOptions = {
      filter: filterOf(query),
      select: keysOnly ? ["partitionKey", "rowKey"] : undefined,
    };
    const result = await this.read((abortSignal) =>
      this.client
        .listEntities({ queryOptions, abortSignal })
        .byPage({ maxPageSize: Math.min(limit, 1000), continuationToken: from })
        .next(),
    ).catch((error: unknown) => {
      // Only the service can tell whether a token of the right shape is one of its own.
      const isRefused = from !== undefined && failureOf(error).status === 400;
      throw isRefused ? new BadContinuationError() : error;
    });
    if (result.done) return { rows: [], next: undefined };
    return { rows: result.value.map(toRow), next: result.value.continuationToken };
  }

  async put(partition: string, write: Exclude<Write, { action: "delete" }>): Promise<string> {
    const entity = toEntity(partition, write);
    const { etag } = await this.conditionally(partition, (abortSignal) => {
      switch (write.action) {
        case "insert":
          return this.client.createEntity(entity, { abortSignal });
        case "replace":
          return this.client.updateEntity(entity, "Replace", { etag: write.etag, abortSignal });
        case "upsert":
          return this.client.upsertEntity(entity, "Replace", { abortSignal });
      }
    });
    if (!etag) throw new Error(`Table Storage gave no ETag for ${partition}`);
    return etag;
  }

  async commit(partition: string, writes: Write[]): Promise<void> {
    if (writes.length === 0) return;
    const actions = writes.map((write) => toAction(partition, write));
    await this.conditionally(partition, async (abortSignal) => {
      const { subResponses } = await this.client.submitTransaction(actions, { abortSignal });
      // A failed transaction is a 202 too, and the SDK throws only if it finds one line of JSON.
      const statusCode = subResponses.find(({ status }) => status >= 300)?.status;
      if (statusCode !== undefined || subResponses.length !== actions.length) {
        throw new RestError(`Table Storage did not confirm the writes to ${partition}`, {
          statusCode,
        });
      }
    });
  }

  async delete(partition: string, row: string, etag: string): Promise<void> {
    await this.conditionally(partition, (abortSignal) =>
      this.client.deleteEntity(partition, row, { etag, abortSignal }).catch((error: unknown) => {
        if (!isMissingRow(error)) throw error;
      }),
    );
  }

  private async call<T>(
    operation: "read" | "write",
    request: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const began = this.clock.now();
    try {
      return await withTimeout(this.clock, { scope: "call", limit: this.callTimeout }, request);
    } finally {
      instruments().tableDuration.record((this.clock.now() - began) / SECOND, { operation });
    }
  }

  /**
   * The service may close an idle connection just as it is reused, so a read gets a second try.
   * A write gets none: if the first had landed, the second would report a false conflict.
   */
  private read<T>(request: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return this.call("read", (signal) =>
      request(signal).catch((error: unknown) => {
        if (!CONNECTION_CLOSED.has(failureOf(error).code ?? "")) throw error;
        return request(signal);
      }),
    );
  }

  private async conditionally<T>(
    partition: string,
    request: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    try {
      return await this.call("write", request);
    } catch (error) {
      throw isLostCondition(error) ? new ConflictError(partition) : error;
    }
  }
}

function checkContinuation(token: string): void {
  try {
    continuation.parse(JSON.parse(Buffer.from(token, "base64").toString()));
  } catch {
    throw new BadContinuationError();
  }
}

function filterOf(query: Query): string | undefined {
  const { partition, partitionPrefix: prefix, row, rowRange, dueBy } = query;
  const clauses = [
    partition !== undefined && odata`PartitionKey eq ${partition}`,
    prefix && odata`PartitionKey ge ${prefix} and PartitionKey lt ${prefix + AFTER_ANY_KEY}`,
    row !== undefined && odata`RowKey eq ${row}`,
    rowRange && odata`RowKey ge ${rowRange.from} and RowKey lt ${rowRange.before}`,
    dueBy && odata`dueAt gt ${"0"} and dueAt le ${dueBy}`,
  ];
  return clauses.filter(Boolean).join(" and ") || undefined;
}

function toEntity(partitionKey: string, write: { row: string; fields?: Fields }): TableEntity {
  return { ...write.fields, partitionKey, rowKey: write.row };
}

function toAction(partition: string, write: Write): TransactionAction {
  const entity = toEntity(partition, write);
  switch (write.action) {
    case "insert":
      return ["create", entity];
    case "replace":
      return ["update", entity, "Replace", { etag: write.etag }];
    case "upsert":
      return ["upsert", entity, "Replace"];
    case "delete":
      return ["delete", entity];
  }
}

function toRow(entity: Record<string, unknown>): Row {
  const { partitionKey, rowKey, etag, timestamp: _, "odata.metadata": __, ...fields } = entity;
  return {
    partition: String(partitionKey),
    row: String(rowKey),
    etag: String(etag),
    fields: fields as Fields,
  };
}
