import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import xterm from "@xterm/headless";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { dataFolder, until } from "./local-stack.ts";
import { findProgram } from "./programs.ts";

const SIZE = { cols: 220, rows: 160 };

/** The real k9s in a pseudo-terminal, with a home of its own. It is read from its screen. */
export class K9s {
  private readonly terminal = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
  private readonly child;

  constructor(stack: { dataDir: string }, flags: string) {
    const home = dataFolder();
    mkdirSync(join(home, "k9s"));
    // Left to itself, it asks GitHub for its latest release.
    const k9s = { skipLatestRevCheck: true, refreshRate: 2, ui: { splashless: true } };
    writeFileSync(join(home, "k9s/config.yaml"), stringify({ k9s }));
    const env = {
      HOME: home,
      TMPDIR: home,
      K9S_CONFIG_DIR: join(home, "k9s"),
      K9S_LOGS_DIR: home,
      KUBECONFIG: join(stack.dataDir, "kubeconfig"),
      PATH: process.env["PATH"],
      PROGRAM: findProgram("k9s"),
      TERM: "xterm-256color",
      LANG: "C.UTF-8",
    };
    const command = `stty cols ${SIZE.cols} rows ${SIZE.rows} && exec "$PROGRAM" ${flags}`;
    this.child = spawn(findProgram("script"), ["--quiet", "--command", command, "/dev/null"], {
      env,
    });
    this.child.stdout.on("data", (bytes) => this.terminal.write(bytes));
    const closed = once(this.child, "close");
    onTestFinished(async () => {
      // `script` passes the signal on to k9s.
      this.child.kill();
      await closed;
    });
  }

  type(keys: string) {
    this.child.stdin.write(keys);
  }

  /** Fails with the screen as it last was. */
  async shows(pattern: RegExp) {
    await until(() => pattern.test(this.screen())).catch(() => {
      throw new Error(`k9s does not show ${pattern}:\n${this.screen()}`);
    });
  }

  /** Types a command, such as `crd`, at k9s's prompt. */
  async open(view: string) {
    this.type(":");
    await this.shows(/🐶.?>/);
    this.type(`${view}\r`);
  }

  screen() {
    const { active } = this.terminal.buffer;
    const line = (_, row: number) => active.getLine(row)?.translateToString(true);
    return Array.from({ length: SIZE.rows }, line).join("\n");
  }
}
