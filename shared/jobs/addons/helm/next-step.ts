import type { HelmCommand } from "./command.ts";
import { isPending, type Revision } from "./history.ts";

/** What a HelmReleaseProxy remembers of Helm's runs. */
export interface RunHistory {
  /** What the last successful install or upgrade was given, and the revision that it made. */
  installed?: { fingerprint: string; revision: number } | undefined;
  /** When the latest Job was started. Absent once it has succeeded. */
  startedAt?: number | undefined;
}

export interface Situation extends RunHistory {
  command: HelmCommand;
  latest: Revision | undefined;
  installsOnce: boolean;
  adopts: boolean;
  now: number;
}

export type Step =
  | "Nothing"
  | "Run"
  /** Mark the pending revision as failed, and then run. */
  | "RecoverAndRun"
  /** Someone else's Helm may be at work on the release. */
  | "Wait"
  /** The release is someone else's. */
  | "Refuse";

/** What to do about a release while no Job of ours exists for it. */
export function nextStep(situation: Situation): Step {
  const { command, latest, installed, startedAt, installsOnce, adopts, now } = situation;
  if (command.action === "uninstall") {
    if (!latest?.isOurs) return "Nothing";
  } else {
    if (installsOnce && installed) return "Nothing";
    if (!latest) return "Run";
    if (!latest.isOurs && !adopts) return "Refuse";
    const isCurrent =
      installed?.fingerprint === command.fingerprint && installed.revision === latest.revision;
    if (latest.status === "deployed" && (isCurrent || installsOnce)) return "Nothing";
  }
  if (!isPending(latest)) return "Run";
  const isAbandoned = startedAt !== undefined || now > latest.createdAt + command.deadline;
  return isAbandoned ? "RecoverAndRun" : "Wait";
}
