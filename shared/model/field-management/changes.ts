import type { JsonObject } from "../json/merge-patch.ts";
import type { StoredObject } from "../object.ts";
import { compare } from "./compare.ts";
import { difference, intersection, NO_FIELDS, union, type FieldSet } from "./field-set.ts";
import type { Owner } from "./owners.ts";
import type { TrackedPart } from "./tracked.ts";

/** A write that admission has accepted. */
export interface Revision {
  live: StoredObject | undefined;
  /** The whole document as the writer asked for it, before defaults. `next`, if absent. */
  requested?: JsonObject;
  next: StoredObject;
}

interface Changed {
  /** What the writer has set to a new value. */
  taken: FieldSet;
  /** What the write removes, or leaves to a default. */
  removed: FieldSet;
}

/**
 * What a write changes, in each owner's version. A field is the writer's only if the request and the
 * stored result both change it. So a default is nobody's, and `5m` is no change to a stored `300s`.
 */
export class Changes {
  private readonly byVersion = new Map<string, Changed>();

  constructor(
    private readonly part: TrackedPart,
    private readonly revision: Revision,
  ) {}

  takenFrom(owner: Owner): FieldSet {
    return intersection(owner.fields, this.in(this.part.versionFor(owner)).taken);
  }

  /** The owner after the write. It keeps the fields of `spared` even if they are removed. */
  leftTo(owner: Owner, spared = NO_FIELDS): Owner {
    const { taken, removed } = this.in(this.part.versionFor(owner));
    const lost = difference(intersection(owner.fields, removed), spared);
    return { ...owner, fields: difference(difference(owner.fields, taken), lost) };
  }

  get taken(): FieldSet {
    return this.in(this.part.apiVersion).taken;
  }

  private in(apiVersion: string): Changed {
    const changed = this.byVersion.get(apiVersion) ?? this.compareIn(apiVersion);
    this.byVersion.set(apiVersion, changed);
    return changed;
  }

  private compareIn(apiVersion: string): Changed {
    const { live, requested, next } = this.revision;
    const before = this.part.of(live, apiVersion);
    const stored = compare(before, this.part.of(next, apiVersion));
    const asked = requested ? compare(before, this.part.of(requested, apiVersion)) : stored;
    const taken = intersection(stored.changed, asked.changed);
    const defaulted = intersection(stored.changed, asked.removed);
    return { taken, removed: union(stored.removed, defaulted) };
  }
}
