import { execFileSync } from "node:child_process";
import { isRunning } from "../infra/local/process-lock.ts";

const CHECK_EVERY = 250;

/**
 * `npx slipway` and `npm start` run us under npm and a shell, and a signal sent to npm alone does
 * not reach us. This calls back when either of the two has gone, so that the stack goes with them.
 */
export function whenLauncherEnds(callback: () => void): void {
  // Other scripts' children inherit npm's variables, and may mean to outlive their parent.
  if (!/^(node -- dist\/|["'])?slipway\b/.test(process.env["npm_lifecycle_script"] ?? "")) return;
  const parent = process.ppid;
  const [command = "", grandparent = ""] = describeProcess(parent);
  // Some shells hand their process over to the command, and then npm itself is the parent.
  const launchers = /(^|\/)\w*sh$/.test(command) ? [parent, Number(grandparent)] : [parent];
  const check = (): void => {
    if (process.ppid !== parent || !launchers.every(isRunning)) callback();
  };
  setInterval(check, CHECK_EVERY).unref();
}

/** Its command and its parent's id, or nothing where there is no `ps`. */
function describeProcess(pid: number): string[] {
  try {
    const options = { encoding: "utf8", stdio: "pipe" } as const;
    const line = execFileSync("ps", ["-o", "comm=", "-o", "ppid=", "-p", String(pid)], options);
    return line.trim().split(/\s+/);
  } catch {
    return [];
  }
}
