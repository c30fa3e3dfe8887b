import { parsePath } from "../../shared/model/problem.ts";
import { parseWarning } from "../render/warnings.ts";
import { labelOf, type Draft } from "./drafts.ts";

/** The path with which a message about a field begins. */
export const FIELD = /^spec(?:\["(?:[^"\\]|\\.)*"\]|[^\s:"])*(?=: )/;

/** Adds the file and line to a warning about a faulty field of a machine kind. */
export function placeWarning({ address, entry }: Draft, warning: string): string {
  const [field] = "fields" in address.kind ? (FIELD.exec(warning) ?? []) : [];
  if (!field) return warning;
  const { file, line } = entry.place({ path: parsePath(field), message: "" });
  return `${file}:${line}: ${warning}`;
}

/** The same for a plan's warnings, each of which begins with its object. */
export function placeWarnings(drafts: Draft[], warnings: string[]): string[] {
  const byLabel = new Map(drafts.map((draft) => [labelOf(draft.address), draft]));
  return warnings.map((warning) => {
    const { label, text } = parseWarning(warning);
    const draft = byLabel.get(label);
    return draft ? `${label}: ${placeWarning(draft, text)}` : warning;
  });
}
