import { messageOf } from "../../shared/runtime/log.ts";

export interface ChildFailure {
  type: "failure";
  message: string;
}

/**
 * Resolves when this child process should finish: the parent asked, a signal came, or the parent
 * died. The system closes the channel to a parent however it dies, kill -9 included.
 */
export function stopRequested(): Promise<void> {
  // With the parent gone, writing a log line fails, and must not cut the shutdown short.
  process.stdout.on("error", () => {});
  process.stderr.on("error", () => {});

  return new Promise((resolve) => {
    if (!process.connected) resolve();
    for (const event of ["disconnect", "SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(event, () => resolve());
    }
    process.on("message", (message: { type: string }) => {
      if (message.type === "stop") resolve();
    });
  });
}

/** Resolves once the report is sent, or the parent is found to be gone. */
export function tellParent(report: { type: string }): Promise<void> {
  return new Promise((resolve) => {
    if (process.send) process.send(report, () => resolve());
    else resolve();
  });
}

export async function exitWithFailure(error: unknown): Promise<never> {
  const failure: ChildFailure = { type: "failure", message: messageOf(error) };
  await tellParent(failure);
  process.exit(1);
}
