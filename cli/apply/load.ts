import { CliError } from "../errors.ts";
import { formatDiagnostic } from "../manifests/diagnostic.ts";
import { readManifests, type Manifests } from "../manifests/read.ts";
import type { Terminal } from "../terminal.ts";
import { draftsOf, type Drafts } from "./drafts.ts";
import { inNamespace } from "./namespace.ts";
import { withoutWorkloadObjects, type Purpose } from "./workload-objects.ts";

export interface ManifestFlags {
  filename: string[];
  envFile?: string[];
  variables?: boolean;
  namespace?: string;
}

export async function loadDrafts(flags: ManifestFlags, terminal: Terminal): Promise<Drafts> {
  const { emptyFiles, variables, ...files } = await loadManifests(flags, "apply", terminal);
  return { ...draftsOf(inNamespace(files, flags.namespace)), emptyFiles, variables };
}

/** Reads the files that the flags name. */
export async function loadManifests(
  flags: ManifestFlags,
  purpose: Purpose,
  terminal: Terminal,
): Promise<Manifests> {
  const manifests = await readManifests({
    files: flags.filename,
    envFiles: flags.envFile ?? [],
    environment: process.env,
    variables: flags.variables,
  });
  if (manifests.overridden.length > 0) {
    terminal.warn(`the environment overrides the env file for ${manifests.overridden.join(", ")}`);
  }
  if (manifests.entries.length + manifests.problems.length === 0) {
    throw new CliError(`there are no objects in ${flags.filename.join(", ")}`);
  }
  const reading = withoutWorkloadObjects(manifests, purpose, terminal);
  const warnings = reading.entries
    .flatMap((entry) => entry.warnings())
    // A deletion reads only each object's kind, name and namespace.
    .filter(({ path }) => purpose === "apply" || path[0] === "metadata");
  for (const warning of warnings) terminal.warn(formatDiagnostic(warning));
  return { ...manifests, ...reading };
}
