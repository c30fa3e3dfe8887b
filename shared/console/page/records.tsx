import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { conditionsOf } from "../../model/condition.ts";
import type { EventRecord } from "../../model/history.ts";
import type { StoredObject } from "../../model/object.ts";
import { conditionTone } from "../model/state.ts";
import { Age, Badge, Grid, Panel } from "./parts.tsx";

export function labelsOf({ metadata: { labels = {} } }: StoredObject): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(", ");
}

export function Conditions({ object, now }: { object: StoredObject; now: number }): VNode {
  const conditions = conditionsOf(object);
  const isOld = (observed: number): boolean => observed < object.metadata.generation;
  return (
    <Panel title="Conditions">
      {conditions.length === 0 ? (
        <p class="empty">None has been reported yet.</p>
      ) : (
        <Grid label="Conditions" columns={["Type", "Status", "Reason", "Age"]}>
          {conditions.map((condition) => (
            <tr key={condition.type}>
              <th scope="row">{condition.type}</th>
              <td>
                <Badge word={condition.status} tone={conditionTone(condition)} />
              </td>
              <td class="prose">
                {condition.reason} <span class="muted">{condition.message}</span>
                {isOld(condition.observedGeneration) && <em> (before the latest edit)</em>}
              </td>
              <td>
                <Age since={condition.lastTransitionTime} now={now} />
              </td>
            </tr>
          ))}
        </Grid>
      )}
    </Panel>
  );
}

export function Events({ events, now }: { events: EventRecord[]; now: number }): VNode {
  const [onlyDrift, setOnlyDrift] = useState(false);
  const isDrift = ({ reason }: EventRecord): boolean => reason.startsWith("Drift");
  const drift = events.filter(isDrift);
  const shown = (onlyDrift ? drift : events)
    .toReversed()
    .sort((a, b) => Date.parse(b.lastTimestamp) - Date.parse(a.lastTimestamp));
  const toggle = (drift.length > 0 || onlyDrift) && (
    <button aria-pressed={onlyDrift} onClick={() => setOnlyDrift(!onlyDrift)}>
      Drift only ({drift.length})
    </button>
  );
  return (
    <Panel title="Events" aside={toggle}>
      {shown.length === 0 ? (
        <p class="empty">None is on record.</p>
      ) : (
        <div class="tall">
          <Grid label="Events" columns={["Reason", "Message", "Age"]}>
            {shown.map((event) => (
              <tr key={event.id}>
                <td>
                  {event.type === "Warning" || isDrift(event) ? (
                    <Badge word={event.reason} tone="warn" />
                  ) : (
                    event.reason
                  )}
                </td>
                <td class="prose">
                  {event.message}
                  {event.count > 1 && <span class="muted"> ×{event.count}</span>}
                </td>
                <td>
                  <Age since={event.lastTimestamp} now={now} />
                </td>
              </tr>
            ))}
          </Grid>
        </div>
      )}
    </Panel>
  );
}
