import type { StoredObject } from "../../shared/model/object.ts";
import type { Client } from "../client/client.ts";
import { listMachines } from "../cluster/machine-list.ts";
import { driftWarnings, makesMachines } from "../render/conditions.ts";
import { nodeTable } from "../render/machines.ts";
import { renderResult } from "../render/network.ts";
import { indent } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";

/** What was waited for. A Cluster with machines ends with its Nodes. */
export async function printResults(
  client: Pick<Client, "list">,
  objects: StoredObject[],
  terminal: Terminal,
): Promise<void> {
  for (const object of objects) {
    const nodes = nodeTable(await listMachines(client, object));
    terminal.print(renderResult(object, terminal.colors));
    if (nodes.length > 0) terminal.print(["", ...indent(nodes)]);
  }
  for (const warning of driftWarnings(objects)) terminal.warn(warning);
}

/** The command that prints the kubeconfig of the first Cluster with machines, if there is one. */
export function kubeconfigCommand(objects: StoredObject[]): string | undefined {
  const { name, namespace } = objects.find(makesMachines)?.metadata ?? {};
  const place = namespace === "default" ? "" : ` -n ${namespace}`;
  return name && `slipway get kubeconfig ${name}${place}`;
}
