import type { RunRecord } from "../../../shared/model/history.ts";
import { HOUR, SECOND } from "../../../shared/runtime/clock.ts";
import { decodeRow } from "../../../shared/store/row-format.ts";
import type { JournalRow } from "../../../shared/store/rows.ts";
import type { Table } from "../../../shared/store/table.ts";
import { AZURE_LATENCY, TIMER } from "../../support/platform.ts";
import { World } from "../../support/world.ts";
import { instanceSeconds } from "../billed-time.ts";
import { journalOf } from "./original.ts";
import type { Seed } from "./seed.ts";

/** A World takes only so many steps in one wait. */
const SLICE = 10 * SECOND;

/** Seeded networks in a World with Azure's latencies, where functions scale out without limit. */
export class VirtualFleet {
  private constructor(readonly world: World) {}

  /** Slipway starts `downtime` after the seed was taken. Its timer first ticks a minute later. */
  static async start(seed: Seed, downtime = 0) {
    const platform = { latency: AZURE_LATENCY };
    const journal = journalOf(seed.azure);
    const world = new World({}, { now: seed.now + downtime, journal, platform });
    for (const name of ["objects", "index"] as const) {
      for (const { partition, row, fields } of seed[name]) {
        await world.tables[name].put(partition, { action: "insert", row, fields });
      }
    }
    return new VirtualFleet(world);
  }

  /**
   * Counts all that happens until `isOver`, which is told how many networks' latest run since then
   * has succeeded. It fails if Azure is written to.
   */
  async observe(isOver: (elapsed: number, succeeded: number) => boolean) {
    const { world } = this;
    const { platform, tables, clock } = world;
    const scanned = () => tables.objects.scanned + tables.index.scanned;
    const [began, scannedBefore] = [clock.now(), scanned()];
    const effects = { table: 0, bus: 0, arm: 0, outbound: 0 };
    const armWrites: string[] = [];
    const runs = new RecentRuns(tables.objects, began);
    world.intercept = world.interceptWarming = async (
      { target, label, writes, partition },
      proceed,
    ) => {
      effects[target] += 1;
      if (target === "arm" && writes) armWrites.push(label);
      const result = await proceed();
      if (partition && label.includes("journal")) await runs.read(partition);
      return result;
    };
    platform.resetCounts();
    while (!isOver(clock.now() - began, runs.summary().succeeded)) {
      if (clock.now() - began > HOUR) throw new Error("some networks' runs never succeeded");
      await world.pass(SLICE);
      world.logs.length = 0;
    }
    if (armWrites.length > 0) throw new Error(`a run wrote to Azure: ${armWrites[0]}`);

    const ticks = platform.calls.filter(({ name }) => name === TIMER);
    return {
      ...runs.summary(),
      peak: platform.peakBusOperations,
      messages: effects.bus,
      tableOperations: effects.table,
      armRequests: effects.arm,
      rowsScanned: scanned() - scannedBefore,
      billedSeconds: instanceSeconds(platform.calls),
      longestTick: Math.max(...ticks.map(({ startedAt, endedAt }) => endedAt - startedAt)),
    };
  }
}

/** The runs that have ended since a time, from the objects' own journals. */
class RecentRuns {
  private readonly byObject = new Map<string, RunRecord[]>();

  constructor(
    private readonly table: Table,
    private readonly since: number,
  ) {}

  async read(partition: string) {
    const { runs } = decodeRow<JournalRow>((await this.table.get(partition, "journal"))!).value;
    const recent = runs.filter(({ finishedAt }) => Date.parse(finishedAt) > this.since);
    this.byObject.set(partition, recent);
  }

  summary() {
    const newestFirst = [...this.byObject.values()];
    const runs = newestFirst.flat();
    return {
      succeeded: newestFirst.filter(([latest]) => latest?.outcome === "Succeeded").length,
      runs: runs.length,
      failed: runs.filter(({ outcome }) => outcome === "Failed" || outcome === "TimedOut").length,
    };
  }
}
