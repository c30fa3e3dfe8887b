const MOST_NAMED = 6;

/** `Kind namespace/name: text`, as a plan's warnings are written. */
const LABELLED = /^([A-Z]\w* [^\s:]+): (.*)$/s;

/** These say what Slipway ignores, and ask nothing of the reader. */
const ROUTINE = /\bstored only\b|, but no machines$/;

export interface Warning {
  /** The object that it is about, or empty. */
  label: string;
  text: string;
}

export function parseWarning(warning: string): Warning {
  const [, label = "", text = warning] = LABELLED.exec(warning) ?? [];
  return { label, text };
}

export function isRoutine(warning: string): boolean {
  return ROUTINE.test(warning.replace(/ \([^()]*\)$/, ""));
}

/** One line for each distinct warning, with its objects. Those that need action come last. */
export function warningLines(warnings: Warning[]): string[] {
  const groups = new Map<string, Set<string>>();
  for (const { label, text } of warnings) {
    // "MachineDeployment is stored only" is the same warning as that of any other kind.
    const common = text.replace(/^[A-Z]\w* is stored only/, "stored only");
    groups.set(common, (groups.get(common) ?? new Set<string>()).add(label));
  }
  const lines = [...groups].map(([text, labels]) => lineOf(text, [...labels].filter(Boolean)));
  return [...lines.filter(isRoutine), ...lines.filter((line) => !isRoutine(line))];
}

function lineOf(text: string, labels: string[]): string {
  if (labels.length <= 1) return [...labels, text].join(": ");
  // Whoever has to act on a warning needs every name.
  const named = isRoutine(text) ? labels.slice(0, MOST_NAMED) : labels;
  const more = labels.length > named.length ? ` and ${labels.length - named.length} more` : "";
  return `${text} (${named.join(", ")}${more})`;
}
