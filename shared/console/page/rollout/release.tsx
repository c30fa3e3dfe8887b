import type { VNode } from "preact";
import {
  describeStep,
  isReleasing,
  reachedStep,
  stepState,
  type Rollout,
} from "../../model/rollout.ts";
import { toneOf } from "../../model/state.ts";
import { Age, Badge, Grid, Panel } from "../parts.tsx";

export function Steps({ rollout }: { rollout: Rollout }): VNode {
  const { steps = [] } = rollout.spec.strategy.canary;
  const { revision } = rollout.status ?? {};
  return (
    <Panel
      title="Steps"
      aside={
        revision !== undefined && (
          <span class="muted">
            Revision {revision}
            {!isReleasing(rollout) && " is stable"}
          </span>
        )
      }
    >
      {steps.length === 0 ? (
        <p class="empty">It has none, so a new revision replaces the old one directly.</p>
      ) : (
        <ol class="steps">
          {steps.map((step, index) => {
            const [title, detail] = describeStep(step);
            const state = stepState(rollout, index);
            return (
              <li
                class={toneOf(state ?? "")}
                aria-current={index === reachedStep(rollout) ? "step" : undefined}
              >
                <small class="muted">Step {index}</small>
                <span>
                  <strong>{title}</strong> {detail}
                </span>
                {state && <Badge word={state} />}
              </li>
            );
          })}
        </ol>
      )}
    </Panel>
  );
}

export function Traffic({ rollout: { spec, status = {} } }: { rollout: Rollout }): VNode {
  const { replicaSets = [], canary: { weights } = {} } = status;
  const note = weights
    ? `${weights.verified ? "Read back" : "Not yet read back"} from the Routes`
    : spec.strategy.canary.trafficRouting
      ? "No weight has been set on the Routes yet"
      : "No Routes: traffic follows the pods";
  return (
    <Panel title="Traffic" aside={<span class="muted">{note}</span>}>
      {weights && (
        <div class="weights">
          <span>
            Stable <strong>{weights.stable.weight}%</strong>
          </span>
          <div aria-hidden="true">
            <i style={{ width: `${weights.canary.weight}%` }} />
          </div>
          <span>
            Canary <strong>{weights.canary.weight}%</strong>
          </span>
        </div>
      )}
      {replicaSets.length > 0 && (
        <Grid
          label="ReplicaSets"
          columns={["Role", "Revision", "Available pods", "ReplicaSet", "Images"]}
        >
          {replicaSets.map(({ name, role, revision, available, replicas, images }) => (
            <tr key={name}>
              <th scope="row">{role}</th>
              <td>{revision}</td>
              <td>
                {available} of {replicas}
              </td>
              <td>{name}</td>
              <td class="prose">
                <code>{images.join(", ")}</code>
              </td>
            </tr>
          ))}
        </Grid>
      )}
    </Panel>
  );
}

export function Decisions({ rollout, now }: { rollout: Rollout; now: number }): VNode | null {
  const { history = [] } = rollout.status ?? {};
  if (history.length === 0) return null;
  return (
    <Panel title="Decisions">
      <div class="tall">
        <Grid label="Decisions" columns={["Action", "By", "Message", "Age"]}>
          {history.toReversed().map(({ at, action, by = "Slipway", message, evidence = [] }) => (
            <tr>
              <th scope="row">{action}</th>
              <td>{by}</td>
              <td class="prose">
                {message}
                {evidence.map((line) => (
                  <small class="muted">{line}</small>
                ))}
              </td>
              <td>
                <Age since={at} now={now} />
              </td>
            </tr>
          ))}
        </Grid>
      </div>
    </Panel>
  );
}
