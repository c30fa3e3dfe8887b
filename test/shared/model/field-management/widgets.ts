import { z } from "zod";
import { Admission } from "../../../../shared/model/admission/revise.ts";
import { membersOf } from "../../../../shared/model/field-management/field-set.ts";
import { formatSteps } from "../../../../shared/model/field-management/fields-v1.ts";
import { ownersOf } from "../../../../shared/model/field-management/owners.ts";
import { spelledAs } from "../../../../shared/model/fields.ts";
import { asStored } from "../../../../shared/model/json/json-values.ts";
import { mergePatch } from "../../../../shared/model/json/merge-patch.ts";
import type { Kind } from "../../../../shared/model/kind.ts";
import type { Manifest } from "../../../../shared/model/object.ts";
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

  constructor(
    kinds: readonly Kind[] = [widgets],
    private readonly type = { apiVersion: "example.com/v1", kind: "Widget" },
  ) {
    this.admission = new Admission(kinds, this.clock);
  }

  /** Returns the conflicts, or the problems. */
  apply(manager: string, fields: object, force = false) {
    const result = this.admission.apply(this.manifest(fields), this.live, { manager, force });
    if (result.ok) return this.store(result.next);
    if (!("conflicts" in result)) return result.problems;
    return result.conflicts.listed.map(({ field, owner }) => `${owner} ${field}`);
  }

  patch(manager: string, patch) {
    const document = mergePatch(this.live ?? this.manifest({}), patch) as Manifest;
    const result = this.admission.update(document, this.live, manager);
    return result.ok ? this.store(result.next) : result.problems;
  }

  /** Each manager's fields. */
  get owners() {
    const fields = ownersOf(this.live).map(({ manager, fields: set }) => [
      manager,
      [...membersOf(set)].map(formatSteps).toSorted(),
    ]);
    return Object.fromEntries(fields);
  }

  private manifest(fields) {
    return { ...this.type, ...fields, metadata: { name: "demo", ...fields.metadata } };
  }

  private store(next) {
    if (next !== this.live) this.live = asStored(next);
    return [];
  }
}
