import { z } from "zod";
import { Admission } from "../../../../shared/model/admission/revise.ts";
import { mergeApply } from "../../../../shared/model/field-management/apply.ts";
import { membersOf } from "../../../../shared/model/field-management/field-set.ts";
import { formatSteps } from "../../../../shared/model/field-management/fields-v1.ts";
import { ownersOf } from "../../../../shared/model/field-management/owners.ts";
import { recordUpdate } from "../../../../shared/model/field-management/update.ts";
import { spelledAs } from "../../../../shared/model/fields.ts";
import { asStored } from "../../../../shared/model/json/json-values.ts";
import { mergePatch } from "../../../../shared/model/json/merge-patch.ts";
import { findKind, type Kind } from "../../../../shared/model/kind.ts";
import { keyOf } from "../../../../shared/model/object.ts";
import { timestamp } from "../../../../shared/runtime/clock.ts";
import { VirtualClock } from "../../../support/virtual-clock.ts";

const text = z.string().optional();
const schema = z.strictObject({
  spec: z
    .strictObject({
      size: z.number().optional(),
      tier: text,
      protocol: spelledAs(["Tcp", "Udp"]).optional(),
      disk: z.strictObject({ type: text, cache: text }).optional(),
      tags: z.record(z.string(), z.string()).optional(),
      pools: z.record(z.string(), z.strictObject({ sku: text })).optional(),
      ref: z.strictObject({ kind: text, name: text }).optional(),
      args: z.array(z.string()).optional(),
      zones: z.array(z.string()).optional(),
      ports: z
        .array(z.strictObject({ name: text, to: z.number().optional(), via: text }))
        .optional(),
    })
    .default({}),
});

const widgets: Kind<z.infer<typeof schema>> = {
  group: "example.com",
  versions: ["v1"],
  kind: "Widget",
  plural: "widgets",
  namespaced: true,
  finalizer: "slipway.dev/widget",
  schema,
  mergeTypes: {
    v1: { "spec.ref": "atomic", "spec.zones": "set", "spec.ports": { keys: ["name"] } },
  },
  defaults: (object) => ({ ...object, spec: { tier: "Standard", ...object.spec } }),
};

/** One stored object, and the writes that change it. */
export class Subject {
  readonly clock = new VirtualClock();
  live;
  private readonly admission;
  private readonly kind;

  constructor(
    kinds: readonly Kind[] = [widgets],
    private readonly type = { apiVersion: "example.com/v1", kind: "Widget" },
  ) {
    this.admission = new Admission(kinds, this.clock);
    this.kind = findKind(kinds, keyOf(this.manifest({})));
  }

  /** Returns the conflicts, or the problems. */
  apply(manager: string, fields: object, force = false) {
    const applier = { ...this.writer(manager), force };
    const merged = mergeApply(this.kind, this.manifest(fields), this.live, applier);
    if (!merged.ok) return merged.problems;
    const revised = this.admission.revise(merged.document, this.live);
    if (!revised.ok) return revised.problems;
    const recorded = merged.record(revised.next);
    if (recorded.ok) return this.store(recorded.next);
    return recorded.conflicts.listed.map(({ field, owner }) => `${owner} ${field}`);
  }

  patch(manager: string, patch) {
    const { kind, live } = this;
    const requested = mergePatch(live ?? this.manifest({}), patch);
    const revised = this.admission.revise(requested, live);
    if (!revised.ok) return revised.problems;
    const revision = { live, requested, next: revised.next };
    return this.store(recordUpdate(kind, revision, this.writer(manager)));
  }

  /** Each manager's fields. */
  get owners() {
    const fields = ownersOf(this.live).map(({ manager, fields: set }) => [
      manager,
      [...membersOf(set)].map(formatSteps).toSorted(),
    ]);
    return Object.fromEntries(fields);
  }

  private writer(manager: string) {
    return { manager, time: timestamp(this.clock.now()) };
  }

  private manifest(fields) {
    return { ...this.type, ...fields, metadata: { name: "demo", ...fields.metadata } };
  }

  private store(next) {
    if (next !== this.live) this.live = asStored(next);
    return [];
  }
}
