import { InvalidArgumentError, Option } from "commander";
import { parseLabelSelector } from "../shared/api/selectors/labels.ts";
import { isNamespace } from "../shared/model/admission/metadata.ts";
import { guid } from "../shared/model/fields.ts";
import { DEFAULT_DATA_DIR } from "./client/kubeconfig.ts";
import { messageOf } from "./errors.ts";

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|s|m|h)/g;

export function manifestOptions({ mandatory = true } = {}): Option[] {
  return [
    new Option("-f, --filename <path...>", "YAML or JSON files, folders, or - for standard input")
      .argParser(collect)
      .makeOptionMandatory(mandatory),
    new Option("--env-file <file>", "NAME=value lines for ${NAME} in the files")
      .argParser(collect)
      .conflicts("variables"),
    new Option("--no-variables", "leave ${NAME} and $$ in the files as they are"),
    timeoutOption("30m"),
  ];
}

/** Sets `isDeadline` too, unless the timeout is the fallback. */
export function timeoutOption(fallback?: string): Option {
  const option = new Option("--timeout <duration>", "how long to wait, such as 90s or 1h30m");
  option.argParser(parseDuration).implies({ isDeadline: true });
  return fallback ? option.default(parseDuration(fallback), fallback) : option;
}

export function stackOptions(defaults: { port: number; workers: number }): Option[] {
  return [
    new Option("--port <number>", "the API's port; 0 picks a free one")
      .argParser(wholeNumber(0, 65_535))
      .default(defaults.port),
    new Option("--data <folder>", "where state, keys and logs are kept")
      .argParser(parsePath)
      .default(DEFAULT_DATA_DIR),
    new Option("--arm <mode>", "azure creates real resources, with your own sign-in")
      .choices(["simulator", "azure"])
      .default("simulator"),
    new Option("--speed <factor>", "divides the simulator's durations")
      .argParser(parseSpeed)
      .default(1),
    new Option("--workers <number>", "how many processes run the functions")
      .argParser(wholeNumber(1, 32))
      .default(defaults.workers),
    new Option(
      "--cold-start <seconds>",
      "how long a function takes to start after 30 s idle",
    ).argParser(parseColdStart),
    new Option(
      "--arm-latency <duration>",
      "how long a request to the simulator takes, such as 300ms",
    ).argParser(parseLatency),
    new Option("--machines", "make VMs for every Cluster that is not annotated otherwise"),
  ];
}

export function createIdentitiesOption(): Option {
  return new Option(
    "--no-create-identities",
    "on the simulator, leave missing the managed identities that VMs expect",
  );
}

export function kubeconfigOption(): Option {
  const fallback = `$SLIPWAY_KUBECONFIG, else ${DEFAULT_DATA_DIR}/kubeconfig`;
  return new Option("--kubeconfig <file>", `the server to use (default: ${fallback})`).argParser(
    parsePath,
  );
}

export function namespaceOption(help = 'the namespace (default: "default")'): Option {
  return new Option("-n, --namespace <name>", help).argParser(parseNamespace);
}

export function selectionOptions(): Option[] {
  return [
    namespaceOption(),
    new Option("-A, --all-namespaces", "look in every namespace"),
    selectorOption(),
    kubeconfigOption(),
  ];
}

export function selectorOption(): Option {
  const help = "only objects with these labels, such as env=prod,tier!=edge";
  return new Option("-l, --selector <labels>", help).argParser(parseSelector);
}

export function parseDuration(text: string): number {
  let total = 0;
  for (const [, amount, unit = ""] of text.matchAll(DURATION_PART)) {
    total += Number(amount) * (MILLISECONDS[unit] ?? 0);
  }
  if (total > 0 && text.replaceAll(DURATION_PART, "") === "") return total;
  throw new InvalidArgumentError("Use a duration with its unit, such as 90s, 10m or 1h30m.");
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const number = Number(text);
    if (/^\d+$/.test(text) && number >= least && number <= most) return number;
    throw new InvalidArgumentError(`Use a whole number from ${least} to ${most}.`);
  };
}

export function parseSubscription(text: string): string {
  if (guid.safeParse(text).success) return text;
  throw new InvalidArgumentError("Use the subscription's id, which is a GUID, and not its name.");
}

function parseSpeed(text: string): number {
  const speed = Number(text);
  if (Number.isFinite(speed) && speed > 0) return speed;
  throw new InvalidArgumentError("Use a number above 0, such as 20.");
}

function parseColdStart(text: string): number {
  const seconds = Number(/^(\d+(?:\.\d+)?)s?$/.exec(text)?.[1]);
  if (seconds <= 600) return seconds * 1000;
  throw new InvalidArgumentError("Use a number of seconds from 0 to 600, such as 10.");
}

function parseLatency(text: string): number {
  if (text === "0") return 0;
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)(ms|s)$/.exec(text) ?? [];
  const latency = Number(amount) * (MILLISECONDS[unit] ?? 0);
  if (latency <= 60_000) return latency;
  throw new InvalidArgumentError("Use a duration of up to 60s with its unit, such as 300ms.");
}

function parseNamespace(text: string): string {
  if (isNamespace(text)) return text;
  throw new InvalidArgumentError('Use at most 63 lower-case letters, digits or "-".');
}

/** An unset shell variable gives an empty selector, which would select everything. */
function parseSelector(text: string, earlier?: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("The selector is empty.");
  try {
    parseLabelSelector(text);
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error).replace(/^labelSelector/, "It")}.`);
  }
  return earlier ? `${earlier},${text}` : text;
}

/** An unset shell variable gives an empty path, which would mean the current folder. */
export function parsePath(text: string): string {
  if (text) return text;
  throw new InvalidArgumentError("The path is empty.");
}

function collect(path: string, earlier: string[] = []): string[] {
  return [...earlier, parsePath(path)];
}
