import type { FieldPath, Problem } from "../../shared/model/problem.ts";
import type { Tree } from "./tree.ts";
import type { Expansion, Replacement } from "./variables.ts";

export interface Finding extends Problem {
  offset: number;
}

/** A login shell sets these, so a script means the value on the machine where it runs. */
const SESSION_VARIABLES = new Set(
  "HOME HOSTNAME LANG LOGNAME OLDPWD PATH PWD SHELL TERM TMPDIR UID USER".split(" "),
);

const ADVICE =
  "to leave one for run time, write $${ for ${ and $$$$ for $$, or pass --no-variables";

/** Replacements in an object that may not be what its author meant. No warning shows a value. */
export function* replacementWarnings(
  tree: Tree,
  expansion: Expansion,
  path: FieldPath = [],
  inPod = false,
): Generator<Finding> {
  const isPod = inPod || tree.children?.get("spec")?.children?.has("containers") === true;
  for (const [step, child] of tree.children ?? []) {
    yield* replacementWarnings(child, expansion, [...path, step], isPod);
  }
  if (!tree.range) return;

  const replacements = expansion.replacementsIn(...tree.range);
  for (const { offset, name, warning } of replacements) {
    if (warning) yield { offset, path, message: `\${${name}}: as in clusterctl, ${warning}` };
  }
  if (!isPod && !isScript(tree, path)) return;
  const named = replacements.filter((each) => isPod || isForShell(each, expansion.text));
  const labels = new Set(named.map(({ name }) => (name ? `\${${name}}` : "$$")));
  const [first] = named;
  if (!first) return;
  const message = `replaced ${[...labels].join(", ")} here; ${ADVICE}`;
  yield { offset: first.offset, path, message };
}

/** Such as kubeadm's commands and files, or a script in a ConfigMap. */
function isScript({ value }: Tree, path: FieldPath): boolean {
  const isCommand = path.some((step) => /Commands$|^content$/.test(String(step)));
  return isCommand || (typeof value === "string" && value.includes("\n"));
}

/** Cluster templates put their own variables in scripts, and escape the shell's, on purpose. */
function isForShell({ name, offset }: Replacement, text: string): boolean {
  return name ? SESSION_VARIABLES.has(name) : !/[\w{(?@#*!$]/.test(text.charAt(offset + 1));
}
