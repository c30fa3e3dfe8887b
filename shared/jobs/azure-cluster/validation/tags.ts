import type { Problem } from "../../../model/problem.ts";
import type { DefaultedSpec } from "../schema.ts";
import { repeats } from "./located.ts";

const TAGS = ["spec", "additionalTags"] as const;

/** Azure allows 50 on a resource, and Slipway adds up to three: owner, role and Name. */
const MAX_TAGS = 47;

export function* tagProblems({ additionalTags = {} }: DefaultedSpec): Iterable<Problem> {
  const entries = Object.entries(additionalTags);
  if (entries.length > MAX_TAGS) {
    const message = `has ${entries.length} tags; keep to ${MAX_TAGS}, as Azure allows 50 and Slipway adds 3`;
    yield { path: TAGS, message };
  }

  for (const [key, value] of entries) {
    const path = [...TAGS, key];
    if (!/^[^<>%&\\?/\p{Cc}]{1,512}$/u.test(key)) {
      yield {
        path,
        message:
          "is not a valid tag name in Azure; use 1 to 512 characters, without < > % & \\ ? or /",
      };
    }
    if (value.length > 256) {
      yield {
        path,
        message: `is ${value.length} characters long; Azure allows 256 in a tag's value`,
      };
    }
  }

  const keys = entries.map(([key]) => ({ value: key, path: [...TAGS, key] }));
  for (const [first, { path }] of repeats(keys, String)) {
    yield { path, message: `is the same tag as "${first.value}" (Azure ignores case); remove one` };
  }
}
