import type { ObjectKey } from "../../model/object.ts";
import { HOUR } from "../../runtime/clock.ts";
import { retryOnConflict } from "../../store/errors.ts";
import type { CommandRow } from "../../store/rows.ts";
import type { Write } from "../../store/table.ts";
import type { Environment } from "../environment.ts";

/** Longer than a broker holds on to a message that it will deliver again. */
const RETENTION = 7 * 24 * HOUR;

/** Where the broker put a command in its queue. */
export type Place = Pick<CommandRow, "sequence" | "enqueuedAt"> & { lane?: string | undefined };

/** The command was carried out before, or a newer one for its object was. */
export class StaleCommandError extends Error {
  override readonly name = "StaleCommandError";

  constructor(readonly isRepeat: boolean) {
    super(isRepeat ? "the command was already carried out" : "a newer command was carried out");
  }
}

/**
 * Runs a command unless it is stale. The command must put what `record` returns into the same
 * transaction as its change; if it changes nothing, its position in the queue is recorded here.
 */
export function inOrder<T>(
  environment: Environment,
  { key, place: { lane, ...place } }: { key: ObjectKey; place: Place },
  command: (record: () => Promise<Write>) => Promise<{ result: T; recorded: boolean }>,
): Promise<T> {
  const { store, clock } = environment;
  const commands = store.commands(lane);
  const record = async (): Promise<Write> => {
    const latest = await commands.read(key);
    if (latest && !isAfter(place, latest.value)) {
      throw new StaleCommandError(place.sequence === latest.value.sequence);
    }
    return commands.write({ ...place, dueAt: clock.now() + RETENTION }, latest);
  };
  return retryOnConflict(async () => {
    // Read first: if another command is stored meanwhile, this write conflicts and the command is retried.
    const ifUnchanged = await record();
    const { result, recorded } = await command(record);
    if (!recorded) await store.commit(key, [ifUnchanged]);
    return result;
  });
}

export async function forgetCommands(
  { store, clock }: Environment,
  key: ObjectKey,
  lane: string,
): Promise<void> {
  const commands = store.commands(lane);
  const latest = await commands.read(key);
  if (latest && (latest.value.dueAt ?? 0) <= clock.now()) await commands.delete(key, latest);
}

/** The time decides too, because a queue that is made again starts its numbers again. */
function isAfter(place: Place, other: Place): boolean {
  return place.sequence > other.sequence || place.enqueuedAt > other.enqueuedAt;
}
