import { describeKey } from "../../shared/model/object.ts";
import type { PreviewedObject } from "../../shared/model/preview.ts";
import { textAt } from "./fields.ts";
import { detailMaker, type Detail } from "./plan-details.ts";

const LONGEST_VALUE = 160;

/** What sets one cluster's new object apart from another's. `-o json` has the whole body. */
const NOTABLE = {
  location: "spec.location",
  replicas: "spec.replicas",
  version: "spec.version",
  "machine version": "spec.template.spec.version",
  vmSize: "spec.template.spec.vmSize",
};

export function objectLabel({ kind, namespace, name }: PreviewedObject): string {
  return describeKey({ group: "", kind, namespace, name });
}

export function objectDetails({ body, changes = [] }: PreviewedObject): Detail[] {
  const facts = Object.entries(NOTABLE).flatMap(([label, path]) => {
    const value = textAt(body, path);
    return value ? `${label}: ${value}` : [];
  });
  if (facts.length > 0) return [{ sign: " ", text: facts.join(", ") }];
  return changes.flatMap(({ field, from, to }): Detail[] => {
    const line = detailMaker(field);
    if (from === undefined) return [line("+", brief(to))];
    if (to === undefined) return [line("-", brief(from))];
    const [before, after] = [whole(from), whole(to)];
    // Cut short, two long values could look the same.
    if (before.length + after.length > LONGEST_VALUE) return [line("-", before), line("+", after)];
    return [line("~", `${before} -> ${after}`)];
  });
}

function whole(value: unknown): string {
  return typeof value === "string" && value !== "" ? value : JSON.stringify(value);
}

function brief(value: unknown): string {
  const text = whole(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}
