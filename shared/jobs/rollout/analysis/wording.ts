import { excerpt } from "../../../runtime/text.ts";

export const MATCHED_NOTHING = "the query matched nothing";

/** On one line, and no longer than `limit`. */
export function oneLine(text: string, limit: number): string {
  return excerpt(text.replace(/[\s\p{Cc}]+/gu, " ").trim(), limit);
}
