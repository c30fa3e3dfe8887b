import { conditionsOf } from "../../shared/model/condition.ts";
import type { StoredObject } from "../../shared/model/object.ts";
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

/** Every row but those of the installation and of its credentials. */
export function leftoverRows(world: World) {
  return Object.values(world.tables)
    .flatMap((table) => table.rows())
    .map(({ partition, row }) => `${partition} ${row}`)
    .filter(
      (key) =>
        !/^(AzureClusterIdentity!|Secret!\S*aso-credential\S* |types |throttles!|due progress)/.test(
          key,
        ),
    );
}
