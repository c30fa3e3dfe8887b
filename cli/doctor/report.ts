import { count, type Check } from "../../shared/model/doctor-check.ts";
import { printable } from "../render/text.ts";
import type { Colors } from "../terminal.ts";

const LABEL_WIDTH = "warning".length;

export function renderChecks(checks: Check[], colors: Colors): string[] {
  const paint = { ok: colors.green, warning: colors.yellow, failed: colors.red };
  const width = Math.max(...checks.map(({ name }) => printable(name).length));
  const lines = checks.flatMap(({ name, result, message, fix }) => [
    [
      paint[result](result.padEnd(LABEL_WIDTH)),
      printable(name).padEnd(width),
      printable(message),
    ].join("  "),
    ...(fix ? [`${" ".repeat(LABEL_WIDTH)}  ${colors.bold("Fix:")} ${printable(fix)}`] : []),
  ]);
  const tally = (wanted: Check["result"]): number =>
    checks.filter(({ result }) => result === wanted).length;
  return [
    ...lines,
    "",
    `${tally("ok")} ok, ${count(tally("warning"), "warning")}, ${tally("failed")} failed.`,
  ];
}
