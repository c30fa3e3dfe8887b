import { addAt, type Fault, removeAt } from "../../../model/json/json-edit.ts";
import { valueAt } from "../../../model/json/json-pointer.ts";
import { isJsonObject, type JsonObject } from "../../../model/json/merge-patch.ts";
import type { TemplateRef } from "../model.ts";
import type { OperationSpec } from "../schema/patch.ts";
import { withUpstreamDefaults } from "./template-defaults.ts";

type Op = OperationSpec["op"];

/**
 * A template that is being patched. An upstream default is written into it only when an operation
 * would fail without it: a copy is named after its content, and a new name replaces machines.
 */
export class PatchedTemplate {
  readonly document: JsonObject;
  /** The same template, with the same edits, as upstream would hold it. */
  private readonly upstream: JsonObject | undefined;

  constructor(ref: TemplateRef, spec: unknown) {
    this.document = { spec: structuredClone(spec ?? {}) };
    const defaulted = withUpstreamDefaults(ref, spec);
    this.upstream = defaulted === undefined ? undefined : { spec: defaulted };
  }

  edit(op: Op, steps: string[], value: unknown): Fault {
    if (this.upstream) {
      this.supplyDefaults(neededBy(op, steps));
      // Any error also arises in `document`, and is reported from there.
      editAt(this.upstream, op, steps, structuredClone(value));
    }
    return editAt(this.document, op, steps, value);
  }

  private supplyDefaults(needed: string[]): void {
    if (valueAt(this.document, needed) !== undefined) return;
    if (valueAt(this.upstream, needed) === undefined) return;
    for (const index of needed.keys()) {
      const steps = needed.slice(0, index + 1);
      if (valueAt(this.document, steps) !== undefined) continue;
      const value = valueAt(this.upstream, steps);
      addAt(this.document, steps, isJsonObject(value) ? {} : withoutEmptyMaps(value));
    }
  }
}

/** The path that must exist for an operation to apply. */
export function neededBy(op: Op, steps: string[]): string[] {
  return op === "add" ? steps.slice(0, -1) : steps;
}

function editAt(document: JsonObject, op: Op, steps: string[], value: unknown): Fault {
  const fault = op === "add" ? undefined : removeAt(document, steps);
  return fault ?? (op === "remove" ? undefined : addAt(document, steps, value));
}

function withoutEmptyMaps(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutEmptyMaps);
  if (!isJsonObject(value)) return value;
  const fields = Object.entries(value)
    .filter(([, field]) => !isJsonObject(field) || Object.keys(field).length > 0)
    .map(([name, field]) => [name, withoutEmptyMaps(field)]);
  return Object.fromEntries(fields);
}
