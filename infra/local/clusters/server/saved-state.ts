import { readIfPresent, writePrivateFile } from "../../private-file.ts";
import type { ClustersState } from "../clusters.ts";

const FORMAT = 1;

export interface SavedState {
  state: ClustersState;
  /** Saves it once the current task has ended, and so before the reply to a request is sent. */
  onChange: () => void;
}

export function openSavedState(path: string, log: (line: string) => void): SavedState {
  const state = read(path);
  let isDue = false;
  const save = (): void => {
    isDue = false;
    try {
      writePrivateFile(path, JSON.stringify({ format: FORMAT, state }));
    } catch (error) {
      log(`cannot save ${path}: ${String(error)}`);
    }
  };
  return {
    state,
    onChange() {
      if (!isDue) queueMicrotask(save);
      isDue = true;
    },
  };
}

function read(path: string): ClustersState {
  const text = readIfPresent(path);
  if (text === undefined) return { vms: [], clusters: [] };
  const unusable = (cause: string): Error =>
    new Error(`${path} ${cause}. Remove it, and every simulated VM boots again.`);
  let saved: { format?: number; state: ClustersState } | null;
  try {
    saved = JSON.parse(text) as typeof saved;
  } catch {
    throw unusable("is damaged");
  }
  if (saved?.format !== FORMAT) throw unusable(`does not have format ${FORMAT}`);
  return saved.state;
}
