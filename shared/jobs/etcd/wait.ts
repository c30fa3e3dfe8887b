import { millisecondsOf } from "../../model/duration.ts";
import { firstFew } from "../../runtime/first-few.ts";
import type { Inspection } from "./findings.ts";
import { RESTARTED_AT, type EtcdReadiness, type ReadinessSpec } from "./kind.ts";

const MAX_FINDINGS = 20;

/** One wait, from its first poll to its result. A stored format: add fields, never change them. */
export interface Wait {
  generation: number;
  restartedAt?: string | undefined;
  startedAt: number;
  deadline: number;
  polls: number;
  nextPollAt: number;
  findings: string[];
  /** The wait's result. It never changes once it is set. */
  verdict?: { reason: "Ready" | "ListFailed" | "EtcdError" | "TimedOut"; at: number };
}

export type Poll = Inspection | { listFailure: string };

export function newWait({ metadata, spec }: EtcdReadiness, now: number): Wait {
  return {
    generation: metadata.generation,
    restartedAt: metadata.annotations?.[RESTARTED_AT],
    startedAt: now,
    deadline: now + millisecondsOf(spec.timeout),
    polls: 0,
    nextPollAt: now,
    findings: [],
  };
}

/** False once the spec has changed, or a restart was asked for. Losing the annotation is neither. */
export function isCurrent(wait: Wait | undefined, { metadata }: EtcdReadiness): wait is Wait {
  const restartedAt = metadata.annotations?.[RESTARTED_AT] ?? wait?.restartedAt;
  return wait?.generation === metadata.generation && wait.restartedAt === restartedAt;
}

/** The wait after a poll that began at `now`. */
export function afterPoll(wait: Wait, spec: ReadinessSpec, poll: Poll, now: number): Wait {
  const interval = millisecondsOf(spec.interval);
  const polls = wait.polls + 1;
  const findings =
    "listFailure" in poll ? [poll.listFailure] : firstFew(poll.findings, MAX_FINDINGS);
  // Count from when the poll was due, so that queue delays do not add up. Missed polls are skipped.
  const onTime = wait.nextPollAt + interval;
  const nextPollAt = Math.min(onTime > now ? onTime : now + interval, wait.deadline);
  const next = { ...wait, polls, findings, nextPollAt };
  const ended = (reason: NonNullable<Wait["verdict"]>["reason"]): Wait => ({
    ...next,
    verdict: { reason, at: now },
  });

  if ("listFailure" in poll) return ended("ListFailed");
  if (findings.length === 0) return ended("Ready");
  // As in Gardener, every poll counts, and not only those that met an error.
  const tolerated = Math.floor(millisecondsOf(spec.severeThreshold) / interval);
  if (poll.isError && polls > tolerated) return ended("EtcdError");
  return now >= wait.deadline ? ended("TimedOut") : next;
}
