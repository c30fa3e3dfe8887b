import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openExport } from "../../cli/backup/export-file.ts";
import { restoreFrom } from "../../cli/backup/restore.ts";
import { FileJournal } from "../../infra/local/arm/state/journal.ts";
import { Journal as BusJournal } from "../../infra/local/broker/journal.ts";
import { decode } from "../../infra/local/broker/message.ts";
import { MINUTE } from "../../shared/runtime/clock.ts";
import { TABLE_NAMES } from "../../shared/store/table-names.ts";
import { resume, serverOf } from "../shared/operations/installations.ts";
import { scriptedPrometheus } from "../shared/jobs/rollout/analysis/prometheus.ts";
import { Workload } from "../shared/jobs/rollout/workload.ts";
import { KUBE_HOST } from "../support/kubeconfig.ts";
import { World } from "../support/world.ts";
import { PASSPHRASE, readFixture, REPLICAS, unpack } from "./fixture.ts";

/** Two resyncs, and more than the slowest operation and the analysis take. */
export const LONG_ENOUGH = 21 * MINUTE;

/** Today's code in a World, with the Azure and the workload cluster that a release left. */
export class Upgrade {
  readonly recording;
  readonly world;
  readonly workload;
  readonly prometheus;

  private constructor(
    private readonly fixture: string,
    settings: Record<string, string>,
    downtime: number,
  ) {
    this.recording = JSON.parse(readFixture(fixture, "recording"));
    const { recordedAt, hosts, workload } = this.recording;
    const changes = this.withFile("azure", (path) => new FileJournal(path).read());
    const journal = { read: () => changes, compact() {}, append() {}, close() {} };
    this.world = new World(settings, { now: recordedAt + downtime, journal });

    this.prometheus = scriptedPrometheus(this.world, 1, hosts.prometheus);
    this.workload = new Workload(this.world, REPLICAS);
    this.world.hosts.set(hosts.kube, this.world.hosts.get(KUBE_HOST)!);
    // The recorded pods are running already.
    const { startUp } = this.workload;
    this.workload.startUp = 0;
    for (const [plural, objects] of Object.entries<object[]>(workload)) {
      for (const object of objects) this.workload.put(plural, object);
    }
    this.workload.startUp = startUp;
  }

  /** The folder's rows and messages as they are, under its key. No time has passed in it yet. */
  static async ofDataFolder(fixture: string, downtime = 0) {
    const { secrets, ports } = JSON.parse(readFixture(fixture, "stack"));
    const settings = {
      SLIPWAY_ENCRYPTION_KEY: secrets.encryptionKey,
      SLIPWAY_ARM_ENDPOINT: `https://127.0.0.1:${ports.arm}`,
    };
    const upgrade = new Upgrade(fixture, settings, downtime);
    await upgrade.loadRows();
    upgrade.loadMessages();
    return upgrade;
  }

  /** A new installation, with another key and no messages, where stored operations' URLs lead nowhere. */
  static async ofExport(fixture: string, downtime = 0) {
    const upgrade = new Upgrade(fixture, {}, downtime);
    const folder = mkdtempSync(join(tmpdir(), "slipway-fixture-"));
    try {
      const file = await openExport(unpack(fixture, "export", folder), PASSPHRASE);
      await restoreFrom(serverOf(upgrade.world), file, { note() {} });
    } finally {
      rmSync(folder, { recursive: true });
    }
    await resume(upgrade.world);
    return upgrade;
  }

  /** As the release served it. */
  recorded(kind: string, name: string) {
    return this.recording.objects.find((each) => each.kind === kind && each.metadata.name === name);
  }

  /** The writes to Azure that follow from an action, within a few minutes. */
  async writesAfter(action: () => Promise<unknown>) {
    const mark = this.world.requestsSince().length;
    await action();
    await this.world.pass(5 * MINUTE);
    return this.world.writesSince(mark);
  }

  /** From Azurite's file, where a binary property is in base64 beside its type. */
  private async loadRows() {
    const { collections } = JSON.parse(readFixture(this.fixture, "tables"));
    for (const [table, tableName] of Object.entries(TABLE_NAMES)) {
      const { data } = collections.find(({ name }) => name.endsWith(`$${tableName}`));
      for (const { PartitionKey, RowKey, properties } of data) {
        const fields = Object.entries<string>(properties)
          .filter(([name]) => !/^(PartitionKey|RowKey|Timestamp)$|odata/.test(name))
          .map(([name, value]) => {
            const isBinary = properties[`${name}@odata.type`] === "Edm.Binary";
            return [name, isBinary ? Buffer.from(value, "base64") : value];
          });
        const write = { action: "insert", row: RowKey, fields: Object.fromEntries(fields) };
        await this.world.tables[table].put(PartitionKey, write);
      }
    }
  }

  private loadMessages() {
    const journal = this.withFile("bus", (path) => new BusJournal(path));
    journal.close();
    for (const { queue, payload, sequence, failures, enqueuedAt } of journal.messages()) {
      const message = decode(payload);
      const delivery = {
        queue,
        body: JSON.parse(message.body.content.toString()),
        replyTo: message.reply_to,
        sequenceNumber: sequence,
        deliveryCount: failures + 1,
      };
      this.world.bus.deliver(delivery, enqueuedAt - this.world.clock.now());
    }
  }

  private withFile<T>(file: "azure" | "bus", read: (path: string) => T) {
    const folder = mkdtempSync(join(tmpdir(), "slipway-fixture-"));
    try {
      return read(unpack(this.fixture, file, folder));
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
}
