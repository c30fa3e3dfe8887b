export const MATCHED_NOTHING = "the query matched nothing";

/** On one line, and no longer than `limit`. */
export function oneLine(text: string, limit: number): string {
  // Control characters could steer the terminal of whoever reads it.
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line;
}
