import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { toneOf } from "../../model/state.ts";
import { duration } from "../../model/time.ts";
import { lanesOf, notablePass, passesOf, type Lane, type Pass } from "../../model/timeline.ts";
import { Badge, Grid, Panel } from "../parts.tsx";
import type { ObjectRecords } from "./read.ts";

interface Status {
  longRunningOperationStates?: { type: string; name: string }[];
}

interface Props {
  title: string;
  records: ObjectRecords;
  now: number;
}

export function Timeline({ title, records, now }: Props): VNode {
  const [chosen, setChosen] = useState("");
  const passes = passesOf(records.runs);
  const picked = passes.find(([first]) => first.id === chosen);
  const pass = picked ?? notablePass(passes);
  if (!pass) {
    return (
      <Panel title={title}>
        <p class="empty">No run has finished yet.</p>
      </Panel>
    );
  }
  const { lanes, length } = lanesOf(pass, pass === passes[0] ? now : undefined);
  const operations =
    (records.object["status"] as Status | undefined)?.longRunningOperationStates ?? [];
  const chooser = (
    <select
      aria-label={`Run shown in ${title}`}
      value={picked ? chosen : ""}
      onChange={(event) => setChosen(event.currentTarget.value)}
    >
      <option value="">Latest activity</option>
      {passes.map((each) => (
        <option key={each[0].id} value={each[0].id}>
          {describe(each)}
        </option>
      ))}
    </select>
  );
  return (
    <Panel title={title} aside={chooser}>
      <div class="timeline">
        <Grid label={title} columns={["Phase", "State", `From 0 to ${duration(length)}`, "Time"]}>
          {lanes.map((lane) => (
            <LaneRow key={lane.phase} lane={lane} length={length} />
          ))}
        </Grid>
      </div>
      <p class="footnote">
        <span>
          {describe(pass)}
          {pass[0].trigger === "FollowUp" && ". Its first runs are no longer on record"}
        </span>
        <span class="legend">
          <i class="span busy" /> working <i class="span idle" /> waiting for another phase{" "}
          <i class="span bad" /> failed <i class="span good" /> done
        </span>
      </p>
      {operations.length > 0 && (
        <p class="footnote">
          Azure is working on: {operations.map(({ type, name }) => `${type} ${name}`).join(", ")}
        </p>
      )}
    </Panel>
  );
}

function LaneRow({ lane, length }: { lane: Lane; length: number }): VNode {
  const { phase, activity, message, spans } = lane;
  const percent = (time: number): string => `${(100 * time) / length}%`;
  const spent = spans.reduce((sum, { from, to }) => sum + to - from, 0);
  return (
    <tr>
      <th scope="row">{phase}</th>
      <td>
        <Badge word={activity} />
      </td>
      <td class="prose">
        <div class="track">
          {spans.map(({ from, to, activity: each }) => (
            <i
              class={`span ${toneOf(each)}`}
              title={`${each}: ${duration(to - from)}`}
              style={{ left: percent(from), width: percent(to - from) }}
            />
          ))}
        </div>
        {message && <small class="muted">{message}</small>}
      </td>
      <td class="muted">{duration(spent)}</td>
    </tr>
  );
}

function describe(pass: Pass): string {
  const [{ trigger, generation, startedAt }] = pass;
  const when = new Date(startedAt).toLocaleString();
  return `${trigger}, generation ${generation}, ${when}: ${pass.at(-1)?.outcome}`;
}
