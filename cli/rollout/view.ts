import { createLogUpdate } from "log-update";
import { describeKey, keyOf } from "../../shared/model/object.ts";
import type { Progress } from "../render/progress.ts";
import { metricsOf, renderMetrics } from "../render/analysis.ts";
import { textAt } from "../render/fields.ts";
import {
  headlineOf,
  historyLines,
  replicaSetTable,
  stepDescriptionsOf,
  stepLines,
  trafficOf,
} from "../render/release.ts";
import { formatDuration, indent, printable } from "../render/text.ts";
import type { Colors, Terminal } from "../terminal.ts";
import type { Release } from "./release-watch.ts";
import { adviceOn, isCurrent, phaseOf, statusOf } from "./state.ts";

const HISTORY_SHOWN = 5;
const COLORS = {
  Healthy: "green",
  Progressing: "cyan",
  Paused: "yellow",
  Degraded: "red",
} as const;

/** `recent` is how many measurements of each metric, and entries of the history, to show. */
export function renderRelease(release: Release, colors: Colors, recent = HISTORY_SHOWN): string[] {
  const { object, runs } = release;
  const { revision, history = [] } = statusOf(object);
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [colors.bold(printable(title)), ...indent(lines)] : [];
  const title = describeKey(keyOf(object)) + (revision ? `, revision ${revision}` : "");
  const traffic = trafficOf(object);
  const advice = adviceOn(object);
  return [
    ...section("History", history.slice(-recent).flatMap(historyLines)),
    ...section("Steps", stepLines(object)),
    ...section("ReplicaSets", replicaSetTable(object)),
    ...runs.flatMap((run) =>
      section(
        `Analysis ${run.metadata.name}: ${textAt(run, "status.phase") || "Pending"}`,
        renderMetrics(run, recent),
      ),
    ),
    // What matters most comes last: a frame that is taller than the screen loses its top.
    "",
    colors.bold(printable(title)),
    ...(traffic ? [`Traffic: ${traffic}`] : []),
    colors[COLORS[phaseOf(object) ?? "Progressing"]](printable(headlineOf(object))),
    ...(advice ? [printable(advice)] : []),
  ];
}

/** Shows the release as it is at each update. */
export function openView(release: Release, terminal: Terminal): Progress {
  const { screen, colors } = terminal;
  if (!screen) return openLog(release, terminal);
  const draw = createLogUpdate(screen, { showCursor: true });
  return {
    update() {
      const full = renderRelease(release, colors);
      const fits = full.length < (screen.rows || 24);
      draw((fits ? full : renderRelease(release, colors, 1)).join("\n"));
    },
    close: () => draw.done(),
  };
}

/** For pipes and CI logs: one line for each change. */
function openLog(release: Release, terminal: Terminal): Progress {
  let shown = new Map<string, string>();
  return {
    update(_, elapsed) {
      const time = formatDuration(elapsed).padStart(5);
      const facts = new Map(factsOf(release));
      const changed = [...facts].filter(([subject, text]) => shown.get(subject) !== text);
      terminal.print(changed.map(([, text]) => `${time}  ${printable(text)}`));
      shown = facts;
    },
    close: () => shown.clear(),
  };
}

type Fact = [subject: string, text: string];

function* factsOf({ object, runs }: Release): Iterable<Fact> {
  const {
    revision,
    currentStepIndex = -1,
    abort,
    replicaSets = [],
    history = [],
  } = statusOf(object);
  for (const entry of history.slice(-HISTORY_SHOWN)) {
    for (const line of historyLines(entry)) yield [JSON.stringify(entry) + line, line];
  }
  const steps = stepDescriptionsOf(object);
  const step = isCurrent(object) && !abort && steps[currentStepIndex];
  if (step) {
    const place = `step ${currentStepIndex} (of 0 to ${steps.length - 1})`;
    yield ["step", `Revision ${revision}, ${place}: ${step}`];
  }
  for (const { name, role, available, replicas, images } of replicaSets) {
    yield [
      `pods ${name}`,
      `ReplicaSet ${name} (${role}, ${images.join(", ")}): ${available}/${replicas} pods`,
    ];
  }
  const traffic = trafficOf(object);
  if (traffic) yield ["traffic", `Traffic: ${traffic}`];
  for (const run of runs) {
    for (const { name, heading, measurements } of metricsOf(run)) {
      const subject = `${run.metadata.name} ${name}`;
      yield [subject, `Analysis ${run.metadata.name}: ${heading}`];
      for (const { at, text } of measurements) yield [`${subject} ${at}`, `  ${name}: ${text}`];
    }
  }
  yield ["phase", headlineOf(object)];
  const advice = adviceOn(object);
  if (advice) yield ["advice", advice];
}
