import picocolors from "picocolors";

/** Keeps all that a command prints, on either stream, in order. */
export function recordingTerminal() {
  const lines: string[] = [];
  const terminal = {
    screen: undefined,
    colors: picocolors.createColors(false),
    print: (printed: string[]) => void lines.push(...printed),
    note: (text: string) => void lines.push(text),
    warn: (text: string) => void lines.push(`Warning: ${text}`),
  };
  return { terminal, lines };
}
