import pLimit from "p-limit";
import { findKind } from "../objects/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../objects/object.ts";
import type { Plan, Preview } from "../objects/preview.ts";
import { messageOf } from "../runtime/log.ts";
import { informedBy, overlay } from "./overlay.ts";
import type { ManagedKind, ObjectReader, PreviewContext } from "./pipeline.ts";

const CONCURRENCY = 8;

export interface PreviewSources<Services> extends Pick<
  PreviewContext<Services, unknown>,
  "services" | "clock" | "signal"
> {
  kinds: readonly ManagedKind<Services>[];
  stored: ObjectReader;
  /** What the object's runs have saved, if it has had any. */
  memoryOf(object: StoredObject): Promise<unknown>;
}

/** A plan with a hole in it would read as "no changes", so there is none at all. */
export class PreviewError extends Error {
  override readonly name = "PreviewError";

  constructor(object: StoredObject, cause: unknown) {
    super(`${describeKey(keyOf(object))} cannot be planned: ${messageOf(cause)}`, { cause });
  }
}

/** What the runs would do if these admitted objects were stored. It stores nothing. */
export async function previewObjects<Services>(
  sources: PreviewSources<Services>,
  admitted: StoredObject[],
): Promise<Plan> {
  const { kinds, stored, services, clock, signal } = sources;
  const objects = overlay(kinds, stored, admitted);
  const informed = await Promise.all(admitted.map((each) => informedBy(kinds, objects, each)));
  const subjects = new Map(
    [...admitted, ...informed.flat()].map((object) => [describeKey(keyOf(object)), object]),
  );

  const previewOf = async (object: StoredObject): Promise<Preview | undefined> => {
    const job = findKind(kinds, keyOf(object))?.job;
    if (!job?.preview) return undefined;
    const memory = (await sources.memoryOf(object)) ?? job.newMemory();
    return job.preview({ object, memory, services, objects, clock, signal });
  };
  const previews = await pLimit(CONCURRENCY).map(subjects, async ([name, object]) => {
    return { name, ...(await previewOf(object)) };
  });

  // Objects can share what does not exist yet, such as a group, and only one of them will make it.
  const planned = new Map<string, Plan["resources"][number]>();
  for (const { name: object, resources = [] } of previews) {
    for (const resource of resources) {
      const id = resource.id.toLowerCase();
      if ((planned.get(id)?.action ?? "leave") === "leave")
        planned.set(id, { ...resource, object });
    }
  }
  return {
    resources: [...planned.values()],
    warnings: previews.flatMap(({ name, warnings = [] }) => warnings.map((w) => `${name}: ${w}`)),
  };
}
