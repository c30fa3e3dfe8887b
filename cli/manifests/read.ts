import type { Diagnostic } from "./diagnostic.ts";
import { readEntries, type ParsedFiles } from "./entries.ts";
import { parseEnvFile } from "./env-file.ts";
import { readSource, readSources } from "./sources.ts";
import type { Variables } from "./variables.ts";

export interface ManifestInput {
  files: string[];
  envFiles: string[];
  environment: Record<string, string | undefined>;
  /** False leaves `${…}` and `$$` as they are. */
  variables?: boolean | undefined;
}

/** What is known of the files besides their objects. */
export interface Provenance {
  /** The files that hold no object. */
  emptyFiles: string[];
  /** The variables that the files use, with their values. */
  variables: Map<string, string | undefined>;
}

export interface Manifests extends ParsedFiles, Provenance {
  /** Variables in use that an env file sets one way and the environment, which wins, another. */
  overridden: string[];
}

/** Reads every file to its end, so that one attempt shows all that is wrong. */
export async function readManifests(input: ManifestInput): Promise<Manifests> {
  const environment = new Map(Object.entries(input.environment));
  const { values, problems: envProblems } = await readEnvFiles(input.envFiles, (name) =>
    environment.get(name),
  );
  const overridden = new Set<string>();
  const used = new Map<string, string | undefined>();
  const variables: Variables = (name) => {
    const value = environment.get(name) ?? values?.get(name);
    if (values?.has(name) && values.get(name) !== value) overridden.add(name);
    used.set(name, value);
    return value;
  };

  const { sources, problems } = await readSources(input.files);
  // Without its env file, a manifest would only report each of its variables as unset.
  const readings = values
    ? sources.map((source) =>
        readEntries(source, input.variables === false ? undefined : variables),
      )
    : [];
  return {
    entries: readings.flatMap((reading) => reading.entries),
    problems: [...envProblems, ...problems, ...readings.flatMap((reading) => reading.problems)],
    overridden: [...overridden],
    emptyFiles: sources.flatMap(({ file }, at) => (readings[at]?.entries.length ? [] : file)),
    variables: used,
  };
}

async function readEnvFiles(
  paths: string[],
  environment: Variables,
): Promise<{ values?: Map<string, string>; problems: Diagnostic[] }> {
  let values = new Map<string, string>();
  const problems: Diagnostic[] = [];
  for (const path of paths) {
    const source = await readSource(path);
    if (!("text" in source)) return { problems: [...problems, source] };
    const parsed = parseEnvFile(source.text, environment, values);
    values = parsed.values;
    for (const problem of parsed.problems) problems.push({ file: source.file, ...problem });
  }
  return { values, problems };
}
