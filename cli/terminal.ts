import picocolors from "picocolors";
import { printable } from "./render/text.ts";

export type Colors = ReturnType<typeof picocolors.createColors>;

/** Results go to standard output, and everything about them to standard error. */
export interface Terminal {
  colors: Colors;
  /** Set when standard output can be redrawn in place. */
  screen: NodeJS.WriteStream | undefined;
  /** Takes lines that are already rendered, and so may have colours. */
  print(lines: string[]): void;
  /** These two take any text. */
  note(text: string): void;
  warn(text: string): void;
}

export function openTerminal({ stdout, stderr, env }: NodeJS.Process): Terminal {
  for (const stream of [stdout, stderr]) {
    // The reader has left, as `head` does. Finishing silently beats stopping an apply halfway.
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
    });
  }
  const screen = stdout.isTTY && env["TERM"] !== "dumb" ? stdout : undefined;
  const note = (text: string): void => void stderr.write(`${printable(text)}\n`);
  return {
    screen,
    colors: picocolors.createColors(screen !== undefined && !env["NO_COLOR"]),
    print: (lines) => void stdout.write(lines.map((line) => `${line}\n`).join("")),
    note,
    warn: (text) => note(`Warning: ${text}`),
  };
}
