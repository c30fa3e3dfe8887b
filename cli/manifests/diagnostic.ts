import { formatProblem, type Problem } from "../../shared/model/problem.ts";
import { ListedError } from "../errors.ts";

/** A problem at a line of some text. */
export interface LineProblem extends Problem {
  /** Absent when the problem is with the whole file. */
  line?: number;
}

/** A problem at a place in the user's files. */
export interface Diagnostic extends LineProblem {
  file: string;
}

const MOST_SHOWN = 200;

/** The form that editors and CI systems turn into links. */
export function formatDiagnostic(diagnostic: Diagnostic): string {
  const { file, line } = diagnostic;
  return `${line === undefined ? file : `${file}:${line}`}: ${formatProblem(diagnostic)}`;
}

/** Everything that is wrong with one invocation's files, in reading order. */
export class InputError extends ListedError {
  override name = "InputError";

  constructor(diagnostics: Diagnostic[], consequence = "Nothing was stored.") {
    const sorted = diagnostics.toSorted(
      (a, b) => a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0),
    );
    const lines = [...new Set(sorted.map(formatDiagnostic))];
    const count = lines.length === 1 ? "1 problem" : `${lines.length} problems`;
    const cut = lines.length > MOST_SHOWN ? `, of which the first ${MOST_SHOWN} are shown` : "";
    super(`found ${count}${cut}. ${consequence}`, lines.slice(0, MOST_SHOWN));
  }
}
