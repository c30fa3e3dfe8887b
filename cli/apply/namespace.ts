import { identify } from "../../shared/model/admission/identify.ts";
import { quote } from "../../shared/model/admission/wording.ts";
import { kinds } from "../../shared/kinds.ts";
import { isJsonObject } from "../../shared/model/json/merge-patch.ts";
import type { ParsedFiles } from "../manifests/entries.ts";

/** What `-n` does to files. As in kubectl, it fills in a namespace, and never overrides one. */
export function inNamespace(files: ParsedFiles, namespace: string | undefined): ParsedFiles {
  if (namespace === undefined) return files;
  const problems = [...files.problems];
  const entries = files.entries.map((entry) => {
    const { metadata } = entry.value;
    if (!identify(kinds, entry.value).kind?.namespaced || !isJsonObject(metadata)) return entry;
    const given = metadata["namespace"] ?? "";
    if (given === "") {
      return { ...entry, value: { ...entry.value, metadata: { ...metadata, namespace } } };
    }
    if (typeof given === "string" && given !== namespace) {
      const message = `is ${quote(given)}, but -n says ${quote(namespace)}`;
      const problem = { path: ["metadata", "namespace"], message };
      if (!entry.isFollowOn(problem)) problems.push(entry.place(problem));
    }
    return entry;
  });
  return { entries, problems };
}
