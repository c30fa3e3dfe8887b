import { loadManifests, type ManifestFlags } from "../apply/load.ts";
import { connect, type Address } from "../client/client.ts";
import { remove, type RemoveOptions } from "../delete/remove.ts";
import { targetsIn, targetsNamed } from "../delete/targets.ts";
import { CliError } from "../errors.ts";
import { openProgress } from "../render/progress.ts";
import type { Terminal } from "../terminal.ts";

export interface DeleteFlags extends Partial<ManifestFlags>, Omit<RemoveOptions, "wait"> {
  namespace?: string;
  kubeconfig?: string;
  wait?: boolean;
  timeout: number;
}

export async function deleteObjects(
  words: string[],
  flags: DeleteFlags,
  terminal: Terminal,
): Promise<void> {
  const addresses = await addressesOf(words, flags, terminal);
  const wait = flags.wait
    ? { timeout: flags.timeout, interval: 500, progress: openProgress(terminal) }
    : undefined;
  await remove(await connect(flags.kubeconfig), addresses, { ...flags, wait }, terminal);
}

async function addressesOf(
  words: string[],
  flags: DeleteFlags,
  terminal: Terminal,
): Promise<Address[]> {
  const { filename } = flags;
  if (!filename && flags.envFile) throw new CliError("--env-file needs -f");
  if (!filename) return targetsNamed(words, flags);
  if (words.length > 0) throw new CliError("name objects or give -f, not both");
  const files = await loadManifests({ ...flags, filename }, "delete", terminal);
  return targetsIn(files, flags.namespace);
}
