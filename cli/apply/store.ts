import { isDeepStrictEqual } from "node:util";
import type { StoredObject } from "../../shared/objects/object.ts";
import type { Address, Client } from "../client/client.ts";
import { CliError } from "../errors.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import { labelOf } from "./drafts.ts";
import { send, type Write } from "./review.ts";
import { explainMarking } from "./standalone.ts";

export interface Applied {
  address: Address;
  object: StoredObject;
  outcome: "created" | "configured" | "unchanged";
  warnings: string[];
}

const MOST_NAMED = 6;

/** Makes the writes in order, and says what came of each. */
export async function store(
  client: Client,
  writes: Write[],
  terminal: Terminal,
): Promise<Applied[]> {
  const applied: Applied[] = [];
  for (const write of writes) {
    const { address, live, marking } = write;
    const { object, warnings } = await send(client, write).catch((error: unknown) => {
      if (!(error instanceof CliError)) throw error;
      const progress = `${applied.length} of ${writes.length} objects were applied`;
      throw new CliError(`${labelOf(address)}: ${error.message} (${progress}; repeating is safe)`);
    });
    const outcome = outcomeOf(live, object);
    applied.push({ address, object, outcome, warnings });
    terminal.print([`${printable(labelOf(address))} ${outcome}`]);
    if (marking && outcome !== "unchanged") terminal.note(explainMarking(marking));
  }
  for (const warning of groupWarnings(applied)) terminal.warn(warning);
  return applied;
}

/** One line for each distinct warning, with the objects that it is about. */
export function groupWarnings(applied: Pick<Applied, "address" | "warnings">[]): string[] {
  const groups = new Map<string, string[]>();
  for (const { address, warnings } of applied) {
    for (const text of warnings) {
      // "MachineDeployment is stored only" is the same warning as that of any other kind.
      const warning = text.replace(`${address.kind.kind} is stored only`, "stored only");
      groups.set(warning, [...(groups.get(warning) ?? []), labelOf(address)]);
    }
  }
  return [...groups].map(([warning, labels]) => {
    if (labels.length === 1) return `${labels.join()}: ${warning}`;
    const more = labels.length > MOST_NAMED ? ` and ${labels.length - MOST_NAMED} more` : "";
    return `${warning} (${labels.slice(0, MOST_NAMED).join(", ")}${more})`;
  });
}

function outcomeOf(live: StoredObject | undefined, object: StoredObject): Applied["outcome"] {
  if (!live) return "created";
  return isDeepStrictEqual(intentOf(live), intentOf(object)) ? "unchanged" : "configured";
}

/** Without what a run may have changed between the read and the write. */
function intentOf({ status: _status, metadata, ...content }: StoredObject): unknown {
  const { resourceVersion: _version, ...kept } = metadata;
  return { ...content, metadata: kept };
}
