import { printable } from "../../shared/runtime/text.ts";

export { printable };

/** Aligned columns. Cells may hold any text. */
export function table(rows: string[][]): string[] {
  return new GrowingTable().add(rows);
}

/** A table that is printed in parts. A column never gets narrower, so that later rows line up. */
export class GrowingTable {
  private readonly widths: number[] = [];

  add(rows: string[][]): string[] {
    const { widths } = this;
    const cells = rows.map((row) => row.map(printable));
    for (const [column, cell] of cells.flatMap((row) => [...row.entries()])) {
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
    }
    return cells.map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("   ")
        .trimEnd(),
    );
  }
}

/** Empty when there are no rows. */
export function titledTable(titles: string[], rows: string[][]): string[] {
  return rows.length > 0 ? table([titles, ...rows]) : [];
}

export function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** Items with commas between them, on as many lines as they need. */
export function wrapList(items: string[], width = 96): string[] {
  const lines: string[] = [];
  for (const [index, item] of items.entries()) {
    const text = printable(item) + (index < items.length - 1 ? "," : "");
    const last = lines.at(-1);
    if (last === undefined || last.length + text.length >= width) lines.push(text);
    else lines[lines.length - 1] = `${last} ${text}`;
  }
  return lines;
}

/** `45s`, `3m20s`, `5h` or `12d`. */
export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (seconds < 120) return `${seconds}s`;
  if (minutes < 10 && seconds % 60 > 0) return `${minutes}m${seconds % 60}s`;
  if (minutes < 120) return `${minutes}m`;
  return hours < 48 ? `${hours}h` : `${Math.floor(hours / 24)}d`;
}

export function age(timestamp: string, now: number): string {
  const time = Date.parse(timestamp);
  return Number.isNaN(time) ? "" : formatDuration(now - time);
}
