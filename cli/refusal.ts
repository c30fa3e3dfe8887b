import { ListedError, type CliError } from "./errors.ts";
import type { Terminal } from "./terminal.ts";

/** In milliseconds. A note may say what a command is waiting for, so it is not held for long. */
const NOTE_DELAY = 2000;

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
  const later = (write: () => void): void => void (held ? held.push(write) : write());
  return {
    ...terminal,
    release,
    print(lines) {
      release();
      terminal.print(lines);
    },
    warn: (text) => later(() => terminal.warn(text)),
    note(text) {
      if (held) setTimeout(release, NOTE_DELAY).unref();
      later(() => terminal.note(text));
    },
  };
}

/** The causes, and then the line that sums them up. */
export function refusalLines(error: CliError): string[] {
  return [...(error instanceof ListedError ? error.lines : []), `error: ${error.message}`];
}
