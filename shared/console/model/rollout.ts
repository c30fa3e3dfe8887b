import type { Stored } from "../../model/object.ts";

/** The fields of a Rollout that the console shows. */
export type Rollout = Stored<{
  spec: { paused?: boolean; strategy: { canary: { steps?: Step[]; trafficRouting?: object } } };
  status?: RolloutStatus;
}>;

export interface Step {
  setWeight?: number;
  pause?: { duration?: string | number };
  analysis?: { templates: { templateName: string }[] };
  setCanaryScale?: { replicas?: number; weight?: number };
}

export interface RolloutStatus {
  observedGeneration?: string;
  phase?: string;
  message?: string;
  revision?: number;
  currentStepIndex?: number;
  currentPodHash?: string;
  stableRS?: string;
  controllerPause?: boolean;
  abort?: boolean;
  promoteFull?: boolean;
  canary?: { weights?: Record<"canary" | "stable", { weight: number }> & { verified: boolean } };
  replicaSets?: {
    name: string;
    role: string;
    revision: number;
    images: string[];
    replicas: number;
    available: number;
  }[];
  history?: {
    at: string;
    action: string;
    step?: number;
    by?: string;
    message: string;
    evidence?: string[];
  }[];
  requests?: { action: string; by: string }[];
}

/** A status of an earlier generation says nothing about this one. */
export function phaseOf({ metadata, status }: Rollout): string {
  const isCurrent = status?.observedGeneration === String(metadata.generation);
  return (isCurrent && status.phase) || "Progressing";
}

export function describeStep(step: Step): [title: string, detail: string] {
  const { setWeight, pause, analysis, setCanaryScale: scale } = step;
  if (analysis) return ["Analysis", analysis.templates.map((each) => each.templateName).join(", ")];
  if (pause?.duration === undefined && pause) return ["Pause", "until promoted"];
  if (pause) return ["Pause", String(pause.duration).replace(/^\d+$/, "$&s")];
  if (!scale) return ["Weight", `${setWeight}%`];
  if (scale.replicas !== undefined) return ["Scale", `${scale.replicas} pods`];
  return ["Scale", scale.weight === undefined ? "with the traffic" : `${scale.weight}% of pods`];
}

export function isReleasing({ status }: Rollout): boolean {
  return status?.currentPodHash !== status?.stableRS;
}

/** An abort takes `currentStepIndex` back to 0, and only the history knows how far it had come. */
export function reachedStep({ status = {} }: Rollout): number {
  const { abort, history = [], currentStepIndex = 0 } = status;
  const aborted = abort ? history.findLast(({ action }) => action === "Aborted") : undefined;
  return aborted?.step ?? currentStepIndex;
}

/** Undefined between releases, when the status does not say which steps were really taken. */
export function stepState(rollout: Rollout, index: number): string | undefined {
  if (!isReleasing(rollout)) return undefined;
  const current = reachedStep(rollout);
  const { abort, promoteFull } = rollout.status ?? {};
  if (promoteFull && !abort) return "Past";
  if (index !== current) return index < current ? "Done" : "Pending";
  if (abort) return "Aborted";
  const phase = phaseOf(rollout);
  return phase === "Progressing" ? "Running" : phase;
}

export interface Command {
  label: string;
  action: "promote" | "abort" | "retry";
  /** Names what the user saw, so the API refuses it if the release has moved on. */
  body: { revision: number; step?: number; full?: true };
  question: string;
  consequence: string;
  /** Why the command is not available now. The API checks again. */
  obstacle: string | undefined;
}

export function commandsFor({ metadata, spec, status = {} }: Rollout): Command[] {
  const { revision = 0, currentStepIndex: step = 0, abort, requests = [] } = status;
  const subject = `revision ${revision} of ${metadata.namespace}/${metadata.name}`;
  const idle =
    (metadata.deletionTimestamp && "It is being deleted.") ||
    (status.currentPodHash === status.stableRS ? "No release is under way." : undefined);
  const pending = requests.length > 0 ? "An earlier request has yet to be acted on." : undefined;
  const running = status.controllerPause || spec.paused ? undefined : "The release is not paused.";

  const retry: Command = {
    label: "Retry",
    action: "retry",
    body: { revision },
    question: `Retry ${subject}?`,
    consequence: "The release starts again from step 0, and the canary gets traffic again.",
    obstacle: idle ?? pending,
  };
  if (abort) return [retry];
  return [
    {
      label: "Promote",
      action: "promote",
      body: { revision, step },
      question: `Promote ${subject} past step ${step}?`,
      consequence: "This ends the pause, and the release goes on to what follows it.",
      obstacle: idle ?? pending ?? running,
    },
    {
      label: "Promote fully",
      action: "promote",
      body: { revision, step, full: true },
      question: `Promote ${subject} fully, from step ${step}?`,
      consequence: "Every remaining step and analysis is skipped, and it gets all the traffic.",
      obstacle: idle ?? pending,
    },
    {
      label: "Abort",
      action: "abort",
      body: { revision },
      question: `Abort ${subject}?`,
      consequence: "All traffic returns to the stable revision, until a retry or a new template.",
      obstacle: idle,
    },
  ];
}
