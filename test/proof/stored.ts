import { conditionsOf } from "../../shared/model/condition.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { HOUR } from "../../shared/runtime/clock.ts";
import { decodeRow } from "../../shared/store/row-format.ts";
import type { World } from "../support/world.ts";

// Straight from the tables, where no fault or crash can get in the way.

/** All but the Secrets. */
export function storedObjects(world: World, prefix = "") {
  return world.tables.objects
    .rows()
    .filter(({ partition, row }) => partition.startsWith(prefix) && row === "object")
    .filter(({ fields }) => !fields["keyId"])
    .map((row) => decodeRow<StoredObject>(row).value);
}

export function describeReadiness(world: World) {
  return storedObjects(world).flatMap((object) =>
    conditionsOf(object)
      .filter(({ type }) => type === "Ready")
      .map(({ reason, message }) => `${object.kind} ${object.metadata.name}: ${reason} ${message}`),
  );
}

const KEPT =
  /^(AzureClusterIdentity!|Secret!\S*aso-credential\S* |types |throttles!|due progress|installation warm-ups)/;

/**
 * Every row but those of the installation and of its credentials. The timer drops a deleted
 * object's due entry when its resync would have come, which most proofs put off for years.
 */
export function leftoverRows(world: World) {
  const isPutOff = (key: string) =>
    Number(/^due routine!(\d+)/.exec(key)?.[1]) > world.clock.now() + 24 * HOUR;
  return Object.values(world.tables)
    .flatMap((table) => table.rows())
    .map(({ partition, row }) => `${partition} ${row}`)
    .filter((key) => !KEPT.test(key) && !isPutOff(key));
}
