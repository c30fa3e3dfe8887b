import type { Command, Option } from "commander";
import { kinds } from "../../shared/kinds.ts";

/** What the shell is to offer: these words, or its own file names. */
export type Completion = Candidate[] | "files";

export interface Candidate {
  word: string;
  help?: string;
}

/** The flags on the line that say where to look for objects. */
export interface Place {
  kubeconfig?: string;
  namespace?: string;
}

/** What only the server knows. */
export interface Names {
  objects(kind: string, place: Place): Promise<string[]>;
  namespaces(place: Place): Promise<string[]>;
}

/** The kind whose objects an argument or a flag's value names, by the argument's or flag's name. */
const KINDS_NAMED: Record<string, string> = {
  cluster: "clusters",
  class: "clusterclasses",
  identity: "azureclusteridentities",
  "rollout name": "rollouts",
};
const TAKES_PATH = /[<[](file|path|folder|kubeconfig)/i;

interface Line {
  command: Command;
  args: string[];
  place: Place;
  /** The flag whose value comes next. */
  pending: Option | undefined;
}

/** Completes the last of the words after `slipway`, from the commands' own definitions. */
export async function complete(
  program: Command,
  words: string[],
  names: Names,
): Promise<Completion> {
  const current = words.at(-1) ?? "";
  const line = readLine(program, words.slice(0, -1));
  const offered = await candidatesFor(line, current, names);
  return offered === "files" ? offered : offered.filter(({ word }) => word.startsWith(current));
}

function readLine(program: Command, words: string[]): Line {
  const line: Line = { command: program, args: [], place: {}, pending: undefined };
  const take = (option: Option, value: string): void => {
    const name = option.attributeName();
    if (name === "kubeconfig" || name === "namespace") line.place[name] = value;
    line.pending = option.variadic ? option : undefined;
  };
  for (const word of words) {
    const inner = line.command.commands.find((each) => each.name() === word);
    if (line.pending && !/^-./.test(word)) take(line.pending, word);
    else if (word.startsWith("-")) {
      const [flag = "", value] = word.split(/=(.*)/s);
      const option = optionCalled(line.command, flag);
      line.pending = option?.required ? option : undefined;
      if (option && value !== undefined) take(option, value);
    } else if (inner) line.command = inner;
    else line.args.push(word);
  }
  return line;
}

async function candidatesFor(line: Line, current: string, names: Names): Promise<Completion> {
  const { command, pending } = line;
  const help = command.createHelp();
  const [, flag] = /^(--[\w-]+)=/.exec(current) ?? [];
  if (flag) {
    const option = optionCalled(command, flag);
    const values = option ? await valuesOf(option, line, names) : [];
    return values === "files" ? values : values.map(({ word }) => ({ word: `${flag}=${word}` }));
  }
  if (current.startsWith("-")) {
    return help
      .visibleOptions(command)
      .flatMap(({ long, description }) => (long ? { word: long, help: description } : []));
  }
  if (pending) return valuesOf(pending, line, names);
  if (command.commands.length === 0) return argumentsOf(line, current, names);
  return help
    .visibleCommands(command)
    .map((each) => ({ word: each.name(), help: each.description() }));
}

async function valuesOf(option: Option, { place }: Line, names: Names): Promise<Completion> {
  if (option.argChoices) return asCandidates(option.argChoices);
  if (TAKES_PATH.test(option.flags)) return "files";
  if (option.name() === "namespace") return asCandidates(await names.namespaces(place));
  const kind = KINDS_NAMED[option.name()];
  return kind ? asCandidates(await names.objects(kind, place)) : [];
}

async function argumentsOf(line: Line, current: string, names: Names): Promise<Completion> {
  const { command, args, place } = line;
  const declared = command.registeredArguments;
  const argument = declared[args.length] ?? declared.find(({ variadic }) => variadic);
  if (!argument) return [];
  if (argument.argChoices) return asCandidates(argument.argChoices);
  if (argument.name() === "file") return "files";
  const fixed =
    KINDS_NAMED[argument.name()] ?? KINDS_NAMED[`${command.parent?.name()} ${argument.name()}`];
  if (fixed) return asCandidates(await names.objects(fixed, place));
  if (!["kind", "objects"].includes(declared[0]?.name() ?? "")) return [];

  // KIND NAME, or KIND/NAME.
  const [kind] = args;
  if (kind !== undefined && !kind.includes("/")) {
    const all = await names.objects(kind === "kubeconfig" ? "clusters" : kind, place);
    return asCandidates(all.filter((name) => !args.slice(1).includes(name)));
  }
  if (kind !== undefined && !argument.variadic) return [];
  const [, before] = /^(.+)\//.exec(current) ?? [];
  if (!before) return asCandidates(kindWords(command.name()));
  return asCandidates((await names.objects(before, place)).map((name) => `${before}/${name}`));
}

function kindWords(command: string): string[] {
  const fitting = kinds.filter(
    ({ scale, job }) => (command !== "scale" || scale) && (command !== "reconcile" || job),
  );
  const words = new Set(fitting.map(({ plural }) => plural));
  return [...words, ...(command === "get" ? ["kubeconfig"] : [])].toSorted();
}

function optionCalled({ options }: Command, flag: string): Option | undefined {
  return options.find(({ short, long }) => flag === short || flag === long);
}

function asCandidates(words: readonly string[]): Candidate[] {
  return words.map((word) => ({ word }));
}
