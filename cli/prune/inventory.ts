import { z } from "zod";
import type { ObjectKey } from "../../shared/model/object.ts";

// What a set's ConfigMap holds. It is a stored format: add fields, never change them.

/** Objects by id. Jobs hand labels down to what they make, so a label alone proves no membership. */
export interface Inventory {
  /** In the files of the latest apply. */
  members: string[];
  /** Once in the files, and not yet seen to have been pruned. */
  leaving: string[];
}

export const EMPTY: Inventory = { members: [], leaving: [] };

const ids = z
  .string()
  .transform((text) => text.split("\n").filter(Boolean))
  .pipe(z.array(z.string().regex(/^[^/]*\/[^/]+\/[^/]*\/[^/]+$/)));
const stored = z.object({ format: z.literal("1"), members: ids, leaving: ids });

export function parseInventory(data: unknown): Inventory | undefined {
  const parsed = stored.safeParse(data).data;
  return parsed && { members: parsed.members, leaving: parsed.leaving };
}

export function formatInventory({ members, leaving }: Inventory): Record<string, string> {
  return { format: "1", members: members.join("\n"), leaving: leaving.join("\n") };
}

export function idOf({ group, kind, namespace, name }: ObjectKey): string {
  return [group, kind, namespace, name].join("/");
}

export function keyOfId(id: string): ObjectKey {
  const [group = "", kind = "", namespace = "", name = ""] = id.split("/");
  return { group, kind, namespace, name };
}

/**
 * What an apply records before its first write, so that a crash loses track of nothing. An object
 * that has come back stays in `leaving` until that apply is over, as another may be deleting it.
 */
export function withFiles(before: Inventory, files: string[]): Inventory {
  const members = new Set(files);
  const dropped = before.members.filter((id) => !members.has(id));
  return {
    members: [...members].toSorted(),
    leaving: [...new Set([...before.leaving, ...dropped])].toSorted(),
  };
}

/** The objects that pruning looks at. */
export function droppedFrom({ members, leaving }: Inventory): string[] {
  const staying = new Set(members);
  return leaving.filter((id) => !staying.has(id));
}
