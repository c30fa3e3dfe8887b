import { fork, type Serializable } from "node:child_process";
import { createInterface } from "node:readline";
import { SECOND } from "../../shared/runtime/clock.ts";
import type { Environment } from "../../shared/runtime/settings.ts";
import type { ChildFailure } from "./parent.ts";

/** The variables that any Node process needs. None of them names a credential or a server. */
const SYSTEM_VARIABLES = ["PATH", "LANG", "TZ", "TMPDIR", "TEMP", "TMP", "SystemRoot"];
const FINAL_OUTPUT_WAIT = SECOND;

export interface ChildOptions<Report> {
  /** The whole environment, apart from the system's basics. */
  environment: Environment;
  args?: string[];
  nodeFlags?: string[];
  /** Puts the child out of reach of signals sent to this process's group. */
  detached?: boolean;
  onReport: (report: Report) => void;
  onOutput: (line: string) => void;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** The error that the child reported, or else its exit code or signal. */
  reason: string;
}

export interface Child<Command> {
  pid: number | undefined;
  exited: Promise<Exit>;
  send(command: Command): void;
  /** Asks the child to finish, and kills it if it has not within the time given. */
  stop(timeout: number): Promise<Exit>;
}

/** Starts a Node process whose entry point uses parent.ts, and so ends when this one does. */
export function startChild<Command extends Serializable, Report extends { type: string }>(
  entryPoint: string,
  options: ChildOptions<Report>,
): Child<Command> {
  const { environment, args = [], nodeFlags = [], detached = false, onReport, onOutput } = options;
  const system = Object.fromEntries(SYSTEM_VARIABLES.map((name) => [name, process.env[name]]));
  const child = fork(entryPoint, args, {
    env: { ...system, ...environment },
    execArgv: nodeFlags,
    detached,
    serialization: "advanced",
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  for (const input of [child.stdout, child.stderr]) {
    if (input) createInterface({ input }).on("line", onOutput);
  }

  let failure: string | undefined;
  child.on("message", (message) => {
    const report = message as Report | ChildFailure;
    if (isFailure(report)) failure = report.message;
    else onReport(report);
  });
  child.on("error", (error) => (failure ??= error.message));

  const exited = new Promise<Exit>((resolve) => {
    const end = (code: number | null, signal: NodeJS.Signals | null): void => {
      const ending = signal ? `killed by ${signal}` : `exited with code ${code}`;
      resolve({ code, signal, reason: failure ?? ending });
    };
    child.once("close", end);
    // "close" waits for the output, which a process that the child started may hold open.
    child.once("exit", (code, signal) => setTimeout(end, FINAL_OUTPUT_WAIT, code, signal).unref());
  });

  // A send fails only when the child has gone, which `exited` reports.
  const send = (message: Serializable): void => void child.send(message, () => {});
  return {
    pid: child.pid,
    exited,
    send,
    stop(timeout) {
      send({ type: "stop" });
      const timer = setTimeout(() => child.kill("SIGKILL"), timeout);
      return exited.finally(() => clearTimeout(timer));
    },
  };
}

function isFailure(report: { type: string }): report is ChildFailure {
  return report.type === "failure";
}
