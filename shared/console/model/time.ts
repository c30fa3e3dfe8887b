const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

/** In the largest unit that fits, such as `3h`. */
export function age(since: string, now: number): string {
  const seconds = Math.max(0, (now - Date.parse(since)) / 1000);
  const [unit, size] = UNITS.find(([, each]) => seconds >= each) ?? ["s", 1];
  return Number.isNaN(seconds) ? "" : `${Math.floor(seconds / size)}${unit}`;
}

/** In up to two units, such as `1m 30s`. */
export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)}ms`;
  if (milliseconds < 10_000) return `${Number((milliseconds / 1000).toFixed(1))}s`;
  const seconds = Math.round(milliseconds / 1000);
  const first = UNITS.findIndex(([, size]) => seconds >= size);
  return UNITS.slice(first, first + 2)
    .map(([unit, size], index) => {
      const rest = index === 0 ? seconds : seconds % (UNITS[first]?.[1] ?? 1);
      return rest >= size ? `${Math.floor(rest / size)}${unit}` : "";
    })
    .join(" ")
    .trim();
}
