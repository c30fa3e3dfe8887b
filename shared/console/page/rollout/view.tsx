import type { VNode } from "preact";
import type { EventRecord } from "../../../model/history.ts";
import { objectLink } from "../../model/address.ts";
import { runsOf, type AnalysisRun } from "../../model/analysis.ts";
import { listPath, objectPath, type Target } from "../../model/kinds.ts";
import { phaseOf, type Rollout } from "../../model/rollout.ts";
import type { Api } from "../api.ts";
import { Heading, ReadStatus } from "../heading.tsx";
import { useLive } from "../live.ts";
import { Badge } from "../parts.tsx";
import { Conditions, Events } from "../records.tsx";
import { Analysis } from "./analysis.tsx";
import { Decisions, Steps, Traffic } from "./release.tsx";
import { Steering } from "./steering.tsx";

interface Release {
  rollout: Rollout;
  runs: AnalysisRun[];
  events: EventRecord[];
}

export function RolloutView({ api, target }: { api: Api; target: Target }): VNode {
  const live = useLive(objectLink(target), (signal) => readRelease(api, target, signal));
  const { rollout, runs = [], events = [] } = live.data ?? {};
  const phase = rollout && (rollout.metadata.deletionTimestamp ? "Deleting" : phaseOf(rollout));
  const now = api.now();
  return (
    <>
      <Heading title={target.name} target={target} live={live}>
        <span role="status">{phase && <Badge word={phase} />}</span>
      </Heading>
      <ReadStatus live={live} />
      {rollout && (
        <>
          {rollout.status?.message && <p class="summary">{rollout.status.message}</p>}
          <Steering api={api} target={target} rollout={rollout} onSent={live.refresh} />
          <Steps rollout={rollout} />
          <Traffic rollout={rollout} />
          {runs.map((run) => (
            <Analysis key={run.metadata.uid} run={run} />
          ))}
          <Decisions rollout={rollout} now={now} />
          <div class="pair">
            <Conditions object={rollout} now={now} />
            <Events events={events} now={now} />
          </div>
        </>
      )}
    </>
  );
}

async function readRelease(api: Api, target: Target, signal: AbortSignal): Promise<Release> {
  const path = objectPath(target);
  const rollout = await api.get<Rollout>(path, signal);
  const labelSelector = `rollouts-pod-template-hash=${rollout.status?.currentPodHash ?? ""}`;
  const query = new URLSearchParams({ labelSelector }).toString();
  const [events, pages] = await Promise.all([
    api.events(path, rollout.metadata.uid, signal),
    api.pages<{ items: AnalysisRun[] }>(
      `${listPath("AnalysisRun", target.namespace)}?${query}`,
      signal,
    ),
  ]);
  const runs = pages.flatMap(({ items }) => items);
  return { rollout, runs: runsOf(rollout, runs), events };
}
