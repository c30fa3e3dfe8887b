import { importClusters, type ImportFlags } from "../../../cli/commands/import.ts";
import { ApiError, type Transport } from "../../../cli/client/transport.ts";
import { CliError } from "../../../cli/errors.ts";
import { Api } from "../../../cli/import/api.ts";
import { discoverKinds, SLIPWAY_KINDS } from "../../../cli/import/discovery.ts";
import type { ClusterReport } from "../../../cli/import/report.ts";
import { isObserveOnly } from "../../../shared/model/annotations.ts";
import { isObservedKind } from "../../../shared/model/import/copy.ts";
import type { StoredObject } from "../../../shared/model/object.ts";
import { MINUTE, type Clock } from "../../../shared/runtime/clock.ts";
import { ownedBy, sourceObject, trueConditions } from "../../support/capz/objects.ts";
import type { World } from "../../support/world.ts";
import { recordingTerminal } from "../terminal.ts";
import type { MemorySource } from "./memory-source.ts";

const SOURCE = "https://source.test";

export interface Write {
  side: "source" | "slipway";
  method: string;
  path: string;
}

export interface RunOptions extends Partial<ImportFlags> {
  names?: string[];
  /** Around each write of the command. It may throw, as a kill would. */
  around?: (write: Write, send: () => Promise<unknown>) => Promise<void>;
  /** What happens at the source while the command waits. Default: its controllers run. */
  meanwhile?: () => void;
}

/** Runs `slipway import` between a source in memory and a World. Time passes only while it waits. */
export async function runImport(world: World, source: MemorySource, options: RunOptions = {}) {
  const { names = [], around, meanwhile = () => source.reconcile(), ...flags } = options;
  const writes: Write[] = [];
  const watched =
    (side: Write["side"], send: Transport): Transport =>
    async (method, url, sent) => {
      const write = { side, method, path: url.replace(/\?.*/, "") };
      if (method === "GET" || /^\/(plan|doctor)$/.test(url)) return send(method, url, sent);
      writes.push(write);
      let reply: ReturnType<Transport> | undefined;
      await around?.(write, () => (reply = send(method, url, sent)));
      return reply ?? send(method, url, sent);
    };
  const toSlipway: Transport = async (method, path, sent) => {
    const { status, body } = await world.api.request(method, path, sent);
    if (status >= 300) throw new ApiError(status, body.message, body.details?.causes);
    return { body, warnings: [] };
  };
  const clock: Clock = {
    now: () => world.clock.now(),
    after(delay, resume) {
      meanwhile();
      void world.pass(delay).then(resume);
      return () => {};
    },
  };
  const connections = {
    source: new Api(
      SOURCE,
      await discoverKinds(source.send, SOURCE),
      watched("source", source.send),
      clock,
    ),
    slipway: new Api("https://slipway.test", SLIPWAY_KINDS, watched("slipway", toSlipway), clock),
    clock,
  };

  const { terminal, lines } = recordingTerminal();
  const all = { timeout: MINUTE, output: "json" as const, ...flags };
  const error = await importClusters(connections, names, all, terminal).catch((thrown: unknown) => {
    if (thrown instanceof CliError) return thrown.message;
    throw thrown;
  });
  const printed = lines.find((line) => line.startsWith("{"));
  const reports: ClusterReport[] = printed ? JSON.parse(printed).clusters : [];
  return { error, reports, report: reports[0]!, writes, text: lines.join("\n") };
}

/** The kinds, among the copies of these objects, for which Slipway could write to Azure now. */
export async function activeInSlipway(world: World, objects: readonly StoredObject[]) {
  const active: string[] = [];
  for (const object of objects.filter(isObservedKind)) {
    const copy = await world.api.get(object);
    if (copy && !isObserveOnly(copy)) active.push(object.kind);
  }
  return active;
}

/** A user's own ASO object in a cluster's group. Only ASO's reference to its owner ties it to the cluster. */
export function usersResource(objects: readonly StoredObject[]): StoredObject {
  const group = objects.find(({ kind }) => kind === "ResourceGroup")!;
  const { name, namespace } = group.metadata;
  const metadata = {
    name: `${name}-backups`,
    namespace,
    finalizers: ["serviceoperator.azure.com/finalizer", "example.com/audit"],
    ownerReferences: [ownedBy(group)],
  };
  return sourceObject("storage.azure.com/v1api20230101", "StorageAccount", metadata, {
    spec: { owner: { name } },
    status: { conditions: trueConditions("Ready") },
  });
}
