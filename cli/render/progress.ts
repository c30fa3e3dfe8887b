import { createLogUpdate } from "log-update";
import { DELETION_BLOCKED } from "../../shared/engine/dependents/deletion-job.ts";
import { controlPlaneKey, type Cluster } from "../../shared/model/cluster-api/cluster.ts";
import { isEnrolled } from "../../shared/model/cluster-api/enrolment.ts";
import { HELD } from "../../shared/model/cluster-api/waves.ts";
import { conditionsOf, KSTATUS_CONDITIONS, type Condition } from "../../shared/model/condition.ts";
import type { Completion } from "../../shared/model/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../../shared/model/object.ts";
import type { Turnover } from "../cluster/machine-list.ts";
import { adviceOn } from "../rollout/state.ts";
import type { Colors, Terminal } from "../terminal.ts";
import { causeOf, currentCondition, isObserved, isRollout, pauseOf } from "./conditions.ts";
import { describeRole, machineLines, type Role } from "./machines.ts";
import { describePools, poolLines } from "./pools.ts";
import type { Line } from "./progress-line.ts";
import { formatDuration, printable } from "./text.ts";

export interface Snapshot {
  object: StoredObject;
  /** Whether the status may still be from before this command. */
  stale: boolean;
  /** For a kind whose Ready condition waits for more than Slipway does. */
  completion?: Completion | undefined;
  /** Those of a Cluster with machines on. */
  machines?: StoredObject[] | undefined;
  turnover?: Turnover | undefined;
  /** Those of a Cluster on AKS. */
  pools?: StoredObject[] | undefined;
  /** For an object whose conditions are not its phases. */
  lines?: Line[];
  gone?: boolean;
  /** The finalizers of others, when nothing else blocks the deletion. */
  heldBy?: string[] | undefined;
}

export interface Progress {
  update(snapshots: Snapshot[], elapsed: number): void;
  close(): void;
}

const NOT_PHASES = new Set(["Ready", "Paused", "InSync", HELD, ...KSTATUS_CONDITIONS]);
const STATES = { done: "done", waiting: "active", failed: "error" } as const;
const ROLES: Record<string, Role> = { ControlPlaneReady: "controlPlane", WorkersReady: "workers" };
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

export function openProgress(terminal: Terminal): Progress {
  return terminal.screen ? redrawn(terminal.screen, terminal.colors) : logged(terminal);
}

/** `NATGatewaysReady` becomes `NAT gateways`. */
export function phaseName(conditionType: string): string {
  return conditionType
    .replace(/(?<=.)(Ready|Reconciled)$/, "")
    .replaceAll(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})/g, " ")
    .replaceAll(/ [A-Z](?=[a-z])/g, (initial) => initial.toLowerCase());
}

/** One line for each phase or, until there are phases, for what the object waits for. */
function linesOf(snapshot: Snapshot): Line[] {
  const { object, stale, completion, machines, turnover, pools, gone, heldBy } = snapshot;
  const only = (state: Line["state"], detail: string): Line[] => [
    { name: "Status", state, detail: printable(detail) },
  ];
  if (gone) return only("done", "Deleted");
  if (heldBy) return only("warning", `Held by others' finalizers: ${heldBy.join(", ")}`);
  if (stale) return only("active", "Checking");
  if (snapshot.lines) return snapshot.lines;
  const pause = pauseOf(object);
  if (pause) return only("warning", causeOf(pause));
  const blocker = currentCondition(object, DELETION_BLOCKED);
  if (blocker) return only("active", causeOf(blocker));
  if (isRollout(object) && completion && !object.metadata.deletionTimestamp) {
    const advice = adviceOn(object);
    const lines = only(STATES[completion.state], causeOf(completion));
    return advice
      ? [...lines, { name: "Next", state: "warning", detail: printable(advice) }]
      : lines;
  }
  const isReady = currentCondition(object, "Ready")?.status === "True";
  if (isReady && isObserved(object)) return only("done", "Observed");

  // What was ready before deletion began is no progress towards it.
  const { deletionTimestamp, generation } = object.metadata;
  // The other conditions of a Rollout or a machine object are upstream's, and are not phases.
  const hasPhases = !isRollout(object) && !isEnrolled(object);
  const conditions = conditionsOf(object).filter(
    ({ type, observedGeneration }) =>
      (!deletionTimestamp || observedGeneration === generation) && (hasPhases || type === "Ready"),
  );
  if (conditions.length === 0) return only("active", "Starting");
  const phases = conditions.filter(({ type }) => !NOT_PHASES.has(type));
  if (completion && phases.length > 0) {
    // What is still open once Slipway is done is someone else's work, and not under way here.
    const idle = (line: Line): Line =>
      line.state === "active" ? { ...line, state: "queued" } : line;
    const lines = phases.flatMap((phase) =>
      machines ? withMachines(phase, snapshot, machines) : lineOf(phase),
    );
    return [
      ...(completion.state === "done" ? lines.map(idle) : lines),
      ...machineLines(machines ?? [], turnover),
      ...poolLines(pools ?? []),
    ];
  }
  const blockers = conditions.filter(
    ({ type, status, reason }) =>
      type === "Ready" && status !== "True" && !phases.some((phase) => phase.reason === reason),
  );
  const lines = [...phases, ...blockers].map(lineOf);
  if (!machines?.length) return lines;
  // The list of what a deletion waits for changes with every object of every machine.
  const isRoutine = blockers.every(({ reason }) => reason === "Deleting");
  const left: Line = { name: "Machines", state: "active", detail: `${machines.length} left` };
  return [...(isRoutine ? phases.map(lineOf) : lines), left];
}

