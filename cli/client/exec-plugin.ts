import { spawn } from "node:child_process";
import { basename, dirname, resolve } from "node:path";
import { z } from "zod";
import { MINUTE } from "../../shared/runtime/clock.ts";
import { CliError, codeOf, messageOf } from "../errors.ts";
import { checkedToken, type Issued } from "./credential.ts";

/** Long enough for a person to sign in with a device code. */
const TIME_LIMIT = 15 * MINUTE;
const MAX_OUTPUT = 2 ** 20;

const plugin = z.object({
  apiVersion: z.enum(["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"]),
  command: z.string().min(1),
  args: z.array(z.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.string() })).nullish(),
  installHint: z.string().nullish(),
  provideClusterInfo: z.boolean().nullish(),
  interactiveMode: z.enum(["Never", "IfAvailable", "Always"]).nullish(),
});
type Plugin = z.infer<typeof plugin>;

const execCredential = z.object({
  apiVersion: z.string(),
  kind: z.literal("ExecCredential"),
  status: z.object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.iso.datetime({ offset: true }).nullish(),
  }),
});

/** Checks a kubeconfig's `exec` at once. Each call of the result runs the program, with no shell. */
export function execPlugin(
  exec: unknown,
  cluster: object,
  kubeconfig: string,
): () => Promise<Issued> {
  const { data, error } = plugin.safeParse(exec);
  if (error) throw new CliError(`${kubeconfig}: ${firstMistake(error, ["exec"])}`);
  // As in kubectl, a bare name is looked for on PATH, and a path starts at the kubeconfig.
  const isBare = basename(data.command) === data.command;
  const command = isBare ? data.command : resolve(dirname(kubeconfig), data.command);
  return async () => {
    try {
      return readCredential(await run({ ...data, command }, cluster), data.apiVersion);
    } catch (cause) {
      throw new CliError(`${kubeconfig}: cannot sign in with ${command}: ${messageOf(cause)}`);
    }
  };
}

function run(given: Plugin, cluster: object): Promise<string> {
  const { apiVersion, command, args, env, installHint, interactiveMode } = given;
  const interactive = interactiveMode !== "Never" && Boolean(process.stdin.isTTY);
  if (interactiveMode === "Always" && !interactive) {
    throw new Error("its interactiveMode is Always, and standard input is not a terminal");
  }
  const spec = { interactive, ...(given.provideClusterInfo && { cluster }) };
  const child = spawn(command, args ?? [], {
    env: {
      ...process.env,
      ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: "ExecCredential", spec }),
    },
    // The plugin's prompts and error messages go straight to the user.
    stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
  });

  return new Promise((succeed, reject) => {
    let output = "";
    const fail = (reason: string): void => {
      clearTimeout(timer);
      child.kill("SIGKILL");
      child.stdout.destroy();
      reject(new Error(reason));
    };
    const timer = setTimeout(fail, TIME_LIMIT, `it gave no answer in ${TIME_LIMIT / MINUTE}m`);
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      if (output.length > MAX_OUTPUT) fail("it printed more than 1 MiB");
    });
    child.on("error", (error) => {
      const absent = `it is not installed. ${installHint ?? ""}`.trim();
      fail(codeOf(error) === "ENOENT" ? absent : error.message);
    });
    child.on("close", (code, signal) => {
      clearTimeout(timer);
      if (code === 0) succeed(output);
      else fail(signal ? `it was ended by ${signal}` : `it exited with code ${code}`);
    });
  });
}

function readCredential(output: string, apiVersion: string): Issued {
  let parsed: unknown;
  try {
    parsed = JSON.parse(output.trim());
  } catch {
    // The parser's own message would quote the output, which may be a bare token.
    throw new Error("it did not print an ExecCredential in JSON");
  }
  const { data, error } = execCredential.safeParse(parsed);
  if (error) throw new Error(`in its answer, ${firstMistake(error, [])}`);
  if (data.apiVersion !== apiVersion) {
    throw new Error(`it did not answer in ${apiVersion}, which the kubeconfig asks for`);
  }
  const { token, clientCertificateData: cert, clientKeyData: key } = data.status;
  const certificate = cert && key ? { cert, key } : undefined;
  const expiry = data.status.expirationTimestamp;
  if (!certificate && typeof token !== "string") {
    throw new Error("in its answer, status.token: is missing");
  }
  return {
    token: certificate && !token ? "" : checkedToken(token ?? "", "its answer"),
    certificate,
    expiresAt: expiry ? Date.parse(expiry) : undefined,
  };
}

function firstMistake({ issues: [issue] }: z.ZodError, root: string[]): string {
  return `${[...root, ...(issue?.path ?? [])].join(".") || "the top level"}: ${issue?.message}`;
}
