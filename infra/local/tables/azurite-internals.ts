// Azurite has no public API. These are the parts of its pinned version that the local stack uses.
import type { Server } from "node:http";

export interface RowKeys {
  PartitionKey: string;
  RowKey: string;
}

/** A LokiJS collection. Azurite keeps one per table, and two of its own whose names start with $. */
export interface Collection {
  name: string;
  data: RowKeys[];
  binaryIndices: object;
  findOne(keys: RowKeys): RowKeys | null;
  on(event: "insert" | "update" | "delete", listener: (row: RowKeys) => void): void;
}

export interface Database {
  collections: Collection[];
  serializeReplacer: (key: string, value: unknown) => unknown;
  /** What this returns is handed to the adapter. */
  serialize(): string[];
  persistenceAdapter: {
    saveDatabase(path: string, parts: string[], done: (error?: unknown) => void): void;
  };
}

export interface MetadataStore {
  db: Database;
  saveDBState(): Promise<void>;
  decodeContinuationHeader(header: string | undefined): string | undefined;
  getEntityCollection: (account: string, table: string, context: object) => Collection;
  queryTableEntities: (
    context: object,
    account: string,
    table: string,
    options: { filter?: string; top?: number },
    nextPartitionKey?: string,
    nextRowKey?: string,
  ) => Promise<[RowKeys[], string | undefined, string | undefined]>;
}

export interface FilterNode {
  name: string;
  left?: FilterNode;
  right?: FilterNode;
  identifier?: string;
  value?: unknown;
}

interface AzuriteServer {
  httpServer: Server;
  metadataStore: MetadataStore;
  start(): Promise<void>;
  close(): Promise<void>;
}

export interface AzuriteModules {
  telemetry(): { AzuriteTelemetryClient: { enableTelemetry: boolean } };
  queryParser(): { default: (filter: string) => FilterNode };
  server(): { default: new (configuration: object) => AzuriteServer };
  configuration(): {
    default: new (
      host: string,
      port: number,
      keepAliveSeconds: number,
      databasePath: string,
      debugLog: boolean,
      accessLog: boolean,
    ) => object;
  };
}
