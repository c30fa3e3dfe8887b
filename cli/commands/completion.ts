import { homedir } from "node:os";
import { Argument, type Command } from "commander";
import type { Metadata } from "../../shared/model/object.ts";
import { CLUSTER, kindOf } from "../apply/standalone.ts";
import { Client, type Collection } from "../client/client.ts";
import { kubeconfigPath, readKubeconfig } from "../client/kubeconfig.ts";
import { httpsTransport } from "../client/transport.ts";
import { complete, type Names, type Place } from "../completion/candidates.ts";
import { FILES, SCRIPTS } from "../completion/scripts.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import { knownKind } from "./selection.ts";

/** In milliseconds. A prompt must not hang on a server that is cold or out of reach. */
const PATIENCE = 3000;

export function addCompletionCommands(program: Command, terminal: Terminal): void {
  program
    .command("completion")
    .description("print a script that completes commands, flags and names in a shell")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => terminal.print([SCRIPTS[shell]]));

  program
    .command("__complete", { hidden: true })
    .argument("[words...]")
    .action(async (words: string[]) => {
      const offered = await complete(program, words, SERVER_NAMES);
      if (offered === "files") return terminal.print([FILES]);
      const lines = offered.map(({ word, help }) => (help ? [word, help] : [word]));
      terminal.print(lines.map((parts) => parts.map(printable).join("\t")));
    });
}

const SERVER_NAMES: Names = {
  async objects(word, place) {
    const kind = knownKind(word);
    const { namespace = "default" } = place;
    return kind ? (await list({ kind, namespace }, place)).map(({ name }) => name) : [];
  },
  // A namespace needs no Namespace object, so those that have Clusters count too.
  async namespaces(place) {
    const [clusters, stored] = await Promise.all([
      list({ kind: kindOf(CLUSTER), namespace: "" }, place),
      list({ kind: kindOf({ group: "", kind: "Namespace" }), namespace: "" }, place),
    ]);
    const names = [
      ...clusters.flatMap((each) => each.namespace ?? []),
      ...stored.map(({ name }) => name),
    ];
    return [...new Set(names)].toSorted();
  },
};

/** Empty on any failure, which a prompt has no place to explain. */
async function list(collection: Collection, { kubeconfig }: Place): Promise<Metadata[]> {
  try {
    // The shell hands the words over as they were typed.
    const path = kubeconfigPath(kubeconfig?.replace(/^~(?=\/)/, homedir()));
    const send = httpsTransport(await readKubeconfig(path), AbortSignal.timeout(PATIENCE));
    return (await new Client(send).list(collection)).map(({ metadata }) => metadata);
  } catch {
    return [];
  }
}
