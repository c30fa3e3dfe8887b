import { z } from "zod";
import { isObserveOnly, OBSERVE_ONLY } from "../../shared/model/annotations.ts";
import { PROGRESS } from "../../shared/model/import/marks.ts";
import type { JsonObject } from "../../shared/model/json/merge-patch.ts";
import { parseObject } from "../../shared/model/json/parse-object.ts";
import type { Manifest, StoredObject } from "../../shared/model/object.ts";
import { isNotFound } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import { isConflict, type Api } from "./api.ts";
import { nameOf } from "./names.ts";
import type { Holder } from "./hold.ts";

const MOST_CONFLICTS = 20;

/** On the Cluster in Slipway. This is a stored format. */
const record = z.object({
  version: z.literal(1),
  /** observed → taking-over → taken-over → stopping → handing-back → observed */
  step: z.enum(["observed", "taking-over", "taken-over", "stopping", "handing-back"]),
  turn: z.int(),
});

type Progress = z.infer<typeof record>;
export type Step = Progress["step"];

/** A Cluster that is not observe-only is active, whatever has become of its record. */
export function stepOf(copy: Manifest): Step {
  return isObserveOnly(copy) ? progressOf(copy).step : "taken-over";
}

/** From here on the source's objects are out of date, and must never be copied again. */
export function hasBeenActive(copy: Manifest): boolean {
  return ["taken-over", "stopping"].includes(stepOf(copy));
}

function progressOf(copy: Manifest): Progress {
  const text = copy.metadata.annotations?.[PROGRESS];
  if (text === undefined) return { version: 1, step: "observed", turn: 0 };
  const { data } = record.safeParse(parseObject(text));
  if (data) return data;
  throw new CliError(
    `${nameOf(copy)} has a ${PROGRESS} that this release cannot read; use a newer one`,
  );
}

/**
 * One command's right to move one cluster. A command takes the next turn on the Cluster in Slipway,
 * and so ends that of any command before it, dead or alive. That is safe because of three rules:
 *
 * - A command reads objects, then confirms its turn, and only then writes them.
 * - Each write applies only to the version that was read.
 * - A command that stops a side writes its turn on every object there, even one that is stopped.
 *
 * So a write of an earlier command either lands first and is put right, or meets a conflict.
 */
export class Turn {
  private constructor(
    private readonly slipway: Api,
    private copy: StoredObject,
  ) {}

  /** For a command that only refreshes copies. It ends nobody's turn, and any new turn ends it. */
  static follow(slipway: Api, copy: StoredObject): Turn {
    return new Turn(slipway, copy);
  }

  static async take(slipway: Api, copy: StoredObject, step: Step): Promise<Turn> {
    const turn = new Turn(slipway, copy);
    await turn.record({ version: 1, step, turn: progressOf(copy).turn + 1 });
    return turn;
  }

  get holder(): Holder {
    const { turn } = progressOf(this.copy);
    return { copy: this.copy.metadata.uid, server: this.slipway.server, turn };
  }

  advance(step: Step): Promise<void> {
    return this.record({ ...progressOf(this.copy), step });
  }

  /** Throws unless it is still this command's turn. */
  async confirm(): Promise<void> {
    const [was, now] = [this.copy, await this.slipway.reread(this.copy)];
    const mark = (copy: StoredObject): string =>
      JSON.stringify([copy.metadata.uid, stepOf(copy), progressOf(copy).turn]);
    if (now && mark(now) === mark(was)) this.copy = now;
    else
      throw new CliError(
        `another command has begun to move or delete ${nameOf(was)}, so this one stops`,
      );
  }

  /** Patches an object on either side, which was read before the turn was last confirmed. */
  edit(
    api: Api,
    object: StoredObject,
    patchFor: (live: StoredObject) => JsonObject | undefined,
  ): Promise<StoredObject | undefined> {
    return this.attempt(api, object, async (live) => {
      const patch = patchFor(live);
      return patch ? api.patch(live, patch) : live;
    });
  }

  /** As `edit`, for any conditional write. Undefined if the object has gone. */
  async attempt<T>(
    api: Api,
    object: StoredObject,
    write: (live: StoredObject) => Promise<T>,
  ): Promise<T | undefined> {
    let live: StoredObject | undefined = object;
    for (let conflicts = 0; live?.metadata.uid === object.metadata.uid; conflicts += 1) {
      try {
        return await write(live);
      } catch (error) {
        if (!(isConflict(error) || isNotFound(error)) || conflicts === MOST_CONFLICTS) throw error;
      }
      live = await api.reread(object);
      await this.confirm();
    }
    return undefined;
  }

  /** One write records the step and starts or stops Slipway, so the two cannot disagree. */
  private async record(progress: Progress): Promise<void> {
    const staysAsItIs = progress.step === "taken-over" && stepOf(this.copy) === "taken-over";
    const observes = progress.step === "taken-over" ? null : "true";
    const annotations = {
      [PROGRESS]: JSON.stringify(progress),
      ...(!staysAsItIs && { [OBSERVE_ONLY]: observes }),
    };
    const written = await this.edit(this.slipway, this.copy, () => ({ metadata: { annotations } }));
    if (written) this.copy = written;
    else await this.confirm();
  }
}
