import { readdirSync, readFileSync } from "node:fs";

/** The processes that this one started. Linux only. */
export function childrenOf(parent: number) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .filter((pid) => read(pid, "status").includes(`\nPPid:\t${parent}\n`))
    .map((pid) => ({ pid: Number(pid), command: read(pid, "cmdline") }));
}

/** As kill -9. One that has ended by itself in the meantime is no error. */
export function killAll(pids: number[]) {
  for (const pid of pids) {
    try {
      process.kill(pid, "SIGKILL");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  }
}

function read(pid: string, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}
