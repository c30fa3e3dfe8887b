import { ListedError, type CliError } from "./errors.ts";
import type { Terminal } from "./terminal.ts";

/** In milliseconds. A note may say what a command is waiting for, so it is not held for long. */
const LONGEST_HOLD = { note: 2000, warn: 30_000 };

export interface HeldTerminal extends Terminal {
  /** Writes what has been held back, and from then on holds nothing. */
  release(): void;
}

/**
 * Holds warnings and notes back until the command's first result. If it is refused before that,
 * they can come after the cause, which a reader or a CI summary looks for in the first line.
 */
export function holdRemarks(terminal: Terminal): HeldTerminal {
  let held: (() => void)[] | undefined = [];
  const release = (): void => {
    for (const write of held ?? []) write();
    held = undefined;
  };
  const later = (remark: "note" | "warn", text: string): void => {
    if (!held) return terminal[remark](text);
    held.push(() => terminal[remark](text));
    setTimeout(release, LONGEST_HOLD[remark]).unref();
  };
  return {
    ...terminal,
    release,
    print(lines) {
      release();
      terminal.print(lines);
    },
    note: (text) => later("note", text),
    warn: (text) => later("warn", text),
  };
}

/** The causes, and then the line that sums them up. */
export function refusalLines(error: CliError): string[] {
  return [...(error instanceof ListedError ? error.lines : []), `error: ${error.message}`];
}
