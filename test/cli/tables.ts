import { apiVersionOf } from "../../shared/model/kind.ts";
import type { World } from "../support/world.ts";
import { kindNamed } from "./objects.ts";

/** The rows that `kubectl get` prints without `-o wide`, each by its columns' names. */
export async function tableOf(world: World, name: string) {
  const kind = kindNamed(name);
  const { columnDefinitions, rows } = await world.api.table(
    `/apis/${apiVersionOf(kind)}/${kind.plural}`,
  );
  return rows.map(({ cells }) =>
    Object.fromEntries(
      columnDefinitions.flatMap((column, at) =>
        column.priority ? [] : [[column.name, cells[at]]],
      ),
    ),
  );
}
