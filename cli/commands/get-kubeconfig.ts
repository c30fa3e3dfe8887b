import { isMap, isSeq, parseDocument } from "yaml";
import { type AddressMap, lookUpIn } from "../../shared/kube/address-map.ts";
import { SECOND } from "../../shared/runtime/clock.ts";
import { type Address, connect } from "../client/client.ts";
import { kubeconfigPath, readKubeconfig } from "../client/kubeconfig.ts";
import { CliError, failWith } from "../errors.ts";
import { textAt } from "../render/fields.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import type { GetFlags } from "./get.ts";
import { selectionOf, type Subject } from "./selection.ts";

const LOOK_UP_TIMEOUT = 30 * SECOND;

/** Prints the kubeconfig of a Cluster, from the Secret that Cluster API names after it. */
export async function getKubeconfig(
  { name }: Subject,
  flags: GetFlags,
  terminal: Terminal,
): Promise<void> {
  if (name === undefined) throw new CliError("name a Cluster: slipway get kubeconfig NAME");
  if (flags.output && flags.output !== "yaml")
    throw new CliError(`a kubeconfig is printed as YAML; leave out -o ${flags.output}`);
  const addressOf = async (word: string, called: string): Promise<Address> => ({
    ...(await selectionOf({ word, name: called, flags })),
    name: called,
  });
  const client = await connect(flags.kubeconfig);
  const secret = await client.find(await addressOf("secret", `${name}-kubeconfig`));
  if (!secret) {
    const { metadata } = await client.get(await addressOf("cluster", name));
    throw new CliError(
      `Cluster ${name} has no kubeconfig yet. Slipway makes one once its machines are on and its network is ready: ` +
        `see "slipway describe cluster ${name} -n ${metadata.namespace}".`,
    );
  }
  const stored = Buffer.from(textAt(secret, "data.value"), "base64").toString();
  if (!stored) throw new CliError(`Secret ${name}-kubeconfig has no key "value"`);

  const { addressMap, ca } = await readKubeconfig(kubeconfigPath(flags.kubeconfig));
  const text = addressMap ? await throughLoopback(stored, { url: addressMap, ca }) : stored;
  terminal.print(text.trimEnd().split(/\r?\n/).map(printable));
}

/** A simulated cluster's name belongs to someone on the internet, so kubectl must not be sent there. */
async function throughLoopback(text: string, map: AddressMap): Promise<string> {
  const document = parseDocument(text);
  const entries = document.get("clusters");
  // A syntax error would quote the key.
  if (document.errors.length > 0 || !isSeq(entries))
    throw new CliError("the Secret does not hold a kubeconfig");
  const lookUp = lookUpIn(map);
  for (const entry of entries.items.filter((item) => isMap(item))) {
    const server = String(entry.getIn(["cluster", "server"]));
    if (!URL.canParse(server)) continue;
    const mapping = await lookUp(new URL(server), AbortSignal.timeout(LOOK_UP_TIMEOUT)).catch(
      failWith("cannot ask the simulator where the cluster is"),
    );
    if (!mapping) continue;
    entry.setIn(["cluster", "server"], `https://${mapping.to}`);
    entry.setIn(["cluster", "tls-server-name"], mapping.serverName);
  }
  return document.toString({ lineWidth: 0 });
}
