import { truncate } from "../../shared/runtime/text.ts";

/** GitHub takes 65,536 characters. Bytes are never fewer, and a workflow may add a few lines. */
export const MAX_COMMENT_BYTES = 64_000;
const LONGEST_LINE = 1000;
/** Room for the fences and the note on what was cut. */
const RESERVE = 2 * LONGEST_LINE + 300;

export interface Comment {
  /** Markdown, which must hold no text of a user's. */
  head: string[];
  /** Any text, each a single line, with the most important first. */
  lines: string[];
}

/**
 * All of the user's text is in one code block, where it cannot be a link, an image, a mention or
 * HTML. The fence is longer than any run of backticks in it.
 */
export function renderComment({ head, lines }: Comment): string[] {
  let room = MAX_COMMENT_BYTES - RESERVE - Buffer.byteLength(head.join("\n"));
  const shown: string[] = [];
  for (const line of lines.map((each) => truncate(each, LONGEST_LINE))) {
    room -= Buffer.byteLength(line) + 1;
    if (room < 0) break;
    shown.push(line);
  }
  const runs = shown.join("\n").match(/`+/g) ?? [];
  const fence = "`".repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), 3));
  const cut = lines.length - shown.length;
  const note = `**${cut} more lines do not fit in a comment.** Run \`slipway plan\` to see them.`;
  return [...head, "", `${fence}diff`, ...shown, fence, ...(cut > 0 ? ["", note] : [])];
}
