import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";

export const EXAMPLE = resolve("examples/cluster.yaml");

const PROGRAM = resolve("dist/slipway.js");

interface Options {
  cwd: string;
  input?: string;
  env?: Record<string, string>;
}

/** Starts the built command as a shell would, with none of the developer's variables. */
export function launch(args: string[], { cwd, input = "", env = {} }: Options) {
  const [command = "", ...first] =
    process.platform === "win32" ? [process.execPath, "--", PROGRAM] : [PROGRAM];
  const child = spawn(command, [...first, ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
  });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text: string) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (output.stderr += text));
  child.stdin.end(input);
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  const printed = (text: string) =>
    new Promise<void>((found, reject) => {
      const check = () => output.stdout.includes(text) && found();
      check();
      child.stdout.on("data", check);
      void ended.then(({ stderr }) => reject(new Error(`Ended before "${text}": ${stderr}`)));
    });
  return { child, ended, printed };
}

export function slipway(args: string[], options: Options) {
  return launch(args, options).ended;
}
