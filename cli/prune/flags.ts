import { InvalidArgumentError, Option } from "commander";
import { DEFAULT_NAMESPACE, isName } from "../../shared/model/admission/metadata.ts";
import { CliError } from "../errors.ts";

export interface PruneFlags {
  applyset?: string;
  prune?: boolean;
  pruneClusters?: boolean;
  namespace?: string;
}

/** A named set of files, and what may become of the objects that have left it. */
export interface SetOptions {
  name: string;
  namespace: string;
  prunes: boolean;
  prunesClusters: boolean;
}

export function pruneOptions(): Option[] {
  return [
    new Option("--applyset <name>", "the files are the whole of this named set").argParser(
      parseName,
    ),
    new Option("--prune", "delete the set's objects that the files no longer have"),
    new Option("--prune-clusters", "let --prune delete clusters, and what they cannot do without"),
  ];
}

/** Undefined if the flags name no set. */
export function setOptionsOf(flags: PruneFlags): SetOptions | undefined {
  const { applyset: name, prune = false, pruneClusters = false } = flags;
  if (pruneClusters && !prune) throw new CliError("--prune-clusters needs --prune");
  if (prune && !name) {
    throw new CliError("--prune needs --applyset NAME, which says whose objects it may delete");
  }
  if (!name) return undefined;
  const namespace = flags.namespace ?? DEFAULT_NAMESPACE;
  return { name, namespace, prunes: prune, prunesClusters: pruneClusters };
}

function parseName(text: string): string {
  if (isName(text)) return text;
  throw new InvalidArgumentError('Use a plain name of lower-case letters, digits, "-" or ".".');
}