/** While all goes well, counts say more than a message that quotes now one Machine, now another. */
function withMachines(
  condition: Condition,
  { object: cluster, pools }: Snapshot,
  machines: StoredObject[],
): Line[] {
  // A check that passes, such as that of the certificates, is no phase.
  const isCheck = !/(Ready|Reconciled)$/.test(condition.type);
  if (condition.reason === "NoAddons" || (isCheck && condition.status === "True")) return [];
  const line = lineOf(pools ? withoutSource(condition, cluster) : condition);
  const role = ROLES[condition.type];
  if (!role || line.state === "error" || line.state === "warning") return [line];
  if (pools) {
    return [
      role === "workers" && pools.length > 0 ? { ...line, detail: describePools(pools) } : line,
    ];
  }
  if (machines.length === 0) return line.state === "done" ? [] : [line];
  return [{ ...line, detail: describeRole(cluster, machines, role) }];
}

/** The line's name says already that the message is the control plane's. */
function withoutSource(condition: Condition, cluster: StoredObject): Condition {
  const key = controlPlaneKey(cluster as Cluster);
  const source = key && `${describeKey(key)}: `;
  const { message } = condition;
  return source && message?.startsWith(source)
    ? { ...condition, message: message.slice(source.length) }
    : condition;
}

function lineOf(condition: Condition): Line {
  const { type, status, severity, reason } = condition;
  const name =
    type === "Ready" ? "Status" : printable(phaseName(type)).replace("Addons", "Add-ons");
  if (status === "True") return { name, state: "done", detail: "Ready" };
  if (reason === "Deleted") return { name, state: "done", detail: reason };
  const detail = printable(causeOf(condition));
  if (severity === "Error") return { name, state: "error", detail };
  if (severity === "Warning") return { name, state: "warning", detail };
  return { name, state: reason === "Waiting" ? "queued" : "active", detail };
}

function titleOf({ object }: Snapshot): string {
  return printable(describeKey(keyOf(object)));
}

/** For pipes and CI logs: one line for each change. */
function logged(terminal: Terminal): Progress {
  const shown = new Map<string, string>();
  return {
    update(snapshots, elapsed) {
      const time = formatDuration(elapsed).padStart(5);
      for (const snapshot of snapshots) {
        for (const { name, detail } of linesOf(snapshot)) {
          const subject = `${titleOf(snapshot)}  ${name}`;
          if (shown.get(subject) !== detail) terminal.print([`${time}  ${subject}: ${detail}`]);
          shown.set(subject, detail);
        }
      }
    },
    close: () => shown.clear(),
  };
}

function redrawn(screen: NodeJS.WriteStream, colors: Colors): Progress {
  const draw = createLogUpdate(screen, { showCursor: true });
  let tick = 0;
  return {
    update(snapshots, elapsed) {
      const size = { rows: screen.rows || 24, columns: screen.columns || 80 };
      draw(renderFrame(snapshots, { ...size, elapsed, tick: tick++ }, colors).join("\n"));
    },
    close: () => draw.done(),
  };
}

export function renderFrame(
  snapshots: Snapshot[],
  view: { rows: number; columns: number; elapsed: number; tick: number },
  colors: Colors,
): string[] {
  const marks = {
    done: colors.green("✓"),
    queued: colors.dim("·"),
    active: colors.cyan(SPINNER.charAt(view.tick % SPINNER.length)),
    warning: colors.yellow("!"),
    error: colors.red("✗"),
  };
  const render = (lines: Line[]): string[] => {
    const width = Math.max(...lines.map(({ name }) => name.length));
    return lines.map(({ name, state, detail }) => {
      const isProblem = state === "warning" || state === "error";
      const text = isProblem ? detail : colors.dim(cut(detail, view.columns - width - 7));
      return `  ${marks[state]} ${name.padEnd(width)}  ${text}`;
    });
  };
  const clock = colors.dim(`  ${formatDuration(view.elapsed)}`);
  const frameOf = (snapshot: Snapshot): string[] => [
    "",
    colors.bold(titleOf(snapshot)) + clock,
    ...render(linesOf(snapshot)),
  ];
  const full = snapshots.flatMap(frameOf);
  if (full.length < view.rows - 1) return full;

  // A finished network makes room for its Cluster's machines.
  const unfinished = snapshots.filter((snapshot) => summaryOf(snapshot).state !== "done");
  const [only, other] = unfinished.map(frameOf);
  if (only && !other && unfinished[0]?.machines && only.length < view.rows - 1) return only;

  // Lines that have scrolled off the screen cannot be redrawn, so each object gets one at most.
  const summaries = snapshots.map(summaryOf);
  const open = summaries.filter(({ state }) => state !== "done");
  const deleting = snapshots.every(({ object, gone }) => gone || object.metadata.deletionTimestamp);
  const goal = deleting ? "deleted" : "ready";
  const count = `${summaries.length - open.length} of ${summaries.length} ${goal}`;
  return ["", colors.bold(count) + clock, ...render(open.slice(0, Math.max(1, view.rows - 4)))];
}

function summaryOf(snapshot: Snapshot): Line {
  const lines = linesOf(snapshot);
  const name = titleOf(snapshot);
  if (snapshot.completion?.state === "done") return { name, state: "done", detail: "Done" };
  for (const state of ["error", "warning", "active", "queued"]) {
    const line = lines.find((candidate) => candidate.state === state);
    if (line) return { name, state: line.state, detail: `${line.name}: ${line.detail}` };
  }
  return { name, state: "done", detail: "Ready" };
}

function cut(text: string, width: number): string {
  return text.length <= width ? text : `${text.slice(0, Math.max(0, width - 1))}…`;
}
